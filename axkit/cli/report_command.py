"""``axkit report`` and ``axkit draw``."""

from pathlib import Path
from typing import Annotated

import typer

import axkit
from axkit.cli.common import (
    DataPath,
    DomainName,
    Margin,
    ModelPath,
    Nodes,
    Output,
    TimeLimit,
    chosen_targets,
    load_both,
)


def report(
    model: ModelPath,
    data: DataPath,
    output: Output,
    nodes: Nodes = None,
    rules: Annotated[
        list[Path] | None,
        typer.Option(metavar="RULES", help="A rule file to show; may repeat. Default: extract some."),
    ] = None,
    domain: DomainName = "present",
    margin: Margin = None,
    time_limit: TimeLimit = None,
) -> None:
    """Write one HTML page with rules and drawn explanations."""
    rule_sets = list(map(axkit.load_rules, rules)) if rules else None
    fitted, graph = load_both(model, data)
    targets = None if nodes is None else chosen_targets(graph, nodes)
    page = axkit.make_report(
        fitted, graph, nodes=targets, rules=rule_sets, domain=domain, margin=margin, time_limit=time_limit
    )
    page.save(output)
    print(f"Wrote {output}")


def draw(
    model: ModelPath,
    data: DataPath,
    target: Annotated[str, typer.Argument(metavar="ID", help="The node or graph.")],
    output: Output,
    domain: DomainName = "present",
    margin: Margin = None,
) -> None:
    """Draw one explanation as .png, .svg or .pdf."""
    from axkit.drawing.pictures import picture_format, save_picture
    from axkit.explanations.display import drawings

    picture_format(output)
    fitted, graph = load_both(model, data)
    (explanation,) = found = axkit.explain(fitted, graph, [graph.index(target)], domain=domain, margin=margin)
    assert found.setting is not None
    save_picture(drawings.draw(found.setting, *next(found.sets())), output)
    print(f"{explanation}\nWrote {output}")
