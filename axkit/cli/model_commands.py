"""``axkit predict``, and the accuracy figures that other commands print too."""

from typing import TYPE_CHECKING, Any

from axkit.cli.common import AsJson, DataPath, ModelPath, Output, load_both, show
from axkit.errors import some
from axkit.text import counted, plain

if TYPE_CHECKING:
    from axkit.arrays import Ints
    from axkit.models.base import Model

_MOST_ROWS = 20  # of a table of classes


def predict(model: ModelPath, data: DataPath, output: Output, as_json: AsJson = False) -> None:
    """Write each prediction to a CSV file of id,class,confidence."""
    from axkit.data.tables.csv_files import write_table
    from axkit.neural.scar.wording import guard_report

    fitted, graph = load_both(model, data)
    classes = fitted.predict(graph)
    confidence = fitted.probabilities(graph)[graph.targets(), classes]
    rows = zip(
        graph.ids, (fitted.class_names[c] for c in classes), (f"{p:.6f}" for p in confidence), strict=True
    )
    write_table(output, ["id", "class", "confidence"], rows)
    text, figures = performance_report(fitted, graph, classes)
    if fitted.calibration:
        line, facts = guard_report(fitted, graph)
        text, figures = [*text, line], figures | facts
    show("\n".join([*text, f"Wrote {counted(len(classes), 'prediction')} to {output}"]), figures, as_json)


def performance_report(model: "Model", graph: Any, classes: "Ints") -> tuple[list[str], dict[str, Any]]:
    """The accuracies, and then each class and the caveat."""
    (line, figures), (table, facts) = accuracies(model, graph, classes), class_report(model, graph, classes)
    return line + table, figures | facts


def class_report(model: "Model", graph: Any, classes: "Ints") -> tuple[list[str], dict[str, Any]]:
    """Recall and precision by class on the last labelled part of the split, and the model's caveat."""
    from axkit.models.performance import as_labels, by_class

    lines, figures = [], {}
    if (predicted := as_labels(model, graph, classes)) is not None:
        for name, part in reversed(graph.split._asdict().items()):
            if len(part := part[graph.labels[part] >= 0]):
                rows = by_class(graph.labels[part], predicted[part], graph.class_names)
                lines, figures = class_table(rows, f"class, in {name}"), {f"{name}_classes": rows}
                break
    return lines + [model.caveat] * bool(model.caveat), figures | {"caveat": model.caveat}


def class_table(rows: list[dict[str, Any]], title: str) -> list[str]:
    """The rows of `by_class` as lines. Of many classes, those with the lowest recall are shown."""
    hidden = len(rows) - _MOST_ROWS
    if hidden > 0:
        rows = sorted(rows, key=lambda row: 1 if row["recall"] is None else row["recall"])[:_MOST_ROWS]
    names = [plain(row["class"]) for row in rows]
    width = max(map(len, [title, *names]))
    lines = [f"  {title:{width}}     size  recall  precision"]
    for name, row in zip(names, rows, strict=True):
        recall, precision = (
            "-" if row[key] is None else f"{row[key]:.1%}" for key in ("recall", "precision")
        )
        lines.append(f"  {name:{width}} {row['size']:8,} {recall:>7} {precision:>10}")
    return lines + [f"  and {hidden:,} more with no lower recall; --json lists all"] * (hidden > 0)


def accuracies(model: "Model", graph: Any, classes: "Ints") -> tuple[list[str], dict[str, Any]]:
    """Accuracy on each labelled part of the split, beside always guessing the commonest test class."""
    import numpy as np

    from axkit.models.performance import as_labels

    if graph.labels is None:
        return [], {}
    if (predicted := as_labels(model, graph, classes)) is None:
        names = f"{some(graph.class_names)}, and the model's classes are {some(model.class_names)}"
        return [f"No accuracy: the labels are {names}"], {}
    right = predicted == graph.labels
    parts = {name: part[graph.labels[part] >= 0] for name, part in graph.split._asdict().items()}
    figures = {f"{name}_accuracy": right[part].mean() for name, part in parts.items() if len(part)}
    if not figures:
        return [], {}
    line = "Accuracy: " + ", ".join(f"{name.split('_')[0]} {share:.1%}" for name, share in figures.items())
    if len(test := parts["test"]):
        figures["majority_accuracy"] = np.bincount(graph.labels[test]).max() / len(test)
        line += f" (majority class {figures['majority_accuracy']:.1%})"
    return [line], figures
