"""The LINQS layout: NAME.content (id, features, class) and NAME.cites (cited, citing), without headers."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from axkit.data.dataset import numbered
from axkit.data.limits import check_size, checked_file
from axkit.data.tables.assembly import number_columns, read_edges, read_nodes
from axkit.data.tables.cells import Table
from axkit.errors import InputError
from axkit.files import read_text, text_lines


def read(content_file: Path, directed: bool | None) -> dict[str, Any]:
    """The graph of this .content file. A directed edge runs from the citing paper to the cited one."""
    text = read_text(checked_file(content_file))
    line, first = next(_rows(text), (1, []))
    check_size(width := len(first), "columns", content_file)
    if width < 3:
        raise InputError("expected an id, features and a class, separated by tabs", content_file, line)
    if first[-1] in ("0", "1") and next(islice(text_lines(text), line - 1, None)).rstrip("\r\n")[-1] == "\t":
        raise InputError("the class is empty, or the line ends in a stray tab", content_file, line)
    content = _table(content_file, text, ["id", *numbered(width - 2), "label"])
    nodes = read_nodes(content, columns := range(1, width - 1))
    nodes.add_features(*number_columns(content, columns))
    cites_file = checked_file(content_file.with_suffix(".cites"))
    if not (citations := read_text(cites_file)).strip():
        raise InputError("the file is empty; expected a cited and a citing id on each line", cites_file)
    cites = _table(cites_file, citations, ["target", "source"])
    return nodes.arguments(read_edges(cites, nodes, directed=directed, skip=True))


def _rows(text: str) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(map(str.strip, text_lines(text)), 1):
        if line:
            spaced = "\t" in line and " " in line  # between tabs, a name may hold spaces
            yield number, list(map(str.strip, line.split("\t"))) if spaced else line.split()


def _table(path: Path, text: str, header: list[str]) -> Table:
    lines, rows = [], []
    for line, row in _rows(text):
        if len(row) != len(header):
            raise InputError(f"expected {len(header):,} fields, got {len(row):,}", path, line)
        lines.append(line)
        rows.append(pa.array(row, pa.large_string()))
    flat, starts = pa.concat_arrays(rows), np.arange(len(rows)) * len(header)
    cells = [flat.take(starts + column) for column in range(len(header))]
    wanted = ("id", "label", "source", "target")
    return Table(path, header, cells, optional=wanted, lines=np.array(lines), separator="\t")
