"""A teacher that cannot be asked again: the labels, or somebody's predictions."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np

from axkit.arrays import Floats, Ints
from axkit.data.converters.from_pyg import as_array
from axkit.data.dataset import Dataset, numbered
from axkit.data.labels import class_of_labels, matching_classes
from axkit.data.tables.cells import Table, as_text
from axkit.errors import InputError
from axkit.models.base import Model, options_for
from axkit.models.teachers import as_logits, rows_of, scores_in, teacher_table
from axsolve.network.propagation import Propagation

LABELS = "the labels"
_CLASS_COLUMNS = ("prediction", "predicted", "class")  # the first of these counts
_MOST_CLASSES = 1_000


class Answers(Model):
    """A class for each target of one data set, or -1 where there is none, and perhaps logits."""

    kind, scope, hops = "answers", "none", 2  # how far rules look, for want of a model that says

    def __init__(
        self, data: Dataset, source: str, classes: Ints, names: Sequence[str], logits: Floats | None = None
    ) -> None:
        if not 2 <= len(names) <= _MOST_CLASSES:
            raise InputError(f"expected from 2 to {_MOST_CLASSES:,} classes in {source}, got {len(names):,}")
        options: dict[str, Any] = options_for(data) | {
            "class_names": names,
            "propagation": Propagation(normalize=False),
        }
        super().__init__(data.n_features, len(names), **options)
        self.noun = data.noun  # type: ignore[misc]
        self.source, self._classes = source, classes
        self._logits = (classes[:, None] == np.arange(len(names))) * 1.0 if logits is None else logits

    def classify(self, bound: Any) -> tuple[Floats, Ints]:
        return self._logits, self._classes

    def arrays(self) -> dict[str, Any]:
        return {"logits": self._logits}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any], **options: Any) -> Self:
        raise NotImplementedError


def as_teacher(given: Any, data: Any) -> Model:
    """A model as it is; "labels", or a file, table or array of classes or scores, as `Answers`."""
    if isinstance(given, Model):
        return given
    if not isinstance(data, Dataset):
        raise InputError(f"expected data as axkit.load_graph returns them, got {type(data).__name__}")
    if isinstance(given, str) and given == "labels":
        if data.labels is None:
            raise InputError(f"no {data.noun} has a label to fit rules to", data.name)
        return Answers(data, LABELS, data.labels, data.class_names)
    if isinstance(given, str | os.PathLike):
        if Path(given).suffix == ".npz":
            raise InputError("expected a table of predictions; axkit.load_model reads a model file", given)
        return _from_table(teacher_table(given, data), data, f"the predictions in {Path(given).name}")
    if hasattr(given, "to_frame"):  # a Series, whose index holds the ids
        given = given.to_frame(given.name or "prediction")
    if hasattr(given, "columns"):
        return _from_table(teacher_table(given, data), data, "a table of predictions")
    if hasattr(given, "detach") or isinstance(given, np.ndarray | list | tuple):
        return _from_array(as_array(given) if hasattr(given, "detach") else given, data)
    hint = "axkit.from_pyg freezes a module" if hasattr(given, "state_dict") else "give its predictions"
    raise InputError(f'expected an axkit model, predictions or "labels", got {type(given).__name__}; {hint}')


def _from_array(given: Any, data: Dataset) -> Answers:
    source = "an array of predictions"
    try:
        values = np.asarray(given)
    except ValueError:
        raise InputError("the rows of the predictions differ in length") from None
    if values.shape[:1] != (data.n_targets,):
        raise InputError(
            f"expected a prediction for each of {data.n_targets:,} {data.noun}s, got shape {values.shape}"
        )
    values = values.ravel() if values.size == len(values) else values
    if values.ndim > 1 or (values.dtype.kind == "f" and _has_fractions(values)):
        return _scored(data, source, values, data.class_names)
    count = len(data.class_names)
    if values.dtype.kind not in "biuf" or not np.all((values >= -1) & (values < (count or _MOST_CLASSES))):
        return _named(data, source, list(map(as_text, values.tolist())))
    if np.array_equal(classes := values.astype(int), data.labels):  # type: ignore[arg-type]
        source = LABELS
    return Answers(data, source, classes, data.class_names or numbered(max(classes.max() + 1, 2)))


def _from_table(table: Table, data: Dataset, source: str) -> Answers:
    """A column of classes if there is one, and else the scores."""
    others = {name.lower(): at for at, name in enumerate(table.header) if at not in table.columns.values()}
    named = [others[name] for name in _CLASS_COLUMNS if name in others]
    named = [*others.values()] if len(others) == 1 else named
    if not named or table.header[named[0]].lower() in map(str.lower, data.class_names):
        return _scored(data, source, *scores_in(table, data))
    if _has_fractions(numbers := table.parsed(named[0])):
        if data.class_names not in ((), ("0", "1"), ("False", "True")):
            raise table.error(f"column {table.header[named[0]]!r} holds scores; name it after their class")
        if len(rows := rows_of(table, data)) < data.n_targets:
            raise table.error(f"scores are needed for all {data.n_targets:,} {data.noun}s, got {len(rows):,}")
        return _scored(data, source, numbers[np.argsort(rows)], data.class_names)
    texts = np.full(data.n_targets, "", object)
    texts[rows_of(table, data)] = table.texts(named[0])
    return _named(data, source, texts)


def _has_fractions(numbers: Floats) -> bool:
    return bool(np.any(numbers > np.floor(numbers)))


def _scored(data: Dataset, source: str, scores: Any, names: Sequence[str]) -> Answers:
    logits, classes = as_logits(scores, data)
    count = logits.shape[1]
    return Answers(data, source, classes, names if len(names) == count else numbered(count), logits)


def _named(data: Dataset, source: str, texts: Any) -> Answers:
    """Classes by name, spelt as the labels spell them. An empty text is no answer."""
    spelling = class_of_labels(texts)
    own = sorted(set(spelling.values()) - {""})
    places = matching_classes(own, data.class_names)
    names = list(data.class_names) if max(places, default=0) >= 0 else []
    names += [name for name, place in zip(own, places, strict=True) if place < 0]
    index = {
        name: place if place >= 0 else names.index(name) for name, place in zip(own, places, strict=True)
    }
    return Answers(data, source, np.array([index.get(spelling[text], -1) for text in texts]), names)
