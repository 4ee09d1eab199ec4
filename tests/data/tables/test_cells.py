import pytest

from axkit import InputError

FOLDER = {"nodes.csv": "id,label\na,red\nZo\u00eb,blue\n", "edges.csv": "source,target\na,Zo\u00eb\n"}

LINQS = {"c.content": "7\t1\t0\tred\n8\t0\t1\tblue\n", "c.cites": "8\t7\n"}


TWITCH = {
    "t_target.csv": "id,mature,new_id\n900,False,0\n800,True,1\n",
    "t_edges.csv": "from,to\n0,1\n",
    "t_features.json": '{"0": [0, 0], "1": [1]}',
}


@pytest.mark.parametrize(
    "files",
    [
        FOLDER | {"nodes.csv": "id,label,u,v\na,red,1,\nZo\u00eb,blue,,TRUE\n"},
        FOLDER | {"nodes.csv": ",id,label,u,v\n0,a,red,1,0\n1,Zo\u00eb,blue,0,1\n"},
        FOLDER | {"features.csv": "node,feature\nZoe\u0308,\u00e9\nZo\u00eb,e\u0301\na,\na,b\n"},
        FOLDER | {"features.json": '{"a": ["b", " b "], "Zoe\u0308": ["\u00e9", "e\u0301"]}'},
        LINQS,
        LINQS | {"c.content": "\ufeff7 1 0 red\r\n\r\n8 0 1 blue"},
        TWITCH,
    ],
    ids=["ticks", "pandas index", "accents", "json", "linqs", "linqs typed", "twitch"],
)
def test_forms_of_one_graph(load_files, files):
    graph = load_files(files)
    assert graph.features.toarray().tolist() == [[1, 0], [0, 1]]
    assert graph.adjacency.toarray().tolist() == [[0, 1], [0, 0]]
    assert [graph.class_names[label] for label in graph.labels] in (["red", "blue"], ["False", "True"])


@pytest.mark.parametrize(
    ("files", "told"),
    [
        (
            FOLDER | {"nodes.csv": "id,u\na,0\nb,1\nc,\n", "features.json": "{}"},
            "line 4: column 'u' is empty",
        ),
        (FOLDER | {"nodes.csv": "id,u\na,1\na,2\n"}, "line 3: node 'a' is listed twice, with another 'u'"),
        (FOLDER | {"nodes.csv": "id,label,u\na,red,0\nb,Red,1\n"}, "'red' and 'Red' look like one class"),
        (FOLDER | {"features.csv": "node,feature,value\na,,2\n"}, "line 2: the feature is empty"),
        (FOLDER | {"features.csv": "node,feature,value\na,u,\n"}, "line 2: column 'value' is empty"),
        (FOLDER | {"features.csv": "node,feature\na,\n"}, "lists no features"),
        (FOLDER | {"features.json": '{"a": [0, 1, 1], "Zo\u00eb": [1, 0, 0]}'}, "look like vectors"),
        (FOLDER | {"features.json": '{"b": [0]}'}, "features.json: unknown node 'b'"),
        (LINQS | {"c.cites": "\n"}, "c.cites: the file is empty"),
        (LINQS | {"c.content": "7\t1\t0\t\n8\t0\t1\t\n"}, "line 1: the class is empty"),
    ],
    ids=range(10),
)
def test_doubtful_files_are_refused(load_files, files, told):
    with pytest.raises(InputError, match=told):
        load_files(files)
