"""How well a model does on each class, and whether it has learnt anything at all."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np

from axkit.arrays import Floats, Ints
from axkit.data.labels import matching_classes
from axkit.models.base import Model

AnyModel = TypeVar("AnyModel", bound=Model)

_RARE, _RARE_BESIDE_MAJORITY = 10, 4  # how many times larger the largest class must be
_DEVIATIONS = 2.5  # a guess beats the majority class by this much in under 1% of trials


def balancing_weights(labels: Ints) -> Floats:
    """A weight for each label, with a mean of 1, under which all classes weigh the same."""
    counts = np.bincount(labels)
    return len(labels) / (np.count_nonzero(counts) * counts[labels])


def has_rare_class(labels: Ints) -> bool:
    """Whether some class is so small that plain accuracy would be content to miss it."""
    counts = np.unique(labels, return_counts=True)[1]
    ratio = _RARE_BESIDE_MAJORITY if 2 * counts.max() > len(labels) else _RARE
    return bool(counts.max() > ratio * counts.min())


def target_weights(labels: Ints, train: Ints, *others: Ints) -> Floats:
    """What each target weighs in a loss or score: 1, unless a training class is rare.

    Then all classes weigh the same, among the training targets and within each other part.
    """
    weights = np.ones(len(labels))
    if has_rare_class(labels[train]):
        for part in (train, *others):
            weights[part] = balancing_weights(labels[part])
    return weights


def by_class(truth: Ints, predicted: Ints, names: Sequence[str]) -> list[dict[str, Any]]:
    """The size, recall and precision of each class that occurs or is predicted; None where undefined."""
    sizes, flagged, right = (
        np.bincount(classes[classes >= 0], minlength=len(names)).tolist()
        for classes in (truth, predicted, truth[truth == predicted])
    )
    return [
        {
            "class": name,
            "size": size,
            "recall": hits / size if size else None,
            "precision": hits / count if count else None,
        }
        for name, size, count, hits in zip(names, sizes, flagged, right, strict=True)
        if size or count
    ]


def as_labels(model: Model, data: Any, classes: Ints) -> Ints | None:
    """A model's classes as the data number them, or -1; None if the two have no class name in common."""
    labels = np.array(matching_classes(model.class_names, data.class_names))
    return labels[classes] if data.labels is not None and labels.max() >= 0 else None


def shortfall(truth: Ints, predicted: Ints, measure: str, among: str) -> str:
    """Nothing if predictions clearly beat the majority class, and else a sentence that says they do not.

    They are compared by the mean recall of the classes, since a model that finds a rare class may be right
    less often than one that ignores it. The lead must be beyond chance, or else half of all that is possible,
    which a handful of targets can show.
    """
    classes, sizes = np.unique(truth, return_counts=True)
    score, majority = np.average(predicted == truth, weights=balancing_weights(truth)), 1 / len(classes)
    shares = np.array([np.mean(predicted == label) for label in classes])
    chance = _DEVIATIONS * np.sqrt(np.sum(shares * (1 - shares) / sizes)) / len(classes)
    if score - majority > min(chance, (1 - majority) / 2) + 1e-9:
        return ""
    return (
        f"This model is no better than always naming the majority class: its balanced {measure} on "
        f"{len(truth):,} {among} is {score:.1%} against {majority:.1%}"
        f"{', a lead within chance' * bool(score - majority > 5e-4)}."
    )


def judged(model: AnyModel, data: Any) -> AnyModel:
    """The model, with a caveat if on these data it is no better than the majority class.

    It is judged on the labels outside the training part, or on all where those are of one class. Without
    labels it keeps its caveat, and gains one only if it gives every target the same class.
    """
    classes, targets = model.predict(data), f"{data.noun}s"
    if (predicted := as_labels(model, data, classes)) is not None:
        labelled = np.flatnonzero(data.labels >= 0)
        for among, part in (("held-out", np.setdiff1d(labelled, data.split.train)), ("labelled", labelled)):
            if len(np.unique(data.labels[part])) > 1:
                caveat = shortfall(data.labels[part], predicted[part], "accuracy", f"{among} {targets}")
                return with_caveat(model, caveat)
    if len(classes) > 1 and np.all(classes == classes[0]):
        cause = f"it gives all {len(classes):,} {targets} the same class"
        return with_caveat(model, f"This model is no better than always naming the majority class: {cause}.")
    return model


def with_caveat(model: AnyModel, caveat: str) -> AnyModel:
    """The model with this caveat in place of its own; "" for none."""
    if caveat == model.notes.get("caveat", ""):
        return model
    notes = {name: note for name, note in model.notes.items() if name != "caveat"}
    return model.replace(notes=notes | {"caveat": caveat} if caveat else notes)
