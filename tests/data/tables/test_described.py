import pickle
import warnings

import numpy as np
import pandas
import pytest

import axkit
from axkit import Graph, InputError, LinearModel
from axkit.data.encoding import Encoding
from axkit.data.loading import would_spoil
from axkit.errors import InputWarning
from axkit.models.base import options_for

PEOPLE = """who,age,land,since,note,part,bad
a,30,NA,2020-01-31,x,train,no
b,,CY,2020-02-01,y,train,yes
c,50,,,z,train,no
d,99,US,2024-01-01 12:00,w,test,yes
"""
PAYMENTS = "payer,payee,sum\na,b,1\na,b,5\nb,a,2\nc,d,4\n"
NODES = 'id = "who"\nlabel = "bad"\nsplit = "part"\nignore = ["note"]\n'
EDGES = 'source = "payer"\ntarget = "payee"\n'
SUMMED = 'weight = "sum"\ndirected = true\nrepeats = "sum"\n'


@pytest.fixture
def described(tmp_path):
    def written(people=PEOPLE, payments=PAYMENTS, nodes="", edges=SUMMED):
        (tmp_path / "p.csv").write_text(people)
        (tmp_path / "m.csv").write_text(payments)
        toml = f'[nodes]\nfile = "p.csv"\n{NODES}{nodes}\n[edges]\nfile = "m.csv"\n{EDGES}{edges}'
        (tmp_path / "axkit.toml").write_text(toml)
        return axkit.load_graph(tmp_path)

    return written


def test_the_encoding_is_of_training_rows_alone(described):
    graph = described()
    names = "age,age is missing,land=CY,land=NA,land is missing,since,since is missing"
    assert graph.feature_names == tuple(names.split(","))
    assert graph.features.toarray().tolist() == [
        [30, 0, 0, 1, 0, 18292, 0],
        [30, 1, 1, 0, 0, 18293, 0],
        [50, 0, 0, 0, 1, 18292, 1],
        [99, 0, 0, 0, 0, 19723.5, 0],
    ]
    encoding = graph.encoding
    assert (encoding.columns[0].low, encoding.columns[0].high) == (30, 50)
    assert encoding.column_of.tolist() == [0, 0, 1, 1, 1, 2, 2]
    assert (
        described(PEOPLE.replace("99,US", "7,DE")).encoding
        == encoding
        == Encoding.from_json(encoding.as_json())
    )
    assert graph.replace(split=([0, 3], [], [1])).encoding.columns[0].high == 99
    assert graph.replace(features=graph.features).encoding is None
    said = [
        [column.says(value) for column, value in zip(encoding.columns, encoding.values(row), strict=True)]
        for row in graph.features.toarray()
    ]
    assert said[1] == ["age is missing", 'land = "CY"', "since = 2020-02-01"]
    assert said[3] == ["age = 99", "land is none of the known categories", "since = 2024-01-01 12:00:00"]


def test_frames_take_the_same_choices(described, tmp_path):
    graph = described()
    people = pandas.read_csv(tmp_path / "p.csv", keep_default_na=False, na_values=[""])
    people["since"] = pandas.to_datetime(people.since, format="ISO8601")
    of_nodes = {"id": "who", "label": "bad", "split": "part", "ignore": ["note"]}
    of_edges = {"source": "payer", "target": "payee", "weight": "sum", "repeats": "sum", "directed": True}
    people = people.astype({"land": "category"}).set_index("who")
    framed = Graph.from_pandas(people, pandas.read_csv(tmp_path / "m.csv"), **of_nodes, **of_edges)
    assert (framed.fingerprint, framed.encoding) == (graph.fingerprint, graph.encoding)
    people.loc["a", "age"] = 1
    assert pickle.loads(pickle.dumps(framed)).tables.columns.numbers("age")[0] == 30


def test_models_and_rules_read_new_tables_their_own_way(described, tmp_path):
    graph = described()
    weights = np.zeros((7, 2))
    weights[[3, 2], [0, 1]] = 1
    model = LinearModel(weights, [1], **options_for(graph))
    model.save(tmp_path / "m.npz")
    axkit.extract_rules(model, graph, kind="grounded").save(tmp_path / "r.dnf")
    loaded, rules = axkit.load_model(tmp_path / "m.npz"), axkit.load_rules(tmp_path / "r.dnf")
    assert loaded.fingerprint == model.fingerprint != model.replace(encoding=None).fingerprint
    assert loaded.encoding == rules.header.encoding == graph.encoding

    new = described(
        "since,who,land,age,note\n,a,CY,,\n,b,AT,70,\n,c,NA,1,\n,d,NA,2,\n".replace("note", "note,bad,part")
    )
    with pytest.warns(InputWarning, match=r"'land' has values that training did not meet \('AT'\)"):
        bound = loaded.bind(new)
    assert bound.features.toarray()[:2].tolist() == [[30, 1, 1, 0, 0, 18292, 1], [70, 0, 0, 0, 0, 18292, 1]]
    assert loaded.predict(new).tolist() == [1, 0, 0, 0]
    assert rules.header.admit(new).fingerprint == bound.fingerprint
    assert 'land = "CY"' in str(axkit.explain(loaded, new, [0])[0])
    with pytest.raises(InputError, match="no column 'age'"):
        loaded.predict(described(PEOPLE.replace("age", "years")))


