"""Tiny tables, networks on them, and every row that a cell may have."""

from fractions import Fraction
from itertools import product

import numpy as np
import pandas as pd

import axkit
from axkit.models.base import options_for
from axkit.models.means import neighbour_means
from axkit.models.network_model import NetworkModel
from axsolve.network.network import Network
from axsolve.network.operations import Input, activation, add, affine


def tiny_table(random):
    """Eight accounts with an age that has gaps, and a plan. Node 0 has a sender and a receiver."""
    nodes = pd.DataFrame(
        {
            "id": list("abcdefgh"),
            "age": random.permutation([0, 1, 2, 3, 4, 4, np.nan, np.nan]),
            "plan": random.permutation(list("xxxyyyzz")),
            "label": [0, 1] * 4,
            "split": "train",
        }
    )
    edges = pd.DataFrame({"source": list("bcadeg"), "target": list("aacefh")})
    return axkit.Graph.from_pandas(
        nodes, edges.assign(weight=random.permutation([1, 2, 1, 2, 5, 3])), directed=True, label="label"
    )


def table_model(graph, random, n_classes=2, hidden=0):
    """Small whole weights, so that ties are common."""

    def drawn(source, width):
        return affine(source, random.integers(-2, 3, (source.width, width)), random.integers(-2, 3, width))

    features, width = Input((), graph.n_features), hidden or n_classes
    means = [neighbour_means(graph, drawn(features, width))[way] for way in range(2)]
    output = add([drawn(features, width), *means])
    output = drawn(activation(output, "relu"), n_classes) if hidden else output
    return NetworkModel(Network(output), **options_for(graph) | {"class_names": None})


def every_case(model, graph, ages=(0, 4)):
    """For each choice of rows for nodes 0 to 2: which of the six cells change, and node 0's exact logits."""
    rows = [
        [*age, *np.eye(3, dtype=int)[plan].tolist()]
        for age in [*((age, 0) for age in ages), (int(graph.encoding.columns[0].fill), 1)]
        for plan in range(3)
    ]
    own = graph.features[:3].toarray().astype(int)
    choices = [np.unique([*rows, *([*mine[:2], *row[2:]] for row in rows)], axis=0) for mine in own]
    cases = np.array(list(product(*choices)))
    moved = np.stack([(cases != own)[..., :2].any(axis=2), (cases != own)[..., 2:].any(axis=2)], axis=2)
    edges = graph.adjacency.toarray()[:3, :3].astype(int)
    scale = int(edges[:, 0].sum())  # in whole numbers all is exact
    values = {model.network.input: cases}
    for each in model.network.operations[1:]:
        given = [values[source] for source in each.sources]
        match type(each).__name__:
            case "Affine":
                values[each] = given[0] @ each.weights + each.bias * (1 if given[0].ndim == 3 else scale)
            case "Aggregate":
                shares = np.array([0, 0, scale]) if each.propagation.reverse else edges[:, 0]
                values[each] = np.einsum("n,cnw->cw", shares, given[0])
            case "Add":
                values[each] = scale * given[0][:, 0] + sum(given[1:])
            case _:
                values[each] = np.maximum(given[0], 0)
    return moved.reshape(len(cases), -1), values[model.network.output], Fraction(1, scale)


def is_a_table(model, features):
    """Whether each row has one category of each column, and numbers that are whole and in their ranges."""
    rows = features.toarray()
    ages, gaps, plans = rows[:, 0], rows[:, 1], rows[:, 2:]
    filled = np.all(ages[gaps == 1] == model.encoding.columns[0].fill)
    flags = np.isin(rows[:, 1:], (0, 1)).all() and np.all(plans.sum(axis=1) == 1)
    return filled and flags and np.isin(ages, range(5)).all()
