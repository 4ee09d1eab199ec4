"""``axkit path``."""

from pathlib import Path
from typing import Annotated

import typer

from axkit.cli.common import AsJson, DataPath, ModelPath, Nodes, chosen_targets, load_both, show
from axkit.errors import InputError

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
    from axkit.neural.tif.wording import path_report

    text, figures = path_report(fitted, chosen, one_by_one=bool(nodes))
    if picture:
        from axkit.drawing.pictures import save_picture
        from axkit.report.tree_path import tree_path

        save_picture(tree_path(fitted, chosen, 0), picture)
        text += f"\nWrote {picture}"
    show(text, figures, as_json)
