"""The one-file layout of DGCNN and GIN (Zhang et al. 2018), in which COLLAB and its kin are shared.

The first line counts the graphs. Each has a line ``nodes label``, and then for each node a line
``type degree neighbours...``.
"""

from array import array
from pathlib import Path
from typing import Any

import numpy as np

from axkit.data.collection_parts import coded_labels, listed_edges, type_features
from axkit.data.limits import check_size, checked_file
from axkit.errors import InputError
from axkit.files import read_text, text_lines


def read(path: Path, directed: bool | None) -> dict[str, Any]:
    """The collection in this file."""
    text = read_text(checked_file(path))
    lines = ((number, line) for number, line in enumerate(text_lines(text), 1) if line.strip())

    def take(expected: str, fits: Any) -> Any:
        number, line = next(lines, (None, ""))
        try:
            if len(values := np.array(line.split(), np.int32)) and fits(values):
                return values
        except (ValueError, OverflowError):
            pass
        got = f"{line.strip()!r:.60}" if line else "the end of the file"
        raise InputError(f"expected {expected}, got {got}", path, number)

    def is_node(values: Any) -> Any:
        neighbours = values[2:]
        return (
            len(values) > 1
            and values[1] == len(neighbours)
            and np.all((neighbours >= 0) & (neighbours < size))
        )

    sizes, labels, types, degrees, targets = (array("i") for _ in range(5))
    for _ in range(take("the number of graphs", lambda values: len(values) == 1 and values[0] > 0)[0]):
        size, label = take(
            "a graph's number of nodes and label", lambda values: len(values) == 2 and values[0] >= 0
        )
        check_size((start := len(types)) + int(size), "nodes", path)
        sizes.append(size)
        labels.append(label)
        for _ in range(size):
            values = take(f"a node's type, its degree and that many neighbours below {size:,}", is_node)
            types.append(values[0])
            degrees.append(values[1])
            targets.frombytes((values[2:] + start).tobytes())
    if extra := next(lines, None):
        raise InputError(f"the file goes on after its {len(sizes):,} graphs", path, extra[0])
    sources = np.repeat(np.arange(len(types), dtype=np.int32), degrees)
    edges = listed_edges(sources, np.asarray(targets), len(types), directed=directed)
    parts = type_features(np.asarray(types), {}) | coded_labels(np.asarray(labels), {})
    return parts | edges | {"sizes": np.asarray(sizes)}
