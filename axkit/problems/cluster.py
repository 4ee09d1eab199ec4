"""Chunks on a Dask cluster."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, wait
from contextlib import contextmanager, suppress
from secrets import token_hex
from threading import Lock
from typing import Any

from axkit.errors import InputError
from axkit.problems.chunks import Arrays, Chunk, Task
from axkit.problems.posing import pose
from axkit.problems.setting import Setting

try:
    from distributed import Client, Future, KilledWorker, WorkerPlugin, get_worker
    from distributed.comm import CommClosedError
except ImportError as error:
    raise InputError("a cluster needs Dask; install axkit with its cluster extra") from error

_PATIENCE = 30  # seconds to wait for the scheduler, and for a worker whenever there is none
_GLANCE = 1  # seconds between looks at the cluster while a chunk is out
_posing = Lock()


class _Job(WorkerPlugin):
    """The model and graph. As a plugin they reach each worker once, also one that joins or restarts later."""

    def __init__(self, setting: Setting, task: Task) -> None:
        self.task = task
        self.question = setting.model, setting.graph, setting.domain, setting.margin

    def run(self, chunk: Chunk) -> Arrays:
        with _posing:  # the first thread poses the question, which the model keeps for the rest
            setting = pose(*self.question)
        return self.task(setting, chunk)


def _run(job: str, chunk: Chunk) -> Arrays:
    plugin: Any = get_worker().plugins[job]
    return plugin.run(chunk)


def connect(address: str) -> Client:
    try:
        return Client(address, timeout=_PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address} ({error})") from error


def _await_worker(client: Client) -> None:
    try:
        client.wait_for_workers(1, timeout=_PATIENCE)
    except TimeoutError as error:
        raise InputError(f"the Dask scheduler has had no worker for {_PATIENCE} s") from error


def _result(client: Client, future: Future) -> Arrays:
    """Dask waits for ever for a new worker, and a timeout on `result` would cut a long transfer short."""

    async def fetch() -> Arrays:
        return await future

    tornado: Any = client.loop
    fetching = asyncio.run_coroutine_threadsafe(fetch(), tornado.asyncio_loop)
    try:
        while not wait([fetching], _GLANCE).done:
            _await_worker(client)
        return fetching.result()
    finally:
        fetching.cancel()


@contextmanager
def _explaining_losses(client: Client) -> Iterator[None]:
    try:
        yield
    except KilledWorker as error:
        raise InputError("a chunk killed every worker that tried it; give the workers more memory") from error
    except Exception as error:  # Dask has no one error for a lost scheduler
        if client.status == "running" and not isinstance(error, CancelledError | CommClosedError):
            raise
        raise InputError("the Dask scheduler is gone, or has cancelled the work") from error


@contextmanager
def on_workers(
    client: Client, setting: Setting, task: Task
) -> Iterator[tuple[Callable[[Chunk], Arrays], int]]:
    """A function that has a worker run a chunk, and how many calls at a time keep the cluster busy."""
    if not isinstance(client, Client):
        raise InputError(f"client must be a distributed.Client, got {type(client).__name__}")
    name, waiting = f"axkit-{token_hex(8)}", set()

    def work(chunk: Chunk) -> Arrays:
        with _explaining_losses(client):
            waiting.add(future := client.submit(_run, name, chunk, pure=False))
            try:
                return _result(client, future)
            finally:
                waiting.discard(future)

    with _explaining_losses(client):
        _await_worker(client)
        client.register_plugin(_Job(setting, task), name=name)
        threads = sum(client.nthreads().values())
    try:
        yield work, 2 * threads
    finally:
        with suppress(InputError), _explaining_losses(client):  # a lost scheduler has nothing left to clear
            client.cancel(list(waiting))
            client.unregister_worker_plugin(name)
