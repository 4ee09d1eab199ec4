"""The one error that axkit raises for bad input."""

from collections.abc import Iterable
from os import PathLike


class InputError(ValueError):
    """Bad input, told in one line: the file, the place and the cause."""

    def __init__(self, cause: str, path: str | PathLike[str] | None = None, line: int | None = None) -> None:
        place = [str(path)] * (path is not None) + [f"line {line}"] * (line is not None)
        super().__init__(f"{', '.join(place)}: {cause}" if place else cause)


def some(names: Iterable[object], most: int = 3) -> str:
    """The first few names, quoted, for a message."""
    listed = list(names)
    shown = ", ".join(repr(str(name)) for name in listed[:most])
    return shown if len(listed) <= most else f"{shown} and {len(listed) - most:,} more"
