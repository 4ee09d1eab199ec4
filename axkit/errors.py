"""The one error that axkit raises for bad input, and the one warning for doubtful input."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from os import PathLike

_MOST_COMPARED = 50_000  # names; finding the closest takes a second for that many


class InputError(ValueError):
    """Bad input, told in one line: the file, the place and the cause."""

    def __init__(self, cause: str, path: str | PathLike[str] | None = None, line: int | None = None) -> None:
        place = [str(path)] * (path is not None) + [f"line {line}"] * (line is not None)
        super().__init__(f"{', '.join(place)}: {cause}" if place else cause)


class InputWarning(UserWarning):
    """Input that has a meaning, but perhaps not the one intended."""


def warn(cause: str, path: str | PathLike[str] | None = None, line: int | None = None) -> None:
    """Give an InputWarning in the form of an InputError."""
    warnings.warn(str(InputError(cause, path, line)), InputWarning, stacklevel=3)


@contextmanager
def placed(path: str | PathLike[str] | None, line: int | None = None) -> Iterator[None]:
    """Give any InputError in this block its place."""
    try:
        yield
    except InputError as error:
        raise InputError(str(error), path, line) from error


def guess(name: str, names: Sequence[str]) -> str:
    """``; did you mean 'x'?`` if one of the names is close, and else nothing."""
    from difflib import get_close_matches

    close = get_close_matches(name, names, 1) if len(names) <= _MOST_COMPARED else []
    return "".join(f"; did you mean {other!r}?" for other in close)


def some(names: Iterable[object], most: int = 3) -> str:
    """The first few names, quoted, for a message."""
    listed = list(names)
    shown = ", ".join(repr(str(name)) for name in listed[:most])
    return shown if len(listed) <= most else f"{shown} and {len(listed) - most:,} more"
