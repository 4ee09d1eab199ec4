"""Reading text, and writing files that appear whole or not at all."""

import glob
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex
from typing import IO

from axkit.errors import InputError

PathLike = str | os.PathLike[str]


def as_path(path: PathLike) -> Path:
    """The path, if it is one."""
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise InputError(f"expected the path of a file, got {path!r:.60}")
    return Path(path)


def same_file(first: Path, second: Path) -> bool:
    """Whether two names, of which either may be a link or not exist yet, are one file."""
    if first.exists() and second.exists():
        return first.samefile(second)
    return os.path.realpath(first) == os.path.realpath(second)


@contextmanager
def naming(path: PathLike) -> Iterator[None]:
    """Turn the system's complaints about a file into an InputError that names it."""
    as_path(path)
    try:
        yield
    except OSError as error:
        raise InputError((error.strerror or str(error)).lower(), path) from error


def read_text(path: PathLike) -> str:
    """The text of a UTF-8 file, with or without a byte order mark. Line ends stay as they are."""
    with naming(path):
        content = Path(path).read_bytes()
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError("the text is not UTF-8; save the file as UTF-8", path, line) from error


def text_lines(text: str) -> Iterator[str]:
    """The lines of a text with their ends, without a second copy of it all."""
    return map(re.Match.group, re.finditer(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text))


@contextmanager
def replacing(path: PathLike, *, durable: bool = True) -> Iterator[IO[bytes]]:
    """A binary file that takes the place of `path` only if the block ends without an error.

    Unless `durable`, nothing waits for the disk, so a power cut may leave the file damaged.
    """
    with naming(path):
        target, partial = _places(path)
        try:
            with partial.open("xb") as file:
                yield file
                if durable:
                    file.flush()
                    os.fsync(file.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


def check_writable(path: PathLike) -> None:
    """Refuse now a path that `replacing` would refuse after the work. Nothing is left behind."""
    with naming(path):
        if not Path(path).parent.is_dir():
            raise InputError("no such folder", Path(path).parent)
        partial = _places(path)[1]
        partial.touch(exist_ok=False)
        partial.unlink()


def _places(path: PathLike) -> tuple[Path, Path]:
    """The file that a path leads to, and a name beside it for the unfinished content."""
    target = Path(os.path.realpath(path))
    if os.path.lexists(target):
        if not target.is_file():
            raise InputError("the output must be a regular file, not a folder or a device", path)
        if not os.access(target, os.W_OK):  # renaming would pass over that
            raise InputError("the file is read-only", path)
    return target, target.with_name(f".{target.name}.{token_hex(4)}.tmp")


def discard_unfinished(path: PathLike) -> None:
    """Remove what killed processes left half written for this path."""
    target = Path(path).resolve()
    with naming(path):
        for partial in target.parent.glob(f".{glob.escape(target.name)}.{'[0-9a-f]' * 8}.tmp"):
            partial.unlink(missing_ok=True)


def write_text(path: PathLike, text: str) -> None:
    """Write UTF-8 text, whole or not at all."""
    with replacing(path) as file:
        file.write(text.encode())
