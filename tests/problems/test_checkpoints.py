import errno
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import axkit
from axkit import InputError
from axkit.problems import running

KILLED = """
import os, numpy, axkit, axkit.explanations.files.archives as storage
def write_a_little(path, heading, parts, write=storage.write_parts):
    write(path, heading, (part if n < 3 else os.kill(os.getpid(), 9) for n, part in enumerate(parts)))
storage.write_parts = write_a_little
graph = axkit.Graph(numpy.load("a.npy"), numpy.load("x.npy"))
axkit.explain(axkit.load_model("model"), graph, output="out/found")
"""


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


@pytest.mark.parametrize("command", ["verify", "certify"])
def test_repairs_and_certificates_resume(command, cli, tmp_path, monkeypatch):
    samples = Path(__file__).parents[1] / "samples"
    known, claims, output = (
        (samples / "sgc-v1.npz", samples / "papers"),
        tmp_path / "claims",
        tmp_path / "out.json",
    )
    cli("explain", *known, "-o", claims)
    arguments = [command, *known, "-o", output, *([claims, "--repair"] if command == "verify" else [])]
    expected = cli(*arguments)[:2], output.read_bytes()
    done, allowed, work = [], [3], running._one

    def interrupted(function, setting, chunk, **options):
        if chunk.targets[0] >= allowed[0]:
            raise KeyboardInterrupt
        done.append(chunk.targets.item())
        return work(function, setting, chunk, **options)

    monkeypatch.setattr(running, "_one", interrupted)
    assert cli(*arguments)[0] == 130
    allowed[0] = np.inf
    status, out, err = cli(*arguments)
    assert "Resuming" in err and len(done) == len(set(done)) > 3
    assert ((status, out), output.read_bytes()) == expected
