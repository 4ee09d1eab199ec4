"""Checking a provider's options before any work is done."""

import math
from collections.abc import Callable, Mapping
from inspect import Parameter, signature
from numbers import Integral, Real
from typing import Any

from axkit.errors import InputError, some
from axkit.models.layered import MAX_HOPS

_Rule = tuple[type, Callable[[Any], bool], str]


def _whole(least: int, most: int) -> _Rule:
    return Integral, lambda value: least <= value <= most, f"a whole number from {least} to {most:,}"


_FROM_ZERO: _Rule = Real, lambda value: 0 <= value <= 1e30, "a number from 0 to 1e30"
_BY_NAME: dict[str, _Rule] = {
    "seed": _whole(0, 2**63 - 1),
    "epochs": _whole(1, 10**9),
    "patience": _whole(1, 10**9),
    "steps": _whole(0, 10**9),
    "hidden": _whole(1, 4096),
    "heads": _whole(1, 64),
    "hops": _whole(0, MAX_HOPS),
    "dropout": (Real, lambda value: 0 <= value < 1, "a number from 0 to below 1"),
    "learning_rate": (Real, lambda value: 0 < value <= 1e30, "a number above 0, at most 1e30"),
    "decay": _FROM_ZERO,
    "last_decay": _FROM_ZERO,
}
_BY_DEFAULT: dict[type, _Rule] = {
    bool: (bool, lambda value: True, "true or false"),
    int: (Integral, lambda value: True, "a whole number"),
    float: (Real, math.isfinite, "a number"),
    str: (str, lambda value: True, "a name"),
}


def defaults_of(*functions: Callable[..., Any]) -> dict[str, Any]:
    """The keyword-only arguments that have defaults."""
    return {
        name: parameter.default
        for function in functions
        for name, parameter in signature(function).parameters.items()
        if parameter.kind is Parameter.KEYWORD_ONLY and parameter.default is not Parameter.empty
    }


def check_options(owner: str, options: Mapping[str, Any], defaults: Mapping[str, Any]) -> None:
    """Refuse an option that is unknown, of another type than its default, or out of range."""
    if unknown := [name for name in options if name not in defaults]:
        raise InputError(f"{owner} has no option {some(unknown)}; it has {', '.join(sorted(defaults))}")
    for name, value in options.items():
        rule = _BY_NAME.get(name) or _BY_DEFAULT.get(type(defaults[name]))
        if rule is None or value is defaults[name]:
            continue
        kind, allows, expected = rule
        if not isinstance(value, kind) or isinstance(value, bool) != (kind is bool) or not allows(value):
            raise InputError(f"{name} must be {expected}, got {value!r}")
