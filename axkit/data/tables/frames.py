"""Tables from pandas, from Parquet, and from a file of either kind."""

from collections.abc import Container, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from axkit.data.limits import check_size, checked_file
from axkit.data.tables.cells import Table, positions, text_array
from axkit.data.tables.csv_files import read_table
from axkit.errors import InputError


def open_table(
    path: Path,
    required: Sequence[str] = (),
    optional: Sequence[str] = (),
    *,
    wide: bool = False,
    ids: Container[str] = (),
) -> Table:
    """A text file, a Parquet file, or a folder of Parquet files as Spark writes it."""
    if path.suffix.lower() == ".parquet" or path.is_dir():
        return Table(path, *_parquet_columns(path), required, optional, wide=wide)
    return read_table(path, required, optional, wide=wide, ids=ids)


def frame_table(
    frame: Any, source: str, required: Sequence[str], optional: Sequence[str], *, wide: bool = False, **_: Any
) -> Table:
    """A pandas DataFrame. An index level can be a wanted column; the index is the `id` if no column is."""
    if not hasattr(frame, "iloc") or not hasattr(frame, "columns"):
        raise InputError(f"expected a pandas DataFrame, got {type(frame).__name__}", source)
    present = list(map(str, (*frame.columns, *frame.index.names)))
    if "id" in required and not positions(present, ["id"]) and frame.index.nlevels == 1:
        frame = frame.rename_axis("id")
    wanted = {name.lower() for name in (*required, *optional)}
    wanted -= {str(name).strip().lower() for name in frame.columns}
    if levels := [name for name in frame.index.names if str(name).lower() in wanted]:
        frame = frame.reset_index(levels)
    cells = [_from_series(series) for _, series in frame.items()]
    return Table(source, list(map(str, frame.columns)), cells, required, optional, wide=wide)


def _from_series(series: Any) -> Any:
    try:
        if series.dtype != object:
            return _decoded(pa.array(series.copy()))  # Arrow would share the frame's memory
    except pa.ArrowException:  # a sparse or a complex column
        pass
    return text_array(series.astype(object).where(series.notna(), None))


def _decoded(cells: Any) -> Any:
    return cells.cast(cells.type.value_type) if pa.types.is_dictionary(cells.type) else cells


def _parquet_columns(path: Path) -> tuple[list[str], list[Any]]:
    """The names and the columns, with the index that pandas may have stored if that has a name."""
    from pyarrow import fs, parquet

    try:
        data = parquet.ParquetDataset(str(checked_file(path).absolute()), fs.LocalFileSystem())
        groups = [group for part in data.fragments for group in part.row_groups]
        check_size(sum(group.total_byte_size for group in groups), "bytes", path)
        check_size(sum(group.num_rows for group in groups), "rows", path)
        table = data.read()
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"not a whole Parquet file ({' '.join(str(error).split())})", path) from error
    for index in (table.schema.pandas_metadata or {}).get("index_columns", ()):
        if isinstance(index, dict) and index["name"] not in (
            None,
            *table.column_names,
        ):  # consecutive numbers
            numbers = range(index["start"], index["stop"], index["step"])
            if len(numbers) == len(table):
                table = table.append_column(str(index["name"]), pa.array(np.array(numbers, np.int64)))
    kept = [column for column, name in enumerate(table.column_names) if not name.startswith("__index_level_")]
    return [table.column_names[column] for column in kept], [_decoded(table[column]) for column in kept]
