"""The names that the README of a TU data set gives to its labels."""

import re
from pathlib import Path

from axkit.data.limits import checked_file
from axkit.files import naming

_HEADING = re.compile(r"(node|edge|class|graph) labels\b.*:\s*$", re.IGNORECASE)
_ENTRY = re.compile(r"(-?[0-9]{1,9})\s+([A-Za-z][\w+-]*( [\w+-]+){0,2})")


def legends_of(folder: Path, prefix: str) -> dict[str, dict[int, str]]:
    """The name of each code, under "node", "edge" and "class". The files' names start with `prefix`."""
    return _legends(folder / f"{prefix}label_readme.txt") or _legends(folder / "README.txt")


def _legends(readme: Path) -> dict[str, dict[int, str]]:
    """The names that a README lists under headings such as "Node labels:", as lines such as "0 C"."""
    if not readme.exists():
        return {}
    with naming(readme):  # prose in any encoding must not keep the numbers from being read
        text = checked_file(readme).read_text("utf-8-sig", errors="replace")
    legends: dict[str, dict[int, str]] = {}
    legend = None
    for line in filter(None, map(str.strip, text.splitlines())):
        if heading := _HEADING.match(line):
            legend = legends[heading[1].lower().replace("graph", "class")] = {}
        elif legend is not None and (entry := _ENTRY.fullmatch(line)):
            legend[int(entry[1])] = entry[2]
        elif line != "Component 0:":
            legend = None
    return {what: names for what, names in legends.items() if len(set(names.values())) == len(names)}
