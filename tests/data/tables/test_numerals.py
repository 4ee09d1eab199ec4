import pytest

from axkit import InputError

FOLDER = {"nodes.csv": "id,label\na,red\nZo\u00eb,blue\n", "edges.csv": "source,target\na,Zo\u00eb\n"}


def test_a_decimal_comma_casts_doubt_on_distant_points(load_files):
    with pytest.raises(InputError, match=r"line 2: '1\.500' may be"):
        load_files(FOLDER | {"nodes.csv": "id\tu\na\t1.500\nZo\u00eb\t0,5\n"})
