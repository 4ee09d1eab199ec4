"""``axkit train`` and ``axkit predict``."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from axkit.cli.common import AsJson, DataPath, ModelPath, Output, Seed, load_both, show

if TYPE_CHECKING:
    from axkit.arrays import Ints
    from axkit.models.base import Model


def train(
    data: DataPath,
    output: Output,
    model: Annotated[str, typer.Option(help="The kind of model: sgc.")] = "sgc",
    hops: Annotated[int, typer.Option(min=0, help="Rounds of propagation.")] = 2,
    binarize: Annotated[bool, typer.Option("--binarize", help="See every non-zero feature as 1.")] = False,
    directed: Annotated[
        bool, typer.Option("--directed", help="Messages run from source to target only.")
    ] = False,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Train a model and write its file."""
    from axkit.data.loading import load_graph
    from axkit.errors import InputError
    from axkit.models.sgc import SGC

    if model != "sgc":
        raise InputError(f"unknown model {model!r}; expected sgc")
    graph = load_graph(data, directed=directed)
    fitted = SGC.fit(graph, hops=hops, binarize=binarize, seed=seed).replace(directed=directed)
    fitted.save(output)
    text, figures = accuracies(fitted, graph, fitted.predict(graph))
    show("\n".join([repr(graph)[1:-1], repr(fitted)[1:-1], *text, f"Wrote {output}"]), figures, as_json)


def predict(model: ModelPath, data: DataPath, output: Output, as_json: AsJson = False) -> None:
    """Write each prediction to a CSV file of id,class,confidence."""
    from axkit.data.tables import write_table
    from axkit.text import counted

    fitted, graph = load_both(model, data)
    classes = fitted.predict(graph)
    confidence = fitted.probabilities(graph)[graph.targets(), classes]
    rows = zip(
        graph.ids, (fitted.class_names[c] for c in classes), (f"{p:.6f}" for p in confidence), strict=True
    )
    write_table(output, ["id", "class", "confidence"], rows)
    text, figures = accuracies(fitted, graph, classes)
    show("\n".join([*text, f"Wrote {counted(len(classes), 'prediction')} to {output}"]), figures, as_json)


def accuracies(model: "Model", graph: Any, classes: "Ints") -> tuple[list[str], dict[str, Any]]:
    """Accuracy on each labelled part of the split, beside always guessing the commonest training class."""
    import numpy as np

    if graph.labels is None:
        return [], {}
    truth = np.array([*graph.class_names, ""])[graph.labels]
    right = np.array(model.class_names)[classes] == truth
    parts = {name: part[graph.labels[part] >= 0] for name, part in graph.split._asdict().items()}
    figures = {f"{name}_accuracy": right[part].mean() for name, part in parts.items() if len(part)}
    if not figures:
        return [], {}
    line = "Accuracy: " + ", ".join(f"{name.split('_')[0]} {share:.1%}" for name, share in figures.items())
    if len(parts["train"]) and len(test := parts["test"]):
        figures["majority_accuracy"] = np.mean(
            graph.labels[test] == np.bincount(graph.labels[parts["train"]]).argmax()
        )
        line += f" (majority class {figures['majority_accuracy']:.1%})"
    return [line], figures


COMMANDS = [train, predict]
