"""The paths that graphs take, in words and as JSON."""

from collections import Counter
from typing import Any

from axkit.data.collection import GraphCollection
from axkit.neural.tif.paths import TreePath
from axkit.text import counted, plain


def path_report(model: Any, collection: GraphCollection, *, one_by_one: bool) -> tuple[str, dict[str, Any]]:
    """Each graph's clusters at every level, or else how many graphs take each path."""
    paths = model.paths(collection)
    classes = [model.class_names[label] for label in model.predict(collection)]
    graphs = list(zip(collection.ids, classes, paths, strict=True))
    text = "\n\n".join(_described(*each) for each in graphs) if one_by_one else _summary(paths, classes)
    text += (
        "\nA path is the model's own account, not a proof; axkit explain proves which leaf clusters suffice."
    )
    text += f"\n{model.caveat}" * bool(model.caveat)
    return text, {"paths": [_record(*each) for each in graphs], "caveat": model.caveat}


def _described(id_: str, name: str, own: TreePath) -> str:
    return f"Graph {plain(id_)} -> {_class(name)}\n{own.describe()}"


def _class(name: str) -> str:
    return f"class {name}" if name.lstrip("-").isdigit() else plain(name)


def _summary(paths: tuple[TreePath, ...], classes: list[str]) -> str:
    counts = Counter(own.branches for own in paths)
    lines = [f"{counted(len(counts), 'path')} taken by {counted(len(paths), 'graph')}; predicted classes:"]
    for branches, count in counts.most_common():
        names = Counter(name for own, name in zip(paths, classes, strict=True) if own.branches == branches)
        listed = ", ".join(f"{_class(name)} x{times:,}" for name, times in names.most_common())
        lines.append(f"  {' > '.join(map(str, branches))}: {counted(count, 'graph')} ({listed})")
    return "\n".join(lines)


def _record(id_: str, name: str, own: TreePath) -> dict[str, Any]:
    clusters = [own.clusters(level + 1).tolist() for level in range(len(own.branches))]
    return {"target": id_, "class": name, "branches": own.branches, "clusters": clusters}
