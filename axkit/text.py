"""Names and counts as people read them."""

import json
import re
from collections.abc import Sequence
from os.path import commonprefix

_PLAIN = re.compile(r"[\w.:/+-]+( [\w.:/+&-]+)*")


def quoted(name: str) -> str:
    """A name in double quotes, on one line, with nothing that a terminal would act on."""
    text = json.dumps(name, ensure_ascii=False)
    return "".join(letter if letter.isprintable() else json.dumps(letter)[1:-1] for letter in text)


def plain(name: str) -> str:
    """A name as it is, or quoted if it could be misread."""
    return name if _PLAIN.fullmatch(name) else quoted(name)


def brief(names: Sequence[str]) -> list[str]:
    """Names without the path that all start with, such as ``Artificial_Intelligence/Machine_Learning/``."""
    shared = commonprefix(names).rfind("/") + 1  # noqa: RUF071 - cut back to a slash
    return [name[shared:] or name for name in names]


def counted(count: int, noun: str) -> str:
    """``1 node``, ``2,708 nodes``."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def first_few(parts: list[str], most: int) -> str:
    """``a, b, 21 more``."""
    return ", ".join(parts if len(parts) <= most + 1 else [*parts[:most], f"{len(parts) - most:,} more"])
