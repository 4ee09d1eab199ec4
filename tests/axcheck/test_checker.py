import json
import subprocess
import sys
from pathlib import Path

import pytest

import axcheck
from axcheck import claims, margins
from axcheck import cli as checker

SAMPLE = Path(__file__).parents[1] / "samples" / "certificate-v1.json"
SAMPLE_2 = SAMPLE.with_name("certificate-v2.json")
FALSE = Path(__file__).parent / "false"
REASONS = {
    "bound-inflated": "does not rule out sets of",
    "bound-lowered": "edited",
    "branch-missing": "a branch is missing",
    "branch-not-taken": "step 1 does not rule out",
    "caveat-removed": "edited",
    "class-changed": "not sufficient",
    "domain-boolean": "only 1 of 2 have weights",
    "domain-boolean-new-digest": "only 1 of 2 have weights",
    "domain-widened": "not sufficient",
    "feature-removed": "not sufficient",
    "graph-renamed": "edited",
    "margin-raised": "not sufficient",
    "margin-raised-a-little": "edited",
    "model-swapped": "edited",
    "multipliers-negative": "negative or all zero",
    "multipliers-zero": "negative or all zero",
    "pair-added": "not minimal",
    "pair-dropped": "not sufficient",
    "pair-invented": "no variable of this prediction",
    "proof-missing": "a branch is missing",
    "teacher-removed": "edited",
}


@pytest.fixture
def check(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            checker.main(list(map(str, arguments)))
        return (stopped.value.code, *capsys.readouterr())

    return run


@pytest.mark.parametrize("sample", [SAMPLE, SAMPLE_2], ids=["v1", "v2"])
def test_each_version_is_accepted_with_the_standard_library_alone(sample):
    home = Path(axcheck.__file__).parents[1]
    done = subprocess.run(
        [sys.executable, "-ES", "-m", "axcheck", sample], cwd=home, capture_output=True, text=True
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
        ('"version": 1', '"version": 3', "version 3 is unknown"),
        ("axkit certificate", "something", "not an axkit certificate"),
        ('"margin": 0.0', '"margin": NaN', "finite float64"),
        ('"margin": 0.0', '"margin": -1', "negative"),
        ('"margin": 0.0', '"margin": 9, "margin": 0', "repeats a key"),
        ('"margin": 0.0', '"margin": ' + "[" * 100_000, "cannot be read as JSON"),
        ('"minimal": true,', "", "lacks 'minimal'"),
        ('"present"', '"anything"', "unknown domain"),
        ('"present"', '"box"', "the domain's lower"),
        ('"present"', '"present", "additions": 5', "the present domain has no 'additions'"),
        ('"version": 1', '"version": 1, "caveat": ""', "version 1 with parts of 2"),
        ('"lower_bound": 10', '"lower_bound": -1', "a lower bound is negative"),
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


def edits(value):
    """Copies of a JSON value, each with one leaf changed or one item dropped."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield {other: value[other] for other in value if other != key}
            yield from (value | {key: edited} for edited in edits(item))
    elif isinstance(value, list):
        for i, item in enumerate(value):
            yield value[:i] + value[i + 1 :]
            yield from ([*value[:i], edited, *value[i + 1 :]] for edited in edits(item))
    else:
        yield {str: f"{value}x", bool: not value}[type(value)] if isinstance(value, str | bool) else value - 1


def test_no_edit_passes(check, tmp_path):
    statuses = []
    for edited in edits(json.loads(SAMPLE_2.read_text())):
        (tmp_path / "c.json").write_text(json.dumps(edited))
        statuses.append(check(tmp_path / "c.json")[0])
    assert set(statuses) == {1, 2}


def test_a_file_that_a_json_tool_wrote_again_passes(check, tmp_path):
    file = json.loads(SAMPLE_2.read_text(), parse_float=lambda x: int(x[:-2]) if x[-2:] == ".0" else float(x))
    (tmp_path / "c.json").write_text(json.dumps(file, indent=4, sort_keys=True))
    assert check(tmp_path / "c.json")[0] == 0


def test_it_prints_no_more_than_it_checked(check, tmp_path):
    file = json.loads(SAMPLE.read_text()) | {"domain": {"name": "around", "radius": 1e-9}}
    file["margin"] = 0.0009999999
    file["claims"][0] |= {"minimal": False, "lower_bound": 0}
    (tmp_path / "c.json").write_text(json.dumps(file))
    status, out, _ = check(tmp_path / "c.json")
    assert status == 0
    assert "margin 0.0009999999," in out and "by up to 1e-09; only the 9 features that the file lists" in out


def test_a_missing_file(check, tmp_path):
    assert check(tmp_path / "none.json")[::2] == (
        2,
        f"axcheck: {tmp_path / 'none.json'}: No such file or directory\n",
    )
