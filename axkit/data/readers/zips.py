"""Data sets that are still in the .zip file they came in."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import BadZipFile, ZipFile

from axkit.data.limits import check_size
from axkit.errors import InputError


@contextmanager
def unzipped(path: Path) -> Iterator[Path]:
    """For a .zip file, a temporary folder of its contents; any other path as it is."""
    if path.suffix.lower() != ".zip" or not path.is_file():
        yield path
        return
    with TemporaryDirectory() as temporary:
        root = Path(temporary) / path.stem
        root.mkdir(exist_ok=True)
        try:
            with ZipFile(path) as archive:
                members = [item for item in archive.infolist() if not item.filename.startswith("__MACOSX")]
                check_size(sum(item.file_size for item in members), "bytes", path)
                archive.extractall(root, members)
        except (BadZipFile, EOFError, RuntimeError, zlib.error) as error:
            raise InputError(f"cannot be unzipped ({error})", path) from error
        inside = [item for item in root.iterdir() if not item.name.startswith(".")]
        try:
            yield inside[0] if len(inside) == 1 and inside[0].is_dir() else root
        except InputError as error:
            raise InputError(str(error).replace(str(root), str(path))) from error
