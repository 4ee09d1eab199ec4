"""What the files and columns of a user's own tables are: the content of an axkit.toml."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any, Self

from axkit.data.entries import REPEATS, check_direction
from axkit.errors import InputError, guess, placed, some
from axkit.files import PathLike, read_text

FILE_NAME = "axkit.toml"
#: The keys of each section. Each sets the field of its name, and ``file`` the field ``SECTION_file``.
SECTIONS = {
    "nodes": ("file", "id", "label", "split", "ignore", "categories", "dates"),
    "edges": ("file", "source", "target", "weight", "directed", "repeats", "unknown"),
}


@dataclass(frozen=True, kw_only=True)
class Description:
    """A column that is None goes by its usual name, if the table has that; "" means that there is none.

    On a loaded graph, each is the name in the table's header or "", and `directed` and `repeats` are settled.
    """

    nodes_file: str | None = None
    id: str | None = None
    label: str | None = None
    split: str | None = None
    ignore: Sequence[str] = ()  # all other columns are features
    categories: Sequence[str] = ()  # although they may look like numbers or dates
    dates: Mapping[str, str] = field(default_factory=dict)  # strptime's format, by column
    edges_file: str | None = None
    source: str | None = None
    target: str | None = None
    weight: str | None = None
    directed: bool | None = None
    direction: str | None = None  # found, never given: the column that says so of each edge, if they are
    repeats: str | None = None  # one of REPEATS
    unknown: str = "refuse"  # or "skip": what to do with an edge whose end is not among the nodes

    def __post_init__(self) -> None:
        def expect(name: str, fits: bool, expected: str) -> None:
            if not fits:
                raise InputError(f"{name} must be {expected}, got {getattr(self, name)!r:.60}")

        for name in ("nodes_file", "edges_file", "id", "label", "split", "source", "target", "weight"):
            expect(name, isinstance(getattr(self, name), str | None), "a name in quotes")
        for name in ("ignore", "categories"):
            names = getattr(self, name)
            fits = isinstance(names, list | tuple) and all(isinstance(column, str) for column in names)
            expect(name, fits, 'a list of names, such as ["remarks"]')
        fits = isinstance(self.dates, Mapping) and all(
            isinstance(x, str) for pair in self.dates.items() for x in pair
        )
        expect("dates", fits, 'a format for each column, such as {opened = "%d/%m/%Y"}')
        expect("repeats", self.repeats in (None, *REPEATS), f"one of {some(REPEATS, 5)}")
        expect("unknown", self.unknown in ("refuse", "skip"), "'refuse' or 'skip'")
        check_direction(self.directed)

    def layout(self) -> "Description":
        """Only what it takes to read the tables in a known encoding, with the usual names filled in."""
        return Description(
            nodes_file=PurePath(self.nodes_file or "nodes.csv").name,
            id=self.id or "id",
            dates=dict(self.dates),
            edges_file=PurePath(self.edges_file or "edges.csv").name,
            source=self.source or "source",
            target=self.target or "target",
            weight=self.weight or "",
            direction=self.direction,
            repeats=self.repeats,
            unknown=self.unknown,
        )

    @classmethod
    def read(cls, path: PathLike) -> Self:
        """The description in a TOML file."""
        text, fields = read_text(path), dict[str, Any]()
        with placed(path):
            try:
                document = tomllib.loads(text)
            except tomllib.TOMLDecodeError as error:
                raise InputError(f"not valid TOML: {error}") from error
            if strays := [name for name in document if name not in SECTIONS]:
                raise InputError(f"expected only the sections [nodes] and [edges], got {some(strays)}")
            for section, keys in SECTIONS.items():
                if not isinstance(given := document.get(section), dict) or not given.get("file"):
                    raise InputError(
                        f'expected a section [{section}] with a line such as file = "{section}.csv"'
                    )
                for key, value in given.items():
                    if key not in keys:
                        hint = guess(key, keys) or f"; it has {some(keys, len(keys))}"
                        raise InputError(f"[{section}] has no key {key!r}{hint}")
                    fields[f"{section}_file" if key == "file" else key] = value
            return cls(**fields)
