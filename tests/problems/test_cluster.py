import signal
import subprocess
import sys
from unittest.mock import Mock

import pytest

import axkit
from axkit import InputError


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


def test_audits_and_certificates_come_from_a_cluster_as_from_one_machine(case, tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "protocol": "tcp", "processes": False, "dashboard_address": None}
    claims = {node: [(node, 0)] for node in range(3)}
    with (
        distributed.LocalCluster(
            1, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}, **options
        ) as local,
        distributed.Client(local.scheduler_address, set_as_default=False) as client,
    ):
        monkeypatch.setattr(client, "submit", submit := Mock(wraps=client.submit))
        assert str(axkit.audit(*case, claims, client=client)) == str(axkit.audit(*case, claims))
        for name, workers in (("shared.json", client), ("alone.json", None)):
            axkit.certify(*case, range(3), client=workers).save(tmp_path / name)
    assert submit.call_count == 6
    assert (tmp_path / "shared.json").read_bytes() == (tmp_path / "alone.json").read_bytes()
