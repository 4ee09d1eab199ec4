"""Interrupted runs resume, and a cluster gives what one machine gives."""

import errno
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import axkit
from axkit import InputError
from axkit.explanations.files import archives
from axkit.problems.solvers.linear import LinearSetting
from tests.support.oracle import random_graph, random_model


@pytest.fixture
def case():
    random = np.random.default_rng(1)
    return random_model(random, 6), random_graph(random, 160, 6)


@pytest.fixture
def explained(monkeypatch):
    """The number of targets in each chunk that is really explained."""
    sizes, explain = [], LinearSetting.explain

    def counting(self, targets, time_limit):
        sizes.append(len(targets))
        return explain(self, targets, time_limit)

    monkeypatch.setattr(LinearSetting, "explain", counting)
    return sizes


@pytest.mark.parametrize(
    ("failure", "raised"),
    [
        (KeyboardInterrupt(), KeyboardInterrupt),
        (OSError(errno.ENOSPC, "No space left on device"), InputError),
    ],
)
def test_an_interrupted_run_resumes(case, tmp_path, monkeypatch, explained, failure, raised):
    axkit.explain(*case, output=tmp_path / "unbroken")
    (tmp_path / "found").write_text("earlier output")
    writes, replace = iter(range(4)), Path.replace

    def failing(*paths):
        if next(writes, None) is None:
            raise failure
        replace(*paths)

    with monkeypatch.context() as patch, pytest.raises(raised):
        patch.setattr(Path, "replace", failing)
        axkit.explain(*case, output=tmp_path / "found")
    assert (tmp_path / "found").read_text() == "earlier output"
    damaged = min((tmp_path / "found.partial").glob("*.axkit-chunk"))  # as a power cut may leave it
    content = damaged.read_bytes()
    damaged.write_bytes(content[:200] + bytes(len(content) // 2) + content[200 + len(content) // 2 :])
    explained.clear()
    axkit.explain(*case, output=tmp_path / "found")
    assert 0 < sum(explained) < 160
    assert (tmp_path / "found").read_bytes() == (tmp_path / "unbroken").read_bytes()
    assert {path.name for path in tmp_path.iterdir()} == {"found", "unbroken"}


KILLED = """
import os, numpy, axkit, axkit.explanations.files.archives as storage
def write_a_little(path, heading, parts, write=storage.write_parts):
    write(path, heading, (part if n < 3 else os.kill(os.getpid(), 9) for n, part in enumerate(parts)))
storage.write_parts = write_a_little
graph = axkit.Graph(numpy.load("a.npy"), numpy.load("x.npy"))
axkit.explain(axkit.load_model("model"), graph, output="out/found")
"""


def test_a_killed_run_resumes_but_not_for_another_question(case, tmp_path, explained):
    model, graph = case
    model.save(tmp_path / "model")
    np.save(tmp_path / "a.npy", graph.adjacency.toarray())
    np.save(tmp_path / "x.npy", graph.features.toarray())
    (tmp_path / "out").mkdir()
    for margin, resumes in ((0.0, True), (0.1, False)):
        assert subprocess.run([sys.executable, "-c", KILLED], cwd=tmp_path).returncode == -signal.SIGKILL
        explained.clear()
        found = axkit.explain(model, graph, margin=margin, output=tmp_path / "out/found")
        assert (sum(explained) < 160) is resumes
        assert found.sizes.tolist() == axkit.explain(model, graph, margin=margin).sizes.tolist()
        assert [path.name for path in (tmp_path / "out").iterdir()] == ["found"]


def test_a_large_file_is_read_part_by_part(case, tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "_READ_WHOLE", 0)
    found = axkit.explain(*case, domain="boolean", output=tmp_path / "found")
    expected = axkit.explain(*case, domain="boolean")
    assert [each.pairs.tolist() for each in found] == [each.pairs.tolist() for each in expected]
    assert all(axkit.verify_all(*case, found))


def test_a_cluster_that_loses_a_worker_gives_the_same_file(case, tmp_path, monkeypatch, explained):
    distributed = pytest.importorskip("distributed")
    from axkit.problems import cluster

    axkit.explain(*case, output=tmp_path / "alone")
    options = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with (
        distributed.LocalCluster(n_workers=0, **options) as local,
        cluster.connect(local.scheduler_address) as client,
    ):
        command = [sys.executable, "-m", "distributed.cli.dask_worker", local.scheduler_address]
        command += ["--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", "--no-dashboard"]
        workers = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            client.wait_for_workers(2, timeout=120)
            submitted, submit = [], client.submit

            def killing(*arguments, **keywords):
                submitted.append(future := submit(*arguments, **keywords))
                if len(submitted) >= 5:
                    workers[0].kill()
                return future

            monkeypatch.setattr(client, "submit", killing)
            explained.clear()
            found = axkit.explain(*case, output=tmp_path / "shared", client=client)
            assert workers[0].wait(60) == -signal.SIGKILL
            assert explained == []
            assert (tmp_path / "shared").read_bytes() == (tmp_path / "alone").read_bytes()
            assert all(axkit.verify_all(*case, found, client=client))
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


@pytest.mark.parametrize(("lost", "cause"), [("workers", "has had no worker"), ("scheduler", "is gone")])
def test_a_run_ends_when_its_cluster_does(case, monkeypatch, lost, cause):
    distributed = pytest.importorskip("distributed")
    from axkit.problems import cluster

    options = {"host": "127.0.0.1", "protocol": "tcp", "processes": False, "dashboard_address": None}
    with (
        pytest.importorskip("dask").config.set({"distributed.comm.timeouts.connect": 2}),
        distributed.LocalCluster(
            1, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}, **options
        ) as local,
        distributed.Client(local.scheduler_address, set_as_default=False) as client,
    ):
        client.wait_for_workers(1)
        monkeypatch.setattr(cluster, "_PATIENCE", 0.5)
        submit, first = client.submit, iter([True])

        def losing(*arguments, **keywords):
            future = submit(*arguments, **keywords, resources={"absent": 1})  # it stays unfinished
            if next(first, False):
                local.sync(local.workers[0].close if lost == "workers" else local.scheduler.close)
            return future

        monkeypatch.setattr(client, "submit", losing)
        with pytest.raises(InputError, match=cause):
            axkit.explain(*case, client=client)


def test_an_address_is_no_client(case):
    pytest.importorskip("distributed")
    with pytest.raises(InputError, match=r"must be a distributed\.Client, got str"):
        axkit.explain(*case, client="tcp://127.0.0.1:8786")
