"""The classes that labels name, however they are spelt."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from unicodedata import category, normalize

from axkit.errors import InputError

_WHOLE = re.compile(r"\+?(-?(?:0|[1-9][0-9]*))(?:[.,]0{1,2}|\.0*)?")  # 1,000 is not 1, nor is 007 7
_NUMBER = re.compile(r"[+-]?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)(e[+-][0-9]{1,3})?")
_TRUTHS = {"false": "0", "true": "1"}


def class_of_labels(labels: Iterable[str]) -> dict[str, str]:
    """The name of each label's class, or "" for no label.

    Spellings that surely mean one class, such as 1 and 1.0, get one name. Those that may, such as ok and OK,
    are refused.
    """
    names = {label: normalize("NFC", label).strip() for label in dict.fromkeys(labels)}
    distinct = set(names.values()) - {""}
    if {name.lower() for name in distinct} <= set(_TRUTHS):  # spreadsheets write TRUE
        return {label: name.capitalize() for label, name in names.items()}
    wholes = {name: found for name in distinct if (found := _WHOLE.fullmatch(name))}
    if len({name.replace(found[1], "", 1) for name, found in wholes.items()}) > 1:  # written in several ways
        names = {label: wholes[name][1] if name in wholes else name for label, name in names.items()}
    seen: dict[str | Decimal, str] = {}
    for name in filter(None, dict.fromkeys(names.values())):
        if (other := seen.setdefault(_likeness(name), name)) != name:
            raise InputError(
                f"labels {other!r} and {name!r} look like one class; spell them alike, or rename one"
            )
    return names


def matching_classes(names: Sequence[str], known: Sequence[str]) -> list[int]:
    """The index of each class among the `known` ones, or -1. Classes match by name, and 1.0 matches 1.

    Classes that are only numbered from 0 match as many whole numbers in order, since PyG numbers the labels
    -1 and 1, or 1 to 6, in that way.
    """
    plain, others = ([_whole(name) or name for name in group] for group in (names, known))
    is_numbered = plain == [str(number) for number in range(len(known))]
    if is_numbered and all(map(_whole, known)):
        return sorted(range(len(known)), key=lambda index: int(others[index]))
    index = {name: at for group in (others, known) for at, name in enumerate(group)}
    return [index.get(name, index.get(short, -1)) for name, short in zip(names, plain, strict=True)]


def _whole(name: str) -> str | None:
    return found[1] if (found := _WHOLE.fullmatch(name)) else None


def plain_word(text: str) -> str:
    """A word without its case, spacing, invisible marks and full stop."""
    spaced = " ".join(normalize("NFKC", text).casefold().split())
    return "".join(letter for letter in spaced if category(letter) not in ("Cc", "Cf")).removesuffix(".")


def _likeness(name: str) -> str | Decimal:
    """What the spellings of one class have in common."""
    plain = plain_word(name).replace("\N{MINUS SIGN}", "-")
    plain = _TRUTHS.get(plain, plain)
    return Decimal(plain) if _NUMBER.fullmatch(plain) else re.sub(r"(?<=[^\W\d])[ _-](?=[^\W\d])", " ", plain)
