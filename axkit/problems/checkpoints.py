"""Finished chunks on disk, so that an interrupted run resumes."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from axkit import __version__
from axkit.archive import Archive, write_archive
from axkit.arrays import fingerprint
from axkit.errors import InputError
from axkit.files import naming
from axkit.problems.lowering import Lowering

if TYPE_CHECKING:
    from axkit.problems.running import Chunk

Arrays = dict[str, NDArray[Any]]

_SUFFIX = ".axkit-chunk"


class Checkpoints:
    """A chunk's file is named by a digest of all that its result depends on, so a stale one is never read."""

    def __init__(self, folder: Path, lowering: Lowering, task: partial[Arrays]) -> None:
        self.folder = folder
        self.question = fingerprint(
            [__version__, task.func.__qualname__, task.keywords, str(lowering.domain), lowering.margin],
            [lowering.model.fingerprint, lowering.bound.fingerprint, lowering.graph.feature_names],
        )
        with naming(folder):
            folder.mkdir(exist_ok=True)

    def once(self, work: Callable[["Chunk"], Arrays], chunk: "Chunk") -> Arrays:
        """The chunk's stored result, or else that of the work, which is stored."""
        path = self.folder / (fingerprint(self.question, chunk.targets, *chunk.given.values()) + _SUFFIX)
        with suppress(InputError):  # absent or damaged: do it again
            archive = Archive(path, "chunk", 1)
            with archive.reading():
                return dict(archive)
        result = work(chunk)
        write_archive(path, "chunk", 1, {}, result, durable=False)  # its checksums would show damage
        return result

    @staticmethod
    def clear(folder: Path) -> None:
        """Remove the chunks, whole or half written, and the folder unless it holds something else."""
        for path in folder.glob(f"*{_SUFFIX}*"):
            path.unlink(missing_ok=True)
        with suppress(OSError):
            folder.rmdir()
