"""Finished chunks on disk, so that an interrupted run resumes."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from axkit import __version__
from axkit.archive import Archive, write_archive
from axkit.arrays import fingerprint
from axkit.errors import InputError
from axkit.files import naming
from axkit.problems.chunks import Arrays, Chunk, Task
from axkit.problems.setting import Setting

_SUFFIX = ".axkit-chunk"


class Checkpoints:
    """A chunk's file is named by a digest of all that its result depends on, so a stale one is never read."""

    def __init__(self, folder: Path, setting: Setting, task: Task) -> None:
        self.folder = folder
        self.question = fingerprint(
            [__version__, [each.__qualname__ for each in (task.func, *task.args)], task.keywords],
            [str(setting.domain), dict(setting.domain.constraints), setting.margin],
            [setting.model.fingerprint, setting.bound.fingerprint, setting.graph.feature_names],
        )
        with naming(folder):
            folder.mkdir(exist_ok=True)

    def once(self, work: Callable[[Chunk], Arrays], chunk: Chunk) -> Arrays:
        """The chunk's stored result, or else that of the work, which is stored."""
        path = self.folder / (
            fingerprint(self.question, chunk.targets, list(chunk.given), *chunk.given.values()) + _SUFFIX
        )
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
