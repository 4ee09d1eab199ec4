"""The shifts that Matcha is measured on. Each case is (name, source model, target graph, nodes to score)."""

from functools import cache

import numpy as np
from common import load
from scipy import sparse

import axkit
from axkit.data.generators.csbm import SHIFTS, Setting, csbm_graph

CSBM_EPOCHS = 200  # the paper's 500 would treble the run


def trained(source, nodes, seed, **options):
    """As in the paper: no validation nodes, and the last epoch is kept."""
    return axkit.train(source.replace(split=(nodes, [], [])), "gpr", seed=seed, **options)


def csbm_cases(seed, relu=False):
    """No shift, and the eight shifts. Every graph is a draw of its own."""
    draws = iter(range(100 * seed, 100 * seed + 100))

    @cache
    def model(setting):
        source = csbm_graph(*setting, seed=next(draws))
        return trained(source, source.targets(), seed, epochs=CSBM_EPOCHS, relu=relu)

    for name, (source, target) in ({"no shift": (Setting(5, 0.8),) * 2} | SHIFTS).items():
        graph = csbm_graph(*target, seed=next(draws))
        yield name, model(source), graph, graph.targets()


def syn_cora_case(seed, replicate, relu=False):
    """Both graphs hold the same feature rows in different orders, so the split goes by a row's content."""
    source, target = (load(f"syn-cora/h{homophily}-r{replicate}.npz") for homophily in ("0.80", "0.20"))
    source_rows, target_rows = (
        [row.tobytes() for row in np.split(graph.features.indices, graph.features.indptr[1:-1])]
        for graph in (source, target)
    )
    random = np.random.default_rng(seed)
    classes = [random.permutation(np.flatnonzero(source.labels == c)) for c in np.unique(source.labels)]
    train = np.concatenate([members[: len(members) // 4] for members in classes])
    seen = {source_rows[node] for node in train}
    unseen = np.flatnonzero([row not in seen for row in target_rows])
    return "Syn-Cora 0.8 -> 0.2", trained(source, train, seed, relu=relu), target, unseen


def twitch_cases(seed, relu=False):
    """ENGB as it is, and as in the paper, with edges within a class deleted until a fifth are such."""
    source, target = load("Twitch DE"), load("Twitch ENGB")
    model = axkit.train(source, "gpr", seed=seed, relu=relu)
    yield "Twitch DE -> ENGB", model, target, target.targets()
    ends = np.array(sparse.triu(target.adjacency, 1).nonzero())
    same = target.labels[ends[0]] == target.labels[ends[1]]
    within = np.random.default_rng(seed).permutation(np.flatnonzero(same))[: np.sum(~same) // 4]
    kept = ends[:, np.append(np.flatnonzero(~same), within)]
    upper = sparse.coo_array((np.ones(kept.shape[1]), tuple(kept)), shape=target.adjacency.shape)
    yield "the same, edges deleted", model, target.replace(adjacency=upper + upper.T), target.targets()
