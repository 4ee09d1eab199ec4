"""The part of a graph that an explanation of the whole graph keeps."""

from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np
from scipy import sparse

from axkit.arrays import Ints
from axkit.models.head import HeadModel
from axkit.problems.setting import Setting
from axsolve.numerics.exact import Mask


class Part(NamedTuple):
    nodes: Mask
    adjacency: sparse.csr_array


def of_edges(setting: Setting) -> bool:
    return "source" in setting.kind.columns


def part_of(setting: Setting, target: int, rows: Ints) -> Part:
    """What some variables stand for. Edges bring their ends, and nodes the edges between them."""
    data, model = setting.graph, cast(HeadModel, setting.model)
    adjacency = data.adjacency[data.rows(target), data.rows(target)]
    nodes = np.zeros(adjacency.shape[0], bool)
    if of_edges(setting):
        nodes[rows] = True
        chosen = sparse.csr_array((np.ones(len(rows)), tuple(rows.T)), adjacency.shape)
        both_ways = not (adjacency != adjacency.T).nnz
        return Part(nodes, sparse.csr_array(adjacency * (chosen + both_ways * chosen.T > 0)))
    nodes[model.input_nodes(data, target, rows[:, 0]) if setting.scope == "head" else rows[:, 0]] = True
    only = sparse.diags_array(nodes * 1.0)
    return Part(nodes, sparse.csr_array(only @ adjacency @ only))


def side_by_side(parts: Sequence[Part]) -> Part:
    adjacency = sparse.csr_array(sparse.block_diag([part.adjacency for part in parts]))
    return Part(np.concatenate([part.nodes for part in parts]), adjacency)
