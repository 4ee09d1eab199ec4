"""How large a data set may be. Sizes are checked before memory is set aside for them."""

from pathlib import Path

from axkit.errors import InputError
from axkit.files import PathLike, naming

LIMITS = {
    "nodes": 20_000_000,
    "features": 2_000_000,
    "edges": 500_000_000,
    "feature values": 500_000_000,
    "columns": 200_000,
    "rows": 500_000_000,
    "bytes": 4_000_000_000,  # of one file, unpacked
}


def check_size(count: int, what: str, path: PathLike | None = None) -> None:
    """Refuse more than the limit of `what`, a key of LIMITS."""
    if count > LIMITS[what]:
        raise InputError(f"{count:,} {what} are too many; the limit is {LIMITS[what]:,}", path)


def checked_file(path: PathLike) -> Path:
    """The path of a file that exists and is small enough to read."""
    with naming(path):
        check_size(Path(path).stat().st_size, "bytes", path)
    return Path(path)
