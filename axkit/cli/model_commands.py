"""``axkit predict``, and the accuracy line that other commands print too."""

from typing import TYPE_CHECKING, Any

from axkit.cli.common import AsJson, DataPath, ModelPath, Output, load_both, show
from axkit.errors import some

if TYPE_CHECKING:
    from axkit.arrays import Ints
    from axkit.models.base import Model


def predict(model: ModelPath, data: DataPath, output: Output, as_json: AsJson = False) -> None:
    """Write each prediction to a CSV file of id,class,confidence."""
    from axkit.data.tables import write_table
    from axkit.report.calibration import guard_report
    from axkit.text import counted

    fitted, graph = load_both(model, data)
    classes = fitted.predict(graph)
    confidence = fitted.probabilities(graph)[graph.targets(), classes]
    rows = zip(
        graph.ids, (fitted.class_names[c] for c in classes), (f"{p:.6f}" for p in confidence), strict=True
    )
    write_table(output, ["id", "class", "confidence"], rows)
    text, figures = accuracies(fitted, graph, classes)
    if fitted.calibration:
        line, facts = guard_report(fitted, graph)
        text, figures = [*text, line], figures | facts
    show("\n".join([*text, f"Wrote {counted(len(classes), 'prediction')} to {output}"]), figures, as_json)


def accuracies(model: "Model", graph: Any, classes: "Ints") -> tuple[list[str], dict[str, Any]]:
    """Accuracy on each labelled part of the split, beside always guessing the commonest test class."""
    import numpy as np

    if graph.labels is None:
        return [], {}
    if not set(graph.class_names) & set(model.class_names):
        names = f"{some(graph.class_names)}, and the model's classes are {some(model.class_names)}"
        return [f"No accuracy: the labels are {names}"], {}
    truth = np.array([*graph.class_names, ""])[graph.labels]
    right = np.array(model.class_names)[classes] == truth
    parts = {name: part[graph.labels[part] >= 0] for name, part in graph.split._asdict().items()}
    figures = {f"{name}_accuracy": right[part].mean() for name, part in parts.items() if len(part)}
    if not figures:
        return [], {}
    line = "Accuracy: " + ", ".join(f"{name.split('_')[0]} {share:.1%}" for name, share in figures.items())
    if len(test := parts["test"]):
        figures["majority_accuracy"] = np.bincount(graph.labels[test]).max() / len(test)
        line += f" (majority class {figures['majority_accuracy']:.1%})"
    return [line], figures


COMMANDS = [predict]
