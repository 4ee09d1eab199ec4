"""Explaining targets, and noting which features each explanation holds at which distance."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from axkit.arrays import Ints
from axkit.errors import InputError
from axkit.explanations.asking.explaining import explain
from axkit.explanations.results.explanations import Explanations
from axkit.problems.notices import Forecast
from axkit.problems.running import running
from axkit.progress import progress
from axkit.rules.language.evaluator import Evaluator
from axkit.rules.language.walks import chunks, walks
from axsolve.network.distances import nodes_by_distance

_EACH = 8_000  # what an explanation adds to the work of a chunk, beside its neighbourhood


def kept_features(evaluator: Evaluator, wanted: Ints | None = None) -> sparse.csc_array:
    """Row t, column ``hop * F + j``: whether the AXp of target t holds feature j at that distance.

    A whole feature is held at every node, so it has only the column of hop 0, and nothing is listed.
    If only some columns are `wanted`, the others are left empty.
    """
    model, data, header = evaluator.own_model(), evaluator.data, evaluator.header
    links, targets = evaluator.matrix, evaluator.targets
    hops, held = 0 if header.by_feature else model.hops, [np.zeros(0, np.int32)]
    width = (hops + 1) * data.n_features
    is_wanted = np.ones(width, bool) if wanted is None else np.isin(np.arange(width), wanted)
    advice = "Grounded rules and score cards need no explanations."
    if not header.by_feature:
        advice += " For a linear model, axsgc rules extracted --by feature do not pay for hubs."
    forecast = Forecast("Explaining", len(targets), advice)
    with progress("Explaining", len(targets)) as advance, running(forecast=False):
        for part in chunks(walks(links, hops)[targets] + _EACH):
            found = explain(model, data, nodes=targets[part], domain=header.domain, margin=header.margin)
            if header.method not in (None, found.method):
                raise InputError(
                    f"the rules speak of explanations by the method {header.method!r}, "
                    f"but this model is explained by {found.method!r}; extract them again"
                )
            read = _whole(found) if header.by_feature else _by_distance(found, links, hops)
            columns = dict(zip(found.targets.tolist(), read, strict=True))
            held += (own[is_wanted[own]].astype(np.int32) for own in map(columns.__getitem__, targets[part]))
            advance(len(targets[part]))
            forecast.advance(len(targets[part]))
    starts = np.cumsum(list(map(len, held)), dtype=np.int32)
    entries = np.ones(starts[-1], bool), np.concatenate(held), starts
    return sparse.csr_array(entries, (len(targets), width)).tocsc()


def _whole(found: Explanations) -> Iterator[Ints]:
    assert found.setting is not None
    for _, features in found.sets():
        mask = np.zeros(len(found.feature_names), bool)
        mask[features.listed] = True
        yield np.flatnonzero(found.setting.kind.per_feature(mask))


def _by_distance(found: Explanations, links: sparse.csr_array, hops: int) -> Iterator[Ints]:
    shells = nodes_by_distance(links, found.targets, hops)
    for row, explanation in enumerate(found):
        around = (shell.indices[shell.indptr[row] : shell.indptr[row + 1]] for shell in shells)
        yield np.flatnonzero(list(map(explanation.features_at, around)) if explanation.size > 0 else [])
