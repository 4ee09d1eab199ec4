import numpy as np

import axkit
from axkit.cli.model_commands import accuracies
from tests.support.command_cases import DATA, MODEL


def test_a_model_for_normalised_rows_refuses_raw_ones(cli, workspace):
    graph = axkit.load_graph(DATA)
    axkit.SGC.fit(graph.replace(features=graph.features / 3)).save("normalised.npz")
    status, _, err = cli("explain", "normalised.npz", DATA)
    assert (status, "for real-valued features, but these are 0/1" in err) == (2, True)
    axkit.SGC.fit(graph).save("raw.npz")
    assert "warning" not in cli("explain", "raw.npz", DATA)[2]


def test_labels_of_other_classes_give_no_accuracy(cli, workspace):
    axkit.load_model(MODEL).replace(class_names=None).save("numbered.npz")
    assert cli("predict", "numbered.npz", DATA, "-o", "classes.csv")[1].startswith("No accuracy: the labels")


def test_classes_numbered_by_pyg_are_scored_against_labels_from_1():
    graph = axkit.Graph(np.zeros((40, 40)), np.eye(2)[np.arange(40) % 2], ["1", "2"] * 20)
    model = axkit.SGC(np.eye(2))
    assert accuracies(model, graph, model.predict(graph))[1]["test_accuracy"] == 1
    assert axkit.extract_rules(model, graph).score(graph).accuracy == 1
