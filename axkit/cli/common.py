"""Arguments, output and exit statuses that the commands share. Imports nothing heavy."""

import json
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from enum import IntEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from axkit.arrays import Ints
    from axkit.data.dataset import Dataset
    from axkit.models.base import Model

DataPath = Annotated[Path, typer.Argument(metavar="DATA", help="A data folder or file.")]
ModelPath = Annotated[Path, typer.Argument(metavar="MODEL", help="A model file.")]
Output = Annotated[Path, typer.Option("--output", "-o", help="The file to write.")]
OptionalOutput = Annotated[Path | None, typer.Option("--output", "-o", help="The file to write.")]
Nodes = Annotated[str | None, typer.Option(metavar="ID,...", help="Only these ids.")]
DOMAIN_HELP = (
    "What may change: present, present+K, observed, boolean, rows, box:LOW:HIGH, around:RADIUS, edges or "
    "nodes."
)
OwnDomain = Annotated[str | None, typer.Option(help=f"{DOMAIN_HELP} Default: the model's own.")]
Budget = Annotated[
    int | None, typer.Option(min=0, metavar="K", help="At most K edges or nodes may be deleted.")
]
DomainName = Annotated[str, typer.Option("--domain", help=DOMAIN_HELP)]
MARGIN_HELP = "The lead over every other class must stay above this."
FilesDomain = Annotated[
    str | None, typer.Option(help=f"{DOMAIN_HELP} Default: the file's, or the model's own.")
]
FilesMargin = Annotated[
    float | None, typer.Option(help=f"{MARGIN_HELP} Default: the file's, or as in explain.")
]
Margin = Annotated[
    float | None, typer.Option(help=f"{MARGIN_HELP} Default: 0, or what covers a frozen module's rounding.")
]
Seed = Annotated[int, typer.Option(min=0, help="Seed for every random choice.")]
TimeLimit = Annotated[float | None, typer.Option(min=0, help="Seconds of search per target.")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON for machines.")]


class Status(IntEnum):
    """Exit statuses other than 0, which means done or proved."""

    REFUTED = 1
    BAD_INPUT = 2
    UNDECIDED = 3
    CRASHED = 70


def show(text: str, data: Any, as_json: bool) -> None:
    """Print a result on standard output, for people or for machines."""
    print(json.dumps(data, indent=2, default=lambda value: value.tolist()) if as_json else text)


def note(text: str) -> None:
    """Print progress or advice on standard error."""
    print(text, file=sys.stderr)


def load_both(model_path: Path, data_path: Path) -> "tuple[Model, Any]":
    """A model, and the data read the way the model was trained to read them."""
    from axkit.data.loading import load_graph
    from axkit.loading import load_model

    model = load_model(model_path)
    return model, load_graph(data_path, directed=model.contract.directed)


@contextmanager
def resumable(scheduler: str | None, *identity: object) -> Iterator[None]:
    """Run a command's chunks on a scheduler if one is named, and keep them until the command ends well.

    They go in the user's cache, in a folder named by `identity`: a verdict must not come from a folder that
    arrived with somebody's explanations. So without a writable cache, none are kept.
    """
    from tempfile import TemporaryFile

    from platformdirs import user_cache_path

    from axkit.arrays import fingerprint
    from axkit.problems.running import running

    try:
        cache = user_cache_path("axkit").expanduser()  # a RuntimeError if the user has no home
        cache.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=cache).close()
    except (OSError, RuntimeError):
        folder = None
    else:
        folder = cache / fingerprint(str(Path.cwd()), *map(str, identity))
        note_resuming(folder)
    with connected(scheduler) as client, running(client=client, checkpoints=folder):
        yield


def note_resuming(checkpoints: Path) -> None:
    if any(checkpoints.glob("*.axkit-chunk")):
        note("Resuming: chunks that an earlier run finished for this question are reused.")


def connected(scheduler: str | None) -> AbstractContextManager[Any]:
    """A Dask client, or None."""
    if scheduler is None:
        return nullcontext()
    from axkit.problems.cluster import connect

    return connect(scheduler)


def chosen_targets(data: "Dataset", ids: str | None) -> "Ints":
    """The indices that ``--nodes`` names. An id that holds a comma goes in double quotes."""
    import csv

    if ids is None:
        return data.targets()
    listed = next(csv.reader([ids], skipinitialspace=True), None) or [""]
    return data.targets([data.index(id_.strip()) for id_ in dict.fromkeys(listed)])
