import json
import subprocess
import sys
from pathlib import Path

import pytest

import axcheck
from axcheck import claims, margins
from axcheck import cli as checker

SAMPLE = Path(__file__).parents[1] / "samples" / "certificate-v1.json"
FALSE = Path(__file__).parent / "false"
REASONS = {
    "bound-inflated": "does not rule out sets of",
    "branch-missing": "a branch is missing",
    "branch-not-taken": "step 1 does not rule out",
    "class-changed": "not sufficient",
    "domain-widened": "not sufficient",
    "feature-removed": "not sufficient",
    "margin-raised": "not sufficient",
    "multipliers-negative": "negative or all zero",
    "multipliers-zero": "negative or all zero",
    "pair-added": "not minimal",
    "pair-dropped": "not sufficient",
    "proof-missing": "a branch is missing",
}


@pytest.fixture
def check(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            checker.main(list(map(str, arguments)))
        return (stopped.value.code, *capsys.readouterr())

    return run


def test_version_1_is_accepted_with_the_standard_library_alone():
    home = Path(axcheck.__file__).parents[1]
    done = subprocess.run(
        [sys.executable, "-ES", "-m", "axcheck", SAMPLE], cwd=home, capture_output=True, text=True
    )
    assert done.returncode == 0
    assert "fixed: sufficient, minimal, smallest" in done.stdout
    assert "added features are not covered" in done.stdout
    assert "cannot know whether" in done.stdout


@pytest.mark.parametrize("path", sorted(FALSE.iterdir()), ids=lambda path: path.stem)
def test_false_certificates_are_rejected(path, check):
    status, out, _ = check(path, "--json")
    assert status == 1
    assert REASONS[path.stem] in json.loads(out)["claims"][0]["rejected"]


@pytest.mark.parametrize(("fixed", "status"), [(["a"], 1), (["a", "tiny"], 0)])
def test_a_lead_too_small_for_floats_counts_and_a_tie_does_not(fixed, status, check, tmp_path):
    gates = {"p19": {"a": [1, 0, 0], "tiny": [5e-324, 0, 0], "b": [0, 1, 1]}}
    file = json.loads(SAMPLE.read_text()) | {"scope": "head", "bias": [0, 0, 0], "gates": gates}
    file["claims"][0] |= {"class": file["classes"][0], "fixed": [[name] for name in fixed], "lower_bound": 0}
    (tmp_path / "c.json").write_text(json.dumps(file))
    assert check(tmp_path / "c.json")[0] == status


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version": 1', '"version": 2', "version 2 is unknown"),
        ("axkit certificate", "something", "not an axkit certificate"),
        ('"margin": 0.0', '"margin": NaN', "finite float64"),
        ('"margin": 0.0', '"margin": -1', "negative"),
        ('"margin": 0.0', '"margin": 9, "margin": 0', "repeats a key"),
        ('"margin": 0.0', '"margin": ' + "[" * 100_000, "cannot be read as JSON"),
        ('"minimal": true,', "", "lacks 'minimal'"),
        ('"present"', '"anything"', "unknown domain"),
        ('"present"', '"box"', "the domain's lower"),
        ('"target": "p19"', '"target": "p99"', "'p99' is missing"),
        ('"hop_weights": [', '"hop_weights": [1, ', "each hop needs"),
        ('"multipliers": [[', '"multipliers": [[1, ', "one multiplier per rival"),
        ('"fixed": [', '"fixed": [["p19", "x"], ["p19", "x"], ', "listed twice"),
        ('"proof": [', '"proof": [7, ', "must be an object"),
    ],
    ids=lambda value: value[:24],
)
def test_malformed_files_get_one_line(old, new, cause, check, tmp_path):
    (tmp_path / "c.json").write_text(SAMPLE.read_text().replace(old, new))
    status, out, err = check(tmp_path / "c.json")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert "c.json" in err and cause in err


def test_an_unknown_domain_is_refused_even_with_no_feature_to_move(check, tmp_path):
    file = json.loads(SAMPLE.read_text()) | {"domain": {"name": "anything"}, "weights": {}}
    for node in file["nodes"].values():
        node["features"] = {}
    (tmp_path / "c.json").write_text(json.dumps(file))
    assert check(tmp_path / "c.json")[0] == 2


@pytest.mark.parametrize(
    ("module", "limit"), [(checker, "MAX_BYTES"), (margins, "MAX_CELLS"), (claims, "MAX_PROOF_CELLS")]
)
def test_limits(module, limit, check, monkeypatch):
    monkeypatch.setattr(module, limit, 20)
    status, _, err = check(SAMPLE)
    assert status == 2 and ("limit" in err or "too large" in err)


def test_a_missing_file(check, tmp_path):
    assert check(tmp_path / "none.json")[::2] == (
        2,
        f"axcheck: {tmp_path / 'none.json'}: No such file or directory\n",
    )
