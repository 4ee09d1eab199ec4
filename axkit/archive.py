"""The container of model and explanation files: a NumPy .npz with a JSON header and no pickle."""

import json
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.lib.npyio import NpzFile

from axkit.errors import InputError
from axkit.files import PathLike, naming, replacing

_DAMAGE = (BadZipFile, zlib.error, EOFError, MemoryError, NotImplementedError, RecursionError)
_MALFORMED = (LookupError, TypeError, ValueError, AttributeError)


def is_archive(path: PathLike) -> bool:
    """Whether a file starts as an archive does."""
    with naming(path), Path(path).open("rb") as file:
        return file.read(4) == b"PK\x03\x04"


def write_archive(
    path: PathLike, content: str, version: int, header: Mapping[str, Any], arrays: Mapping[str, Any]
) -> None:
    text = json.dumps({"format": f"axkit {content}", "version": version, **header})
    with replacing(path) as file:
        np.savez(file, header=np.frombuffer(text.encode(), np.uint8), **arrays)


@contextmanager
def open_archive(path: PathLike, content: str, version: int) -> Iterator[tuple[dict[str, Any], NpzFile]]:
    """The header and arrays of a file of at most this version. Errors in the block name the file."""
    if not is_archive(path):
        raise InputError(f"not an axkit {content} file", path)
    try:
        with naming(path), Path(path).open("rb") as file, NpzFile(file, allow_pickle=False) as arrays:
            header = json.loads(arrays["header"].tobytes()) if "header" in arrays else {}
            if (found := header.get("format")) != f"axkit {content}":
                raise InputError(f"not an axkit {content} file" + f", but an {found} file" * bool(found))
            if header["version"] > version:
                raise InputError(
                    f"format version {header['version']} needs a newer axkit; this one reads {version}"
                )
            yield header, arrays
    except InputError as error:
        raise InputError(str(error).removeprefix(f"{path}: "), path) from error
    except _DAMAGE + _MALFORMED as error:
        raise InputError(f"the {content} file is truncated or damaged ({error})", path) from error
