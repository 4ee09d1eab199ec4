"""``axkit path``."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from axkit.cli.common import AsJson, DataPath, ModelPath, Nodes, chosen_targets, load_both, show
from axkit.errors import InputError
from axkit.text import counted, plain

if TYPE_CHECKING:
    from axkit.neural.tif.paths import TreePath

Picture = Annotated[Path | None, typer.Option(help="Draw one graph's path: .png, .svg or .pdf.")]


def path(
    model: ModelPath, data: DataPath, nodes: Nodes = None, picture: Picture = None, as_json: AsJson = False
) -> None:
    """Show the paths that graphs take through a TIF model, from fine to coarse.

    With --nodes, list each graph's clusters at every level.
    """
    fitted, collection = load_both(model, data)
    if not hasattr(fitted, "paths"):
        raise InputError(f"only a tif model takes a path, and this is {fitted.kind}", model)
    chosen = collection.subset(chosen_targets(collection, nodes))
    if picture and len(chosen) != 1:
        raise InputError("--picture draws one graph; name it with --nodes")
    paths = fitted.paths(chosen)
    classes = [fitted.class_names[label] for label in fitted.predict(chosen)]
    graphs = list(zip(chosen.ids, classes, paths, strict=True))
    text = "\n\n".join(_described(*each) for each in graphs) if nodes else _summary(paths, classes)
    text += (
        "\nA path is the model's own account, not a proof; axkit explain proves which leaf clusters suffice."
    )
    text += f"\n{fitted.caveat}" * bool(fitted.caveat)
    if picture:
        from axkit.report.pictures import save_picture
        from axkit.report.tree_path import tree_path

        save_picture(tree_path(fitted, chosen, 0), picture)
        text += f"\nWrote {picture}"
    show(text, {"paths": [_record(*each) for each in graphs], "caveat": fitted.caveat}, as_json)


def _described(id_: str, name: str, own: "TreePath") -> str:
    return f"Graph {plain(id_)} -> {_class(name)}\n{own.describe()}"


def _class(name: str) -> str:
    return f"class {name}" if name.lstrip("-").isdigit() else plain(name)


def _summary(paths: tuple["TreePath", ...], classes: list[str]) -> str:
    counts = Counter(own.branches for own in paths)
    lines = [f"{counted(len(counts), 'path')} taken by {counted(len(paths), 'graph')}; predicted classes:"]
    for branches, count in counts.most_common():
        names = Counter(name for own, name in zip(paths, classes, strict=True) if own.branches == branches)
        listed = ", ".join(f"{_class(name)} x{times:,}" for name, times in names.most_common())
        lines.append(f"  {' > '.join(map(str, branches))}: {counted(count, 'graph')} ({listed})")
    return "\n".join(lines)


def _record(id_: str, name: str, own: "TreePath") -> dict[str, Any]:
    clusters = [own.clusters(level + 1).tolist() for level in range(len(own.branches))]
    return {"target": id_, "class": name, "branches": own.branches, "clusters": clusters}


COMMANDS = [path]
