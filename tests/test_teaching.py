import numpy as np
import pandas
import pytest

import axkit
from axkit.models.answers import as_teacher
from axkit.rules.learners import grounded, scorecard


@pytest.fixture(autouse=True)
def few_examples(monkeypatch):
    for learner in (grounded, scorecard):
        monkeypatch.setattr(learner, "EXAMPLES", 600)


@pytest.fixture(scope="module")
def graph():
    """The label is feature a."""
    rng = np.random.default_rng(0)
    edges, features = np.triu(rng.random((200, 200)) < 0.01, 1), rng.random((200, 4)) < 0.5
    labels = np.where(features[:, 0], "ok", "bad")
    return axkit.Graph(edges | edges.T, features, labels, [*"abcd"], node_ids=[f"n{i}" for i in range(200)])


def column(graph, at):
    return graph.features.toarray()[:, at].astype(int)


def test_rules_for_the_labels_claim_no_fidelity(graph):
    for teacher in ("labels", graph.labels):
        rules = axkit.extract_rules(teacher, graph)
        assert (rules.held_out.accuracy, rules.held_out.fidelity, rules.header.model) == (1, None, None)
        assert 'imitates: "the labels"' in rules.text()


def test_held_out_labels_take_no_part(graph):
    labels = graph.labels.copy()
    labels[graph.split.test] ^= 1
    other = graph.replace(labels=labels, split=graph.split)
    assert axkit.extract_rules("labels", other).held_out.accuracy == 0


def test_every_form_of_predictions_gives_the_same_classes(graph, tmp_path):
    classes = column(graph, 1)
    names, chances = np.array(graph.class_names)[classes], 0.1 + 0.8 * classes
    frames = [
        pandas.DataFrame({"id": graph.ids} | columns)[::-1]
        for columns in (
            {"class": names, "confidence": 0.9},
            {"label": names[::-1], "Prediction": names},
            {"verdict": names},
            {"ok": chances, "bad": 1 - chances},
            {"bad": 1 - chances},
        )
    ]
    frames[0].to_csv(tmp_path / "p.csv", index=False, sep=";")
    arrays = [classes, classes * 1.0, classes > 0, list(names), chances, np.eye(2)[classes] * 4 - 2]
    for given in [*frames, *arrays, tmp_path / "p.csv", pandas.Series(names, graph.ids)[::-1]]:
        teacher = as_teacher(given, graph)
        assert np.array(teacher.class_names)[teacher.predict(graph)].tolist() == names.tolist()


@pytest.mark.parametrize("kind", ["grounded", "scorecard"])
def test_rules_imitate_a_file_that_lacks_some_nodes(graph, tmp_path, kind):
    path, names = tmp_path / "p.csv", np.array(graph.class_names)[column(graph, 1)]
    pandas.DataFrame({"id": graph.ids, "class": names})[:150].to_csv(path, index=False)
    rules = axkit.extract_rules(path, graph, kind)
    rules.save(tmp_path / "r.dnf")
    score = axkit.load_rules(tmp_path / "r.dnf").score(graph, path)
    assert score.fidelity == rules.held_out.fidelity == 1 > score.accuracy
    assert score.count == np.sum(graph.split.test < 150)
    assert "Fitted to imitate the predictions in p.csv." in str(score)


@pytest.mark.parametrize(
    ("teacher", "options", "cause"),
    [
        ([0, 1], {}, "each of 200 nodes"),
        (object(), {}, "expected an axkit model, predictions"),
        ("labels", {"kind": "axsgc"}, "frozen model"),
        (np.full(200, -1), {}, "no class for any node"),
        (pandas.DataFrame({"id": ["n0", "n0"], "class": "ok"}), {}, "second row"),
        (pandas.DataFrame({"id": ["n0"], "score": 0.3}), {}, "name it after their class"),
    ],
)
def test_bad_teachers_are_refused(graph, teacher, options, cause):
    with pytest.raises(axkit.InputError, match=cause):
        axkit.extract_rules(teacher, graph, **options)


@pytest.mark.parametrize("freezes", [True, False])
def test_a_module_is_frozen_or_else_run(graph, freezes):
    torch = pytest.importorskip("torch")

    class Net(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.linear = torch.nn.Linear(4, 2)
            self.linear.weight.data, self.linear.bias.data = (
                torch.eye(4)[[2, 2]] * torch.tensor([[0], [1]]),
                torch.tensor([0.5, 0]),
            )

        def forward(self, x, edge_index):
            return self.linear(x if freezes else x.sin())

    rules = axkit.extract_rules(Net(), graph)
    assert rules.predict(graph).tolist() == column(graph, 2).tolist()
    assert (rules.header.imitates, rules.header.model is not None) == ("the torch module Net", freezes)
    assert "checked by running" not in rules.text()
