"""Reading text, and writing files that appear whole or not at all."""

import glob
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex
from typing import IO

from axkit.errors import InputError

PathLike = str | os.PathLike[str]


@contextmanager
def naming(path: PathLike) -> Iterator[None]:
    """Turn the system's complaints about a file into an InputError that names it."""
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


@contextmanager
def replacing(path: PathLike, *, durable: bool = True) -> Iterator[IO[bytes]]:
    """A binary file that takes the place of `path` only if the block ends without an error.

    Unless `durable`, nothing waits for the disk, so a power cut may leave the file damaged.
    """
    target = Path(path).resolve()
    partial = target.with_name(f".{target.name}.{token_hex(4)}.tmp")
    with naming(path):
        if target.exists() and not target.is_file():
            raise InputError("the output must be a regular file, not a folder or a device", path)
        try:
            with partial.open("xb") as file:
                yield file
                if durable:
                    file.flush()
                    os.fsync(file.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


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
