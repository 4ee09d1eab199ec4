"""Check an axkit certificate. Exit status: 0 proved, 1 rejected, 2 bad input."""

import argparse
import json
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from axcheck.claims import Rejected, check_claim
from axcheck.digest import is_intact
from axcheck.shapes import MAX_BYTES, ZEROS_STAY, Malformed, require, validate

_FREEDOM = {
    "present": "free features may shrink to 0; added features are not covered",
    "present+k": "free features may shrink to 0, and any {additions} absent ones may rise to 1",
    "boolean": "free features may be 0 or 1",
    "rows": "the features of a free node may be scaled down to 0",
    "box": "free features may range from {lower} to {upper}",
    "around": "free features may move by up to {radius}",
}
_SHOWN = 20


def _distinct(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    require(len(found) == len(pairs), "an object repeats a key")
    return found


def read(path: Path) -> Any:
    """A certificate whose shape is right. Nothing is proved yet."""
    require(path.suffix.lower() != ".smt2", "this file is for an SMT solver, such as z3")
    with path.open("rb") as stream:
        content = stream.read(MAX_BYTES + 1)
    require(len(content) <= MAX_BYTES, f"the file is past the limit of {MAX_BYTES // 10**6} MB")
    try:
        file = json.loads(content, object_pairs_hook=_distinct)
    except (ValueError, RecursionError) as error:
        raise Malformed(f"cannot be read as JSON: {error}") from error
    validate(file)
    return file


def judge(file: Any, claim: Any) -> dict[str, Any]:
    """What a claim states, and why it is rejected, if it is."""
    stated = {key: claim[key] for key in ("target", "class", "minimal", "lower_bound")}
    try:
        check_claim(file, claim)
    except Rejected as error:
        return stated | {"size": len(claim["fixed"]), "rejected": str(error)}
    except (Malformed, OverflowError) as error:
        raise Malformed(f"the claim about {claim['target']!r}: {error}") from error
    return stated | {"size": len(claim["fixed"]), "rejected": None}


def judge_all(file: Any) -> list[dict[str, Any]]:
    """Each claim's result. In an edited file, even those that follow from what it now says are rejected."""
    results = [judge(file, claim) for claim in file["claims"]]
    if file["version"] == 1 or is_intact(file):
        return results
    edited = "the file was edited after it was written: its digest does not match"
    return [result | {"rejected": result["rejected"] or edited} for result in results]


def _line(result: dict[str, Any]) -> str:
    size, bound = result["size"], result["lower_bound"]
    proved = ["sufficient", *["minimal"] * result["minimal"]]
    proved += ["smallest"] if bound == size else [f"no set under {bound:,} suffices"] * (bound > 0)
    verdict = f"REJECTED, {result['rejected']}" if result["rejected"] else ", ".join(proved)
    return f"{result['target']!r} -> {result['class']!r}, {size:,} fixed: {verdict}"


def _freedom(file: Any) -> str:
    """What was allowed to change."""
    if file["scope"] == "head":
        return "free gates may fall to 0; embeddings stay fixed"
    domain = file["domain"]
    words = {key: x if isinstance(x, int | float) else "the file's bounds" for key, x in domain.items()}
    freedom = _FREEDOM[domain["name"]].format_map(words)
    if file["version"] == 1 and domain["name"] not in ZEROS_STAY:
        freedom += f"; only the {len(file['weights']):,} features that the file lists are covered"
    return freedom


def _not_checked(file: Any) -> str:
    held = "embeddings are" if file["scope"] == "head" else "neighbourhood, features and weights are"
    teacher = file["model"]["student_of"]
    return (
        f"axcheck cannot know whether the file's {held} those of the graph it names "
        f"({file['graph']['name']!r}, {file['graph']['fingerprint']!r}) "
        f"and of model {file['model']['fingerprint']!r}."
        + f" That model is a student: nothing is proved of its teacher, {teacher!r}." * bool(teacher)
        + " Format 1 has no digest, so an edit that leaves the proofs valid would go unnoticed."
        * (file["version"] == 1)
    )


def _report(file: Any, results: list[dict[str, Any]]) -> str:
    proved = [result for result in results if not result["rejected"]]
    shown = sorted(results, key=lambda result: not result["rejected"])[:_SHOWN]
    margin = repr(file["margin"]).removesuffix(".0")  # unrounded
    rescaling = ", nor is normalising the features again" * (file["scope"] == "input")
    return "\n".join(
        [
            *map(_line, shown),
            *[f"and {len(results) - _SHOWN:,} more; --json lists all"] * (len(results) > _SHOWN),
            f"Proved {len(proved):,} of {len(results):,}: {len(proved):,} sufficient, "
            f"{sum(result['minimal'] for result in proved):,} minimal, "
            f"{sum(result['lower_bound'] == result['size'] for result in proved):,} smallest.",
            f"Scope {file['scope']}, margin {margin}, domain {file['domain']['name']}: {_freedom(file)}.",
            f"Changed edges are not covered{rescaling}. {_not_checked(file)}",
            *[f"The model's caveat: {file.get('caveat')!r}"] * bool(file.get("caveat")),
        ]
    )


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="axcheck", description=__doc__)
    parser.add_argument("file", metavar="FILE", type=Path, help="a .json file from `axkit certify`")
    parser.add_argument("--json", action="store_true", help="print JSON for machines")
    options = parser.parse_args(arguments)
    try:
        file = read(options.file)
        results = judge_all(file)
    except (Malformed, OSError, RecursionError) as error:
        parser.exit(2, f"axcheck: {options.file}: {getattr(error, 'strerror', None) or error}\n")
    context = {key: file[key] for key in ("scope", "domain", "margin")}
    context |= {"covers": _freedom(file), "not_checked": _not_checked(file), "caveat": file.get("caveat", "")}
    text = json.dumps(context | {"claims": results}, indent=2) if options.json else _report(file, results)
    encoding = sys.stdout.encoding or "ascii"
    with suppress(BrokenPipeError):  # as in `axcheck FILE | head`
        print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)
    sys.exit(int(any(result["rejected"] for result in results)))
