"""Finding abductive explanations."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from axkit.arrays import Ints
from axkit.explanations.explanations import PER_TARGET, Explanations, outline_of
from axkit.explanations.minimum import METHOD, smallest
from axkit.explanations.preferences import as_seconds
from axkit.explanations.storage import is_table, load_explanations, write_parts
from axkit.files import PathLike
from axkit.models.base import Model, checked_model
from axkit.problems.checkpoints import Arrays
from axkit.problems.domains import Domain
from axkit.problems.lowering import Lowering
from axkit.problems.running import Chunk, in_chunks, running
from axsolve.fixed_sets import FixedSets


def explain(
    model: Model,
    graph: Any,
    nodes: Any = None,
    *,
    domain: str | Domain = "present",
    margin: float | None = None,
    minimum: bool = False,
    time_limit: float | None = None,
    output: PathLike | None = None,
    client: Any = None,
) -> Explanations:
    """A minimal sufficient explanation for each node.

    A set of (node, feature) pairs is *sufficient* if the predicted class leads every other by more than
    `margin`, whatever the remaining pairs do within the `domain`. It is *minimal* if no proper subset is.
    This is the abductive explanation of Ignatiev, Narodytska and Marques-Silva (AAAI 2019).

    A node may have many such sets. Nothing is promised about other edges. A node whose own lead is not
    above `margin` has no explanation, and gets size -1.

    Parameters
    ----------
    nodes : indices or a mask; every node by default
    margin : by default 0 or, for a model frozen from a float32 module, what covers that module's rounding
    minimum : look for a smallest set; it is proved so where ``size == lower_bound``. Linear models only.
    time_limit : seconds of search per node, where there is a search
    output : stream the explanations to this file, in bounded memory. If that is interrupted, the same
        call resumes.
    client : a Dask client whose workers do the work

    See Also
    --------
    verify : checks such a set, wherever it came from
    """
    lowering, targets = _asked(model, graph, nodes, domain, margin, time_limit)
    streams = output is not None and not is_table(output)
    method = METHOD if minimum else lowering.method
    with running(client=client, checkpoints=None if output is None else Path(f"{output}.partial")):
        parts = _parts(lowering, targets, minimum, time_limit, packed=streams)
        if output is not None and streams:
            write_parts(output, Explanations.of(lowering, targets, [], method), parts)
            return load_explanations(output, model=model, graph=graph)
        explanations = Explanations.of(lowering, targets, [FixedSets(**part) for part in parts], method)
        if output is not None:
            explanations.save(output)
        return explanations


def outline(
    model: Model,
    graph: Any,
    *,
    domain: str,
    margin: float | None,
    minimum: bool,
    time_limit: float | None,
    client: Any,
) -> Explanations:
    """The per-target arrays of `explain`, for a summary. The sets are dropped as they come."""
    lowering, targets = _asked(model, graph, None, domain, margin, time_limit)
    with running(client=client):
        parts = _parts(lowering, targets, minimum, time_limit, packed=False)
        arrays = outline_of([{name: part[name] for name in PER_TARGET} for part in parts])
    return replace(Explanations.of(lowering, targets, [], METHOD if minimum else lowering.method), **arrays)


def _asked(
    model: Model, graph: Any, nodes: Any, domain: str | Domain, margin: float | None, time_limit: float | None
) -> tuple[Lowering, Ints]:
    """The margin systems, and the targets without repeats."""
    as_seconds(time_limit, 0)
    lowering = checked_model(model).lower(graph, domain, margin)
    targets = graph.targets(nodes)
    return lowering, targets[np.sort(np.unique(targets, return_index=True)[1])]


def _parts(
    lowering: Lowering, targets: Ints, minimum: bool, time_limit: float | None, *, packed: bool
) -> Iterator[Arrays]:
    chunks = [Chunk(targets[start:stop], {}) for start, stop in lowering.blocks(targets)]
    task = partial(_explain_chunk, minimum=bool(minimum), time_limit=time_limit, packed=packed)
    return (arrays for _, arrays in in_chunks(lowering, task, chunks, len(targets), "Explaining"))


def _explain_chunk(
    lowering: Lowering, chunk: Chunk, *, minimum: bool, time_limit: float | None, packed: bool
) -> Arrays:
    find = partial(smallest, lowering) if minimum else lowering.explain
    found = find(chunk.targets, time_limit)
    return found.packed() if packed else vars(found)
