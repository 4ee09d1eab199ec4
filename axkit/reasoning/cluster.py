"""Chunks on a Dask cluster."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from secrets import token_hex
from threading import Lock
from typing import TYPE_CHECKING, Any

from axkit.errors import InputError
from axkit.models.lowering import Lowering
from axkit.reasoning.checkpoints import Arrays

try:
    from distributed import Client, KilledWorker, WorkerPlugin, get_worker
except ImportError as error:
    raise InputError("a cluster needs Dask; install axkit with its cluster extra") from error

if TYPE_CHECKING:
    from axkit.reasoning.running import Chunk, Task

_PATIENCE = 30  # seconds to wait for the scheduler, and for a first worker
_lowering_lock = Lock()


class _Job(WorkerPlugin):
    """The model and graph. As a plugin they reach each worker once, also one that joins or restarts later."""

    def __init__(self, lowering: Lowering, task: "Task") -> None:
        self.model, self.task = lowering.model, task
        self.question = lowering.graph, lowering.domain, lowering.margin

    def run(self, chunk: "Chunk") -> Arrays:
        with _lowering_lock:  # the first thread lowers the model, which keeps the result for the rest
            lowering = self.model.lower(*self.question)
        return self.task(lowering, chunk)


def _run(job: str, chunk: "Chunk") -> Arrays:
    plugin: Any = get_worker().plugins[job]
    return plugin.run(chunk)


def connect(address: str) -> Client:
    try:
        return Client(address, timeout=_PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address} ({error})") from error


@contextmanager
def on_workers(
    client: Client, lowering: Lowering, task: "Task"
) -> Iterator[tuple[Callable[["Chunk"], Arrays], int]]:
    """A function that has a worker run a chunk, and how many calls at a time keep the cluster busy."""
    try:
        client.wait_for_workers(1, timeout=_PATIENCE)
    except TimeoutError as error:
        raise InputError(f"the Dask scheduler has had no worker for {_PATIENCE} s") from error
    name, waiting = f"axkit-{token_hex(8)}", set()

    def work(chunk: "Chunk") -> Arrays:
        future = client.submit(_run, name, chunk, pure=False)
        waiting.add(future)
        try:
            return future.result()
        except KilledWorker as error:
            raise InputError(
                "a chunk killed every worker that tried it; give the workers more memory"
            ) from error
        finally:
            waiting.discard(future)

    client.register_plugin(_Job(lowering, task), name=name)
    try:
        yield work, 2 * sum(client.nthreads().values())
    finally:
        client.cancel(list(waiting))
        client.unregister_worker_plugin(name)
