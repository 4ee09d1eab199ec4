"""How the columns of a user's table become features, and how features read in the user's own terms."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, NamedTuple, Protocol, Self

import numpy as np
from scipy import sparse

from axkit.arrays import LARGEST, Floats, Ints
from axkit.errors import InputError, some, warn
from axkit.text import counted, quoted

NUMBER, CATEGORY, DATE = KINDS = ("number", "category", "date")
EPOCH = datetime(1970, 1, 1)  # a date is the days since then
MOST_CATEGORIES = 200
_FALSE, _TRUE = ("false", "no", "f", "0", "0.0"), ("true", "yes", "t", "1", "1.0")
_TRUTH = dict.fromkeys((*_FALSE, "n"), _FALSE) | dict.fromkeys((*_TRUE, "y"), _TRUE)


class Categories(NamedTuple):
    """A column of text: its different values, with "" for missing, and each row's among them."""

    names: list[str]
    codes: Ints


class Source(Protocol):
    """A table that an encoding can read."""

    def numbers(self, name: str, kind: str) -> Floats:
        """A column of numbers or of dates; NaN where missing."""

    def categories(self, name: str) -> Categories:
        """A column as text."""


@dataclass(frozen=True)
class Column:
    """One column of a table, as the training rows showed it.

    A number or a date is one feature in its own units, which holds `fill` where the value is missing. A
    category is a 0/1 feature for each of `categories`; any other value sets none of them. If `missing`, one
    more 0/1 feature comes last and says that the value is missing.
    """

    name: str
    kind: str
    missing: bool = False  # whether a training row lacked it
    low: float = 0.0
    high: float = 0.0
    fill: float = 0.0  # the median, which is a value that occurred
    whole: bool = False  # whether only whole numbers, or whole days, occurred
    categories: tuple[str, ...] = ()
    others: bool = False  # whether training rows had categories too rare to be listed

    def __post_init__(self) -> None:
        texts = all(isinstance(text, str) and text for text in (self.name, *self.categories))
        ordered = -LARGEST <= self.low <= self.fill <= self.high <= LARGEST
        if not (
            texts and ordered and self.kind in KINDS and bool(self.categories) == (self.kind == CATEGORY)
        ):
            raise InputError(f"the encoding of column {self.name!r} is damaged")

    @classmethod
    def learn(cls, source: Source, name: str, kind: str, rows: Ints) -> Self | None:
        """The column as these rows have it; None if they hold nothing in it."""
        if kind == CATEGORY:
            names, codes = source.categories(name)
            counts = +Counter(dict(zip(names, np.bincount(codes[rows]).tolist(), strict=False)))
            missing = bool(counts.pop("", 0))
            common = sorted(sorted(counts, key=lambda text: (-counts[text], text))[:MOST_CATEGORIES])
            others = len(common) < len(counts)
            return cls(name, kind, missing, categories=tuple(common), others=others) if common else None
        values = source.numbers(name, kind)[rows]
        if not len(known := values[~np.isnan(values)]):
            return None
        low, fill, high = np.quantile(known, [0, 0.5, 1], method="lower").tolist()
        return cls(name, kind, len(known) < len(values), low, high, fill, bool(np.all(known % 1 == 0)))

    @property
    def feature_names(self) -> tuple[str, ...]:
        own = [f"{self.name}={category}" for category in self.categories] or [self.name]
        return (*own, *[f"{self.name} is missing"] * self.missing)

    @property
    def spellings(self) -> dict[str, str]:
        """For a Boolean column, the category of each other way in which programs save its values."""
        words = [_TRUTH.get(name.lower(), ()) for name in self.categories]
        return {
            spelling: name
            for name, own in zip(self.categories, words, strict=True)
            if all(words) and words.count(own) == 1
            for word in own
            for spelling in (word, word.title(), word.upper())
            if spelling != name
        }

    def encode(self, source: Source) -> tuple[sparse.csr_array, str]:
        """Rows x this column's features, and what to say of the values that training did not meet."""
        if self.kind != CATEGORY:
            values = source.numbers(self.name, self.kind)
            gaps = np.isnan(values)
            features = np.column_stack([np.where(gaps, self.fill, values), *[gaps] * self.missing])
            count = 0 if self.missing else int(gaps.sum())
            cause = f"is missing in {counted(count, 'row')}, as never in training; they count as the median"
            return sparse.csr_array(features), f"{cause}, {self.literal(self.fill)}" * bool(count)
        (names, codes), spellings = source.categories(self.name), self.spellings
        names = [spellings.get(name, name) for name in names]
        place = {name: at for at, name in enumerate((*self.categories, *[""] * self.missing))}
        places = np.array([place.get(name, -1) for name in names])[codes]
        rows = np.flatnonzero(places >= 0)
        features = sparse.csr_array((np.ones(len(rows)), (rows, places[rows])), (len(codes), len(place)))
        unseen = [name for name in names if name and name not in place and not self.others]
        causes = [f"has values that training did not meet ({some(unseen)})"] * bool(unseen)
        if not self.missing and "" in names:
            count = int(np.sum(codes == names.index("")))
            causes.append(f"is missing in {counted(count, 'row')}, as never in training")
        return features, f"{', and '.join(causes)}; they count as none of its categories" * bool(causes)

    def value(self, features: Sequence[float] | Floats) -> float | str | None:
        """What one row's features of this column stand for: None for missing, "" for an unlisted category."""
        if self.missing and features[-1]:
            return None
        if self.kind == CATEGORY:
            return next((name for name, on in zip(self.categories, features, strict=False) if on), "")
        return float(features[0])

    def literal(self, value: float | str) -> str:
        """A value as its user would write it: ``31``, ``"CY"``, ``2021-03-04``."""
        if isinstance(value, str):
            return quoted(value)
        if self.kind == DATE and -719_162 <= value < 2_932_896:  # the years 1 to 9999
            moment = EPOCH + timedelta(seconds=round(value * 86_400))
            return moment.isoformat(" ").removesuffix(" 00:00:00")
        return repr(float(value)).removesuffix(".0")

    @property
    def title(self) -> str:
        """Its name, in quotes unless it is one word."""
        return self.name if self.name.isidentifier() else quoted(self.name)

    def says(self, value: float | str | None, *, quote: bool = False) -> str:
        """``age = 31``, ``country = "CY"`` or ``age is missing``; with `quote`, the name is in quotes too."""
        name = quoted(self.name) if quote else self.title
        if value is None or value == "":
            return f"{name} is {'missing' if value is None else 'none of the known categories'}"
        return f"{name} = {self.literal(value)}"


