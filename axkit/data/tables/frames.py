"""Tables from pandas and from Parquet files."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

import numpy as np

from axkit.arrays import Ints
from axkit.data.limits import check_size, checked_file
from axkit.data.tables.cells import Cells, Table, block_rows
from axkit.errors import InputError
from axkit.files import PathLike

_BLOCKS_AT_ONCE = 8  # these libraries charge for each call and column


def frame_table(
    frame: Any, source: str, required: Sequence[str], optional: Sequence[str], *, wide: bool = False
) -> Table:
    """A pandas DataFrame. An index level can be a wanted column; the index is the `id` if no column is."""
    if not hasattr(frame, "iloc") or not hasattr(frame, "columns"):
        raise InputError(f"expected a pandas DataFrame, got {type(frame).__name__}", source)
    present = {str(name).strip().lower() for name in (*frame.columns, *frame.index.names)}
    if "id" in required and "id" not in present and frame.index.nlevels == 1:
        frame = frame.rename_axis("id")
    wanted = {*required, *optional} - {str(name).strip().lower() for name in frame.columns}
    if levels := [name for name in frame.index.names if str(name).lower() in wanted]:
        frame = frame.reset_index(levels)

    def chunks() -> Iterator[tuple[Ints, Cells]]:
        step = _BLOCKS_AT_ONCE * block_rows(frame.shape[1])
        for start in range(0, len(frame), step):
            part = frame.iloc[start : start + step].astype(object)
            cells = part.to_numpy(object, copy=True)
            cells[part.isna().to_numpy(bool)] = None
            yield np.arange(len(part)) + start + 1, cells

    return Table(source, list(map(str, frame.columns)), chunks(), required, optional, wide=wide)


def read_parquet(
    path: PathLike, required: Sequence[str], optional: Sequence[str], *, wide: bool = False
) -> Table:
    """A Parquet file, without the unnamed index that pandas may have stored in it."""
    try:
        from pyarrow import ArrowException, parquet
    except ImportError as error:
        raise InputError("reading Parquet needs pyarrow: pip install pyarrow", path) from error

    def damaged(error: Exception) -> InputError:
        return InputError(f"not a whole Parquet file ({' '.join(str(error).split())})", path)

    try:
        file = parquet.ParquetFile(checked_file(path))
    except (ArrowException, OSError) as error:
        raise damaged(error) from error
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    check_size(sum(group.total_byte_size for group in groups), "bytes", path)
    check_size(file.metadata.num_rows, "rows", path)
    header = file.schema_arrow.names
    kept = [column for column, name in enumerate(header) if not name.startswith("__index_level_")]

    def chunks() -> Iterator[tuple[Ints, Cells]]:
        rows = count(1)
        try:
            with file:
                for batch in file.iter_batches(_BLOCKS_AT_ONCE * block_rows(len(kept))):
                    columns = [np.fromiter(batch.column(column).to_pylist(), object) for column in kept]
                    yield np.fromiter(rows, int, len(batch)), np.column_stack(columns)
        except (ArrowException, OSError) as error:
            raise damaged(error) from error

    return Table(path, [header[column] for column in kept], chunks(), required, optional, wide=wide)
