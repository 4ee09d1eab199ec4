"""The layout of OGB's molecule data sets (Hu et al. 2020): raw/*.csv.gz, split/scaffold and mapping."""

import csv
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from axkit.arrays import Floats
from axkit.data.atoms import ATOM_CODES, atom_features
from axkit.data.collection_parts import entry_values, offsets_of, plain_edges, task_labels
from axkit.data.dataset import numbered
from axkit.data.limits import LIMITS, check_size
from axkit.data.readers.matrices import Matrix, unpacked_text
from axkit.errors import InputError, placed
from axkit.files import text_lines


def read(size_file: Path, directed: bool | None, *, task: str | int | None = None) -> dict[str, Any]:
    """The molecules of this num-node-list file. Bonds are listed once and always run both ways."""
    raw, ending = size_file.absolute().parent, size_file.name[len("num-node-list") :]
    sizes = Matrix(size_file, 1).within(0, LIMITS["nodes"], "a number of atoms")[:, 0]
    check_size(n_atoms := int(sizes.sum()), "nodes", size_file)
    counts = Matrix(raw / f"num-edge-list{ending}", 1).expect_rows(len(sizes), "molecule")
    n_bonds = counts.within(0, LIMITS["edges"], "a number of bonds")[:, 0]
    bonds = Matrix(raw / f"edge{ending}", 2).expect_rows(int(n_bonds.sum()), f"bond in {counts.path.name}")
    ends = bonds.within(0, np.repeat(sizes - 1, n_bonds)[:, None], "an atom's number")
    sources, targets = ends.T + np.repeat(offsets_of(sizes)[:-1], n_bonds)
    arguments = {"adjacency": plain_edges(sources, targets, n_atoms), "sizes": sizes}
    with suppress(InputError):  # few models read them, and those say if there are none
        codes = Matrix(raw / f"edge-feat{ending}").expect_rows(len(sources), "bond").values
        arguments["edge_features"] = entry_values(arguments["adjacency"], sources, targets, codes)

    atoms = Matrix(raw / f"node-feat{ending}", ATOM_CODES).expect_rows(n_atoms, f"atom in {size_file.name}")
    with placed(atoms.path):
        arguments |= atom_features(atoms.values)
    if (label_file := raw / f"graph-label{ending}").exists():
        table = _label_table(label_file, len(sizes))
        tasks = _task_names(raw.parent / "mapping" / f"mol{ending}", table.shape[1])
        with placed(label_file):
            arguments |= task_labels(table, tasks, task)
    if (folder := raw.parent / "split" / "scaffold").is_dir():
        parts = (Matrix(folder / f"{part}{ending}", 1) for part in ("train", "valid", "test"))
        arguments["split"] = [part.within(0, len(sizes) - 1, "a molecule's number")[:, 0] for part in parts]
    return arguments


def _label_table(path: Path, count: int) -> Floats:
    """Molecules x tasks. An empty cell is a missing label, so with one task a blank line is one too."""
    lines = unpacked_text(path).splitlines()
    if not count or len(lines) < count or any(map(str.strip, lines[count:])):
        raise InputError(f"expected {count:,} lines, one for each molecule, got {len(lines):,}", path)
    rows, width = [], lines[0].count(",") + 1
    for number, line in enumerate(lines[:count], 1):
        try:
            rows.append(
                np.array([cell.strip(' "') or "nan" for cell in line.split(",")], float).reshape(width)
            )
        except ValueError:
            cause = f"expected a number or an empty cell for each task ({width:,}), got {line!r:.60}"
            raise InputError(cause, path, number) from None
    return np.array(rows)


def _task_names(mapping: Path, count: int) -> tuple[str, ...]:
    """The tasks head the first columns of the mapping, before the SMILES and the id."""
    first_line = next(text_lines(unpacked_text(mapping)), "") if mapping.exists() else ""
    header = next(csv.reader([first_line[: csv.field_size_limit()]]), [])
    return tuple(header[:count]) if len(header) == count + 2 else numbered(count)
