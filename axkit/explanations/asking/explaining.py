"""Finding abductive explanations."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from axkit.arrays import Ints
from axkit.explanations.asking.loading import load_explanations
from axkit.explanations.files.archives import write_parts
from axkit.explanations.files.tables import is_table
from axkit.explanations.records.explanations import PER_TARGET, outline_of
from axkit.explanations.results.explanations import Explanations
from axkit.files import PathLike
from axkit.models.base import Model
from axkit.problems.arguments import SEARCH_SECONDS, as_seconds
from axkit.problems.chunks import Arrays, Chunk
from axkit.problems.domains import Domain
from axkit.problems.posing import pose
from axkit.problems.running import in_chunks, running
from axkit.problems.setting import Setting
from axsolve.fixed_sets import FixedSets

_SMALLEST = "minimum-1"  # names the method, as `Setting.method` does


def explain(
    model: Model,
    graph: Any,
    nodes: Any = None,
    *,
    by: str | None = None,
    domain: str | Domain | None = None,
    budget: int | None = None,
    margin: float | None = None,
    minimum: bool = False,
    time_limit: float | None = None,
    output: PathLike | None = None,
    client: Any = None,
) -> Explanations:
    """A minimal sufficient explanation for each node.

    A set of (node, feature) pairs, edges or nodes is *sufficient* if the predicted class leads every other by
    more than `margin`, whatever the rest do within the `domain`. It is *minimal* if no proper subset is.
    This is the abductive explanation of Ignatiev, Narodytska and Marques-Silva (AAAI 2019).

    A node may have many such sets. Nothing is promised outside the domain. A node whose own lead is not
    proved to be above `margin` gets size -1.

    Parameters
    ----------
    nodes : indices or a mask; every node by default
    by : "feature" fixes and counts whole features, each at every node. That is far shorter to read, and
        for a linear model its time does not grow with the size of hubs. "pair" is the default.
    domain : what may change, such as "present", "edges" or "nodes"; by default ``model.domain``
    budget : in the domains edges and nodes, the most that may be deleted at once
    margin : by default 0 or, for a model frozen from a float32 module, what covers that module's rounding
    minimum : look for a smallest set; it is proved so where ``size == lower_bound``.
    time_limit : seconds of search per node, where there is a search. The first bounds run even when the
        time is up, and a search for edges then ends within half a second more.
    output : stream the explanations to this file, in bounded memory. If that is interrupted, the same
        call resumes.
    client : a Dask client whose workers do the work

    See Also
    --------
    verify : checks such a set, wherever it came from
    """
    setting = pose(model, graph, domain, margin, budget=budget, by=by)
    targets = setting.graph.targets(nodes)
    targets = targets[np.sort(np.unique(targets, return_index=True)[1])]
    streams = output is not None and not is_table(output)
    method = _SMALLEST if minimum else setting.method
    with running(client=client, checkpoints=None if output is None else Path(f"{output}.partial")):
        parts = _parts(setting, targets, minimum, time_limit, packed=streams)
        if output is not None and streams:
            write_parts(output, Explanations.of(setting, targets, [], method), parts)
            return load_explanations(output, model=model, graph=setting.graph)
        explanations = Explanations.of(setting, targets, [FixedSets(**part) for part in parts], method)
        if output is not None:
            explanations.save(output)
        return explanations


def outline(setting: Setting, minimum: bool, time_limit: float | None) -> Explanations:
    """The per-target arrays of `explain`, for a summary. The sets are dropped as they come."""
    targets = setting.graph.targets()
    parts = _parts(setting, targets, minimum, time_limit, packed=False)
    arrays = outline_of([{name: part[name] for name in PER_TARGET} for part in parts])
    return replace(Explanations.of(setting, targets, [], _SMALLEST if minimum else setting.method), **arrays)


def _parts(
    setting: Setting, targets: Ints, minimum: bool, time_limit: float | None, *, packed: bool
) -> Iterator[Arrays]:
    chunks = [Chunk(targets[start:stop], {}) for start, stop in setting.blocks(targets)]
    task = partial(_explain_chunk, minimum=bool(minimum), time_limit=as_seconds(time_limit), packed=packed)
    advice = (
        "Minimal sets are far quicker than smallest ones: drop --minimum." if minimum else setting.quicker()
    )
    results = in_chunks(setting, task, chunks, len(targets), "Explaining", advice=advice, written=packed)
    return (arrays for _, arrays in results)


def _explain_chunk(
    setting: Setting, chunk: Chunk, *, minimum: bool, time_limit: float | None, packed: bool
) -> Arrays:
    if minimum:
        seconds = as_seconds(time_limit, SEARCH_SECONDS)
        found = setting.pack([setting.smallest(target, seconds) for target in chunk.targets])
    else:
        found = setting.explain(chunk.targets, time_limit)
    return found.packed() if packed else vars(found)