@pytest.mark.parametrize(
    ("edges", "expected"),
    [
        (SUMMED, [6, 2, 4]),
        (SUMMED.replace('repeats = "sum"', 'repeats = "mean"'), [3, 2, 4]),
        (SUMMED.replace('repeats = "sum"', 'repeats = "max"'), [5, 2, 4]),
        (SUMMED.replace("true", "false"), [8, 8, 4, 4]),
        ('directed = true\nrepeats = "count"', [2, 1, 1]),
        ("directed = true", [1, 1, 1]),
    ],
    ids=range(6),
)
def test_repeats(described, edges, expected):
    with warnings.catch_warnings(action="error", category=InputWarning):
        graph = described(edges=edges)
    assert graph.adjacency.data.tolist() == expected and graph.mirrored == ("false" in edges)
    assert graph.tables.description.directed == ("true" in edges)


@pytest.mark.parametrize(
    ("first", "second", "nodes"),
    [
        ("31/01/2020", "01/02/2020", ""),
        ("1/31/20", "2/1/20", ""),
        ("31 Jan 2020", "1 Feb 2020", ""),
        ("2020-01-31T01:00+01:00", "2020-02-01T00:00Z", ""),
        ("31012020", "01022020", 'dates = {since = "%d%m%Y"}'),
    ],
)
def test_dates(described, first, second, nodes):
    people = (
        PEOPLE.replace("2020-01-31", first).replace("2020-02-01", second).replace("2024-01-01 12:00", "n/a")
    )
    column = described(people, nodes=nodes).encoding.columns[2]
    assert (column.kind, column.low, column.high) == ("date", 18292, 18293)


@pytest.mark.parametrize(
    ("changes", "told"),
    [
        (
            {"people": "who,note,on\na,,01/01/2020\nb,,01/02/2020\nc\nd"},
            "line 3: '01/02/2020' .* day or the month",
        ),
        ({"people": PEOPLE.replace("2020-02-01", "2020-02-30")}, "line 3: '2020-02-30' .* not a date"),
        ({"people": PEOPLE.replace("c,50", "c,5O")}, "line 4: column 'age' must be a number, got '5O'"),
        ({"people": PEOPLE.replace("c,50", 'c,"1,500"')}, "line 4: '1,500' may be"),
        ({"people": PEOPLE.replace("note", "notes")}, "no column 'note'; did you mean 'notes'"),
        ({"payments": PAYMENTS + "a,z,1"}, "line 6: unknown node 'z'"),
        ({"edges": 'weight = "amount"'}, "no column 'amount'"),
        ({"edges": 'wieght = "sum"'}, "axkit.toml: .* did you mean 'weight'"),
        ({"edges": 'directed = "no"'}, "directed must be"),
        ({"edges": "repeats = sum"}, r"not valid TOML.*line \d"),
        ({"nodes": 'categories = "age"'}, "categories must be a list"),
    ],
    ids=range(11),
)
def test_doubtful_tables_are_refused(described, changes, told):
    with pytest.raises(InputError, match=told):
        described(**changes)


def test_what_is_skipped_or_filled_is_said(described):
    with pytest.warns(InputWarning, match="line 6: skipped 1 edge"):
        assert described(payments=PAYMENTS + "a,z,1", edges=SUMMED + 'unknown = "skip"').n_edges == 3
    with pytest.warns(InputWarning, match="line 6: 'sum' is missing in 1 row; they weigh the median, 2"):
        assert described(payments=PAYMENTS + "d,a,").adjacency[3, 0] == 2
    with pytest.warns(InputWarning, match="both 'CY' and 'cy'"):
        described(PEOPLE.replace("NA", "cy"))


def test_usual_tables_with_gaps_are_encoded(load):
    with pytest.warns(InputWarning, match="found missing values in 'u'"):
        graph = load("source,target a,b", "id,u\na,7\nb,\nc,\nd,\ne,7\n")
    assert graph.feature_names == ("u", "u is missing") and graph.features[:, [0]].sum() == 35


def test_outputs_spare_the_described_files(described, tmp_path):
    described()
    assert [would_spoil(tmp_path / name, tmp_path) for name in ("p.csv", "axkit.toml", "o.csv")] == [1, 1, 0]
