"""The container of model and explanation files: a NumPy .npz with a JSON header and no pickle."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from tokenize import TokenError
from typing import Any
from zipfile import ZIP_STORED, BadZipFile, ZipFile

import numpy as np
from numpy.lib.format import read_array, write_array

from axkit.errors import InputError
from axkit.files import PathLike, naming, replacing

_DAMAGE = (BadZipFile, EOFError, MemoryError, RuntimeError, SyntaxError, TokenError)
_MALFORMED = (LookupError, TypeError, ValueError, AttributeError)


def is_archive(path: PathLike) -> bool:
    """Whether a file starts as an archive does."""
    with naming(path), Path(path).open("rb") as file:
        return file.read(4) == b"PK\x03\x04"


def write_archive(
    path: PathLike,
    content: str,
    version: int,
    header: Mapping[str, Any],
    arrays: Mapping[str, Any] | Iterable[tuple[str, Any]],
    *,
    durable: bool = True,
) -> None:
    """Write a header and named arrays, each as it comes."""
    text = json.dumps({"format": f"axkit {content}", "version": version, **header})
    named = arrays.items() if isinstance(arrays, Mapping) else arrays
    with replacing(path, durable=durable) as file, ZipFile(file, "w") as archive:
        for name, array in chain([("header", np.frombuffer(text.encode(), np.uint8))], named):
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                write_array(member, np.asarray(array), allow_pickle=False)


class Archive(Mapping[str, Any]):
    """An open file of at most the given version: its `header`, and its arrays by name, read on demand."""

    def __init__(self, path: PathLike, content: str, version: int) -> None:
        self.path, self.content = path, content
        if not is_archive(path):
            raise InputError(f"not an axkit {content} file", path)
        with self.reading():
            self._zip = ZipFile(path)  # closes when this object goes
            self._names = dict.fromkeys(name.removesuffix(".npy") for name in self._zip.namelist())
            self.header = json.loads(self["header"].tobytes()) if "header" in self._names else {}
            if (found := self.header.get("format")) != f"axkit {content}":
                raise InputError(f"not an axkit {content} file" + f", but an {found} file" * bool(found))
            if (stored := self.header["version"]) > version:
                raise InputError(
                    f"format version {stored} needs a newer axkit; this one reads up to {version}"
                )
            del self._names["header"]

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Whatever goes wrong in this block is told as a fault of the file."""
        try:
            with naming(self.path):
                yield
        except InputError as error:
            raise InputError(str(error).removeprefix(f"{self.path}: "), self.path) from error
        except _DAMAGE + _MALFORMED as error:
            raise InputError(
                f"the {self.content} file is truncated or damaged ({error})", self.path
            ) from error

    def __getitem__(self, name: str) -> Any:
        entry = self._zip.getinfo(f"{name}.npy")
        if entry.compress_type != ZIP_STORED:  # so no array can be larger than the file
            raise ValueError("axkit writes no compressed arrays")
        with self._zip.open(entry) as member:
            array = read_array(member, allow_pickle=False)
            if member.read(1):  # the checksum is tested only at the end
                raise ValueError(f"{name} is longer than its header says")
            return array

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)