@dataclass(frozen=True)
class Encoding:
    """The columns that a table's features come from, in order. Each has a run of features of its own."""

    columns: tuple[Column, ...]

    @classmethod
    def learn(cls, source: Source, kinds: Mapping[str, str], rows: Ints) -> Self:
        """From these rows alone. Of the columns that `kinds` names, those empty there are left out."""
        return cls(tuple(filter(None, (Column.learn(source, *column, rows) for column in kinds.items()))))

    @cached_property
    def feature_names(self) -> tuple[str, ...]:
        return tuple(name for column in self.columns for name in column.feature_names)

    @cached_property
    def starts(self) -> Ints:
        """Column c has the features from ``starts[c]`` up to ``starts[c + 1]``."""
        return np.cumsum([0, *(len(column.feature_names) for column in self.columns)])

    @cached_property
    def column_of(self) -> Ints:
        """Each feature's column."""
        return np.repeat(np.arange(len(self.columns)), np.diff(self.starts))

    def encode(self, source: Source, told_as: str | None = None) -> sparse.csr_array:
        """Rows x features. Given a name for the table, it warns of what training did not meet."""
        blocks, remarks = zip(*(column.encode(source) for column in self.columns), strict=True)
        for column, remark in zip(self.columns, remarks, strict=True):
            if remark and told_as is not None:
                warn(f"column {column.name!r} {remark}", told_as)
        return sparse.hstack(blocks, format="csr")

    def values(self, features: Floats) -> list[float | str | None]:
        """What one dense row of features stands for, column by column."""
        runs = np.split(np.asarray(features), self.starts[1:-1])
        return [column.value(run) for column, run in zip(self.columns, runs, strict=True)]

    def as_json(self) -> list[dict[str, Any]]:
        """An object for each column, without the fields that are false, zero or empty."""
        return [{key: value for key, value in asdict(column).items() if value} for column in self.columns]

    @classmethod
    def from_json(cls, stored: Any) -> Self:
        """The inverse of `as_json`."""
        try:
            columns = [Column(**own | {"categories": tuple(own.get("categories", ()))}) for own in stored]
        except (AttributeError, TypeError) as error:
            raise InputError(f"the encoding is damaged ({error})") from error
        if not columns:
            raise InputError("the encoding has no columns")
        return cls(tuple(columns))
