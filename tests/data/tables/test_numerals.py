import pytest

from axkit import InputError

FOLDER = {"nodes.csv": "id,label\na,red\nZo\u00eb,blue\n", "edges.csv": "source,target\na,Zo\u00eb\n"}


def test_a_decimal_comma_casts_doubt_on_distant_points(load_files):
    with pytest.raises(InputError, match=r"line 2: '1\.500' may be"):
        load_files(FOLDER | {"nodes.csv": "id\tu\na\t1.500\nZo\u00eb\t0,5\n"})


def test_one_unit_throughout_a_column(load):
    nodes = 'id,u,v\na,"$1,200.50",12 %\nb,-$3.25,0\n'
    assert load("source,target", nodes).features.toarray().tolist() == [[1200.5, 12], [-3.25, 0]]
    with pytest.raises(InputError, match=r"line 2: column 'weight' must be a number, got '\$5'"):
        load("source,target,weight a,b,$5 b,c,€5")


def test_a_column_that_nobody_ticked_stays(load):
    assert load("source,target", "id,u,v\na,1,\nb,,\n").feature_names == ("u", "v")
