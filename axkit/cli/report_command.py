"""``axkit report`` and ``axkit draw``."""

from pathlib import Path
from typing import Annotated

import typer

import axkit
from axkit.cli.common import (
    Budget,
    DataPath,
    Margin,
    ModelPath,
    Nodes,
    Output,
    OwnDomain,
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
    domain: OwnDomain = None,
    budget: Budget = None,
    margin: Margin = None,
    time_limit: TimeLimit = None,
) -> None:
    """Write one HTML page with rules and drawn explanations."""
    rule_sets = list(map(axkit.load_rules, rules)) if rules else None
    fitted, graph = load_both(model, data)
    targets = None if nodes is None else chosen_targets(graph, nodes)
    page = axkit.make_report(
        fitted,
        graph,
        nodes=targets,
        rules=rule_sets,
        domain=domain,
        budget=budget,
        margin=margin,
        time_limit=time_limit,
    )
    page.save(output)
    print(f"Wrote {output}")


def draw(
    model: ModelPath,
    data: DataPath,
    target: Annotated[str, typer.Argument(metavar="ID", help="The node or graph.")],
    output: Output,
    domain: OwnDomain = None,
    budget: Budget = None,
    margin: Margin = None,
    time_limit: TimeLimit = None,
) -> None:
    """Draw one explanation as .png, .svg or .pdf."""
    from axkit.drawing.pictures import picture_format

    picture_format(output)
    fitted, graph = load_both(model, data)
    (explanation,) = axkit.explain(
        fitted,
        graph,
        [graph.index(target)],
        domain=domain,
        budget=budget,
        margin=margin,
        time_limit=time_limit,
    )
    print(explanation)
    explanation.draw(output)
    print(f"Wrote {output}")
