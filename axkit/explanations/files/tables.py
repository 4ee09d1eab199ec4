"""Claims and counterexamples as CSV files, with a column for the target and those of the kind."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, partial
from typing import Any

import numpy as np

from axkit.arrays import fingerprint
from axkit.data.tables.csv_files import read_table, write_table
from axkit.errors import InputError, warn
from axkit.explanations.records.claims import Claim
from axkit.explanations.records.explanations import ExplanationsRecord
from axkit.explanations.records.verdicts import VerdictRecord
from axkit.files import PathLike, as_path
from axkit.problems.deletions import Edge
from axkit.problems.setting import Setting
from axkit.problems.variables import EVERY
from axkit.text import counted
from axsolve.fixed_sets import MAX_PAIRS


def is_table(path: PathLike) -> bool:
    return as_path(path).suffix.lower() == ".csv"


def listed_domain(path: PathLike) -> str | None:
    """The domain of deletions that a table's columns are for, if any."""

    def has(*columns: str) -> bool:
        try:
            read_table(path, ("target", *columns))
        except InputError:  # reading it as another table will say what is wrong
            return False
        return True

    return "edges" if has(*Edge.columns) else "nodes" if has("node") and not has("feature") else None


def graph_key(data: Any, target: int) -> str:
    """A digest of which nodes a graph joins. An id is not enough, as readers number graphs differently.

    They differ on loops and weights too, so those are left out. The letter keeps it text in a spreadsheet.
    """
    edges = data.adjacency[data.rows(target), data.rows(target)].tocoo()
    ends = np.column_stack([edges.row, edges.col])[edges.row != edges.col].astype(np.int64)
    return "g" + fingerprint(edges.shape[0], np.unique(np.sort(ends, axis=1), axis=0))[:8]


def read_claims(path: PathLike, setting: Setting) -> dict[int, Claim]:
    """Each target's claim in a CSV file, ranked by ``score`` or else as listed.

    The columns are ``target,node,feature``, or for edges ``target,source,destination``.
    An empty node means that feature at every node, and an empty feature every feature of that node.
    A row with only a target adds nothing, so alone it is the empty explanation. A ``class`` column, if there
    is one, must name the predicted class, and a ``graph_key`` must be that of the target.
    """
    graph, kind = setting.graph, setting.kind
    headings, width = ("target", *kind.headings), len(kind.columns)
    unused = ["feature"] * (len(kind.headings) == 1)  # a table of pairs is no table of nodes

    key_of = cache(partial(graph_key, graph))

    def parsed(claimed: str, key: str, target_id: str, *cells: str) -> tuple[int, ...]:
        target = graph.index(target_id)
        if key and graph.noun == "graph" and key != key_of(target):
            raise InputError(
                f"by its graph_key, the row is for another graph than {target_id!r} here. A PyG data set "
                "counts graphs from 0 in its own order, and a TU folder from 1: use the data as explained"
            )
        if claimed and claimed != (predicted := setting.model.class_names[setting.predictions[target]]):
            raise InputError(f"the row explains class {claimed!r}, but the model predicts {predicted!r}")
        if any(cells[width:]):
            raise InputError(
                f"the variables here are {kind.plural}, so the {[*headings, *unused][-1]} must be empty"
            )
        return target, *kind.named(target, cells)

    listed, rows = read_table(path, headings, ["score", "class", "graph_key", *unused]), []
    scores = listed.weights("score")
    for row, cells in enumerate(
        zip(*map(listed.texts, ("class", "graph_key", *headings, *unused)), strict=True)
    ):
        try:
            rows.append(parsed(*cells))
        except InputError as error:
            raise listed.error(str(error), row) from None
    if not rows:
        raise InputError("there is no explanation to verify", path)
    table = np.array(rows, np.int64)
    names_something = np.any(table[:, 1:] != EVERY, axis=1)
    score = scores * names_something
    if left_out := int(np.sum(score[names_something] <= 0)):
        warn(f"a claimed set holds what scores above 0, which leaves out {counted(left_out, 'row')}", path)
    own_rows = defaultdict(list)
    for row, (target, *_) in enumerate(rows):
        own_rows[target].append(row)
    return {t: Claim.scored(table[own, 1:], score[own]) for t, own in own_rows.items()}


def write_claims(path: PathLike, explanations: ExplanationsRecord) -> None:
    """Write what `read_claims` reads. Targets with no explanation are left out."""
    if (setting := explanations.setting) is None:
        raise InputError(
            "a CSV file needs ids and names; pass the model and graph to load_explanations", path
        )
    if (total := int(explanations.sizes.sum())) > MAX_PAIRS:
        way_out = "name fewer nodes, or use another file name for the compact format"
        raise InputError(f"{total:,} rows are past the limit of {MAX_PAIRS:,}; {way_out}", path)
    headings, of_graphs = setting.kind.headings, setting.graph.noun == "graph"

    def rows() -> Iterator[list[str]]:
        for target, found in explanations.sets():
            key = [graph_key(setting.graph, target)] if of_graphs else []
            empty = [[""] * len(headings)] * (found.size == 0)
            for cells in empty or setting.variables(target, found.members()).cells(len(headings)):
                yield [setting.graph.ids[target], *cells, *key]

    write_table(path, ["target", *headings, *["graph_key"] * of_graphs], rows())


def write_changes(path: PathLike, setting: Setting, verdicts: Iterable[VerdictRecord]) -> None:
    """Write what each counterexample among some verdicts changes, from what value and to what."""
    headings = setting.finest.kind.headings

    def rows() -> Iterator[list[Any]]:
        for witness in filter(None, (verdict.witness for verdict in verdicts)):
            moved, old, new = witness.moves()
            for cells, *values in zip(moved.cells(len(headings)), old, new, strict=True):
                yield [setting.graph.ids[moved.target], *cells, *values]

    write_table(path, ["target", *headings, "from", "to"], rows())
