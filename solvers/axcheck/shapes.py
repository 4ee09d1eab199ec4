"""What a certificate must look like, and how large it may be."""

from math import isfinite
from typing import Any

MAX_BYTES = 100_000_000
MAX_CELLS = 10_000_000  # variables times classes in one claim, and edges walked for it
MAX_PROOF_CELLS = 200_000_000  # the same, summed over the steps of one proof
MAX_HOPS = 100

# A shape is a type, [the shape of each item], (the shapes of a list's items), {str: the shape of each
# value}, or {key: shape}. `float` is any finite float64.
STEP = {"multipliers": [[float]], "branch": [str]}
CLAIM = {"target": str, "class": str, "fixed": [[str]], "minimal": bool, "lower_bound": int, "proof": [STEP]}
COMMON: dict[str, Any] = {
    "model": {"fingerprint": str, "student_of": str},
    "graph": {"name": str, "fingerprint": str},
    "domain": {"name": str},
    "margin": float,
    "classes": [str],
    "claims": [CLAIM],
}
BY_SCOPE: dict[str, dict[str, Any]] = {
    "head": {"bias": [float], "gates": {str: {str: [float]}}},
    "input": {
        "normalize": bool,
        "hop_weights": [float],
        "hop_biases": [[float]],
        "weights": {str: [float]},
        "nodes": {str: {"senders": [(str, float)], "features": {str: float}}},
    },
}
SINCE_VERSION_2: dict[str, dict[str, Any]] = {
    "head": {"caveat": str, "digest": str},
    "input": {"caveat": str, "digest": str, "n_features": int, "degrees": {str: float}},
}
DOMAINS: dict[str, tuple[str, ...]] = {  # their numbers; bounds are checked where they are used
    **dict.fromkeys(("present", "boolean", "rows"), ()),
    "present+k": ("additions",),
    "box": ("lower", "upper"),
    "around": ("radius",),
}
ZEROS_STAY = ("present", "rows")  # in these domains, a feature that no listed node has needs no weights
_WORDS = {float: "a finite float64", int: "a whole number", str: "text", bool: "true or false"}


class Malformed(ValueError):
    """The file is no certificate, or is past a limit."""


def require(condition: object, cause: str) -> None:
    if not condition:
        raise Malformed(cause)


def conform(value: Any, shape: Any, place: str) -> None:
    """Raise Malformed, naming the place, unless the value has the shape."""
    if isinstance(shape, type):
        exact_int = shape is float and type(value) is int and abs(value) <= 2**53
        finite = not isinstance(value, float) or isfinite(value)
        if not (exact_int or (type(value) is shape and finite)):
            raise Malformed(f"{place} must be {_WORDS[shape]}")
    elif isinstance(shape, dict):
        require(isinstance(value, dict), f"{place} must be an object")
        for key in value if str in shape else shape:
            if key not in value:
                raise Malformed(f"{place} lacks {key!r}")
            conform(value[key], shape.get(str) or shape[key], f"{place}[{key!r}]")
    else:
        require(isinstance(value, list), f"{place} must be a list")
        shapes = shape * len(value) if isinstance(shape, list) else shape
        require(len(value) == len(shapes), f"{place} must have {len(shapes)} items")
        for index, item in enumerate(value):
            conform(item, shapes[index], f"{place}[{index}]")


def validate(file: Any) -> None:
    """Raise Malformed unless this is a certificate of a known version."""
    require(isinstance(file, dict) and file.get("format") == "axkit certificate", "not an axkit certificate")
    conform(file, {"version": int, "scope": str}, "the file")
    version, scope = file["version"], file["scope"]
    require(version in (1, 2), f"format version {version} is unknown; upgrade axkit")
    require(scope in BY_SCOPE, f"unknown scope {scope!r}")
    conform(file, COMMON | BY_SCOPE[scope] | (SINCE_VERSION_2[scope] if version > 1 else {}), "the file")
    classes, domain = file["classes"], file["domain"]
    require(version > 1 or file.keys().isdisjoint(SINCE_VERSION_2["input"]), "version 1 with parts of 2")
    require(domain["name"] in DOMAINS, f"unknown domain {domain['name']!r}")
    for key in DOMAINS[domain["name"]]:
        require(key in domain, f"the domain's {key} is missing")
    for key in domain:
        require(key in ("name", *DOMAINS[domain["name"]]), f"the {domain['name']} domain has no {key!r}")
    if "additions" in domain:
        conform(domain["additions"], int, "additions")
        require(domain["additions"] > 0, "additions must be positive")
    require(len(set(classes)) == len(classes) > 1, "there must be two or more distinct classes")
    require(file["margin"] >= 0, "the margin is negative")
    require(file["claims"], "there is no claim")
    require(all(claim["lower_bound"] >= 0 for claim in file["claims"]), "a lower bound is negative")
    if scope == "head":
        vectors = [file["bias"], *(terms for gates in file["gates"].values() for terms in gates.values())]
    else:
        vectors = [*file["hop_biases"], *file["weights"].values()]
        powers = len(file["hop_weights"])
        require(len(file["hop_biases"]) == powers > 0, "each hop needs one weight and one row of biases")
        require(powers <= MAX_HOPS + 1, f"more than {MAX_HOPS} hops")
    require(all(len(row) == len(classes) for row in vectors), "weights and biases need a number per class")
