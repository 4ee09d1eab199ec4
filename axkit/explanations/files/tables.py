"""Claims and counterexamples as CSV files, with a column for the target and those of the kind."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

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


def read_claims(path: PathLike, setting: Setting) -> dict[int, Claim]:
    """Each target's claim in a CSV file, ranked by ``score`` or else as listed.

    The columns are ``target,node,feature``, or for edges ``target,source,destination``.
    An empty node means that feature at every node, and an empty feature every feature of that node.
    A row with only a target adds nothing, so alone it is the empty explanation. A ``class`` column, if there
    is one, must name the predicted class.
    """
    graph, kind = setting.graph, setting.kind
    headings, width = ("target", *kind.headings), len(kind.columns)
    unused = ["feature"] * (len(kind.headings) == 1)  # a table of pairs is no table of nodes

    def parsed(claimed: str, target_id: str, *cells: str) -> tuple[int, ...]:
        target = graph.index(target_id)
        if claimed and claimed != (predicted := setting.model.class_names[setting.predictions[target]]):
            raise InputError(f"the row explains class {claimed!r}, but the model predicts {predicted!r}")
        if any(cells[width:]):
            raise InputError(
                f"the variables here are {kind.plural}, so the {[*headings, *unused][-1]} must be empty"
            )
        return target, *kind.named(target, cells)

    listed, rows = read_table(path, headings, ["score", "class", *unused]), []
    scores = listed.weights("score")
    for row, cells in enumerate(zip(*map(listed.texts, ("class", *headings, *unused)), strict=True)):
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
    headings = setting.kind.headings

    def rows() -> Iterator[list[str]]:
        for target, found in explanations.sets():
            empty = [[""] * len(headings)] * (found.size == 0)
            for cells in empty or setting.variables(target, found.members()).cells(len(headings)):
                yield [setting.graph.ids[target], *cells]

    write_table(path, ["target", *headings], rows())


def write_changes(path: PathLike, setting: Setting, verdicts: Iterable[VerdictRecord]) -> None:
    """Write what each counterexample among some verdicts changes, from what value and to what."""
    headings = setting.finest.kind.headings

    def rows() -> Iterator[list[Any]]:
        for witness in filter(None, (verdict.witness for verdict in verdicts)):
            moved, old, new = witness.moves()
            for cells, *values in zip(moved.cells(len(headings)), old, new, strict=True):
                yield [setting.graph.ids[moved.target], *cells, *values]

    write_table(path, ["target", *headings, "from", "to"], rows())
