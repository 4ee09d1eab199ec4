"""``axkit explain``."""

from pathlib import Path
from typing import Annotated, Any

import typer

from axkit.cli.common import (
    AsJson,
    DataPath,
    DomainName,
    Margin,
    ModelPath,
    Nodes,
    OptionalOutput,
    Scheduler,
    TimeLimit,
    chosen_targets,
    connected,
    load_both,
    note,
    note_resuming,
    show,
)


def explain(
    model: ModelPath,
    data: DataPath,
    nodes: Nodes = None,
    domain: DomainName = "present",
    margin: Margin = None,
    minimum: Annotated[
        bool, typer.Option("--minimum", help="Find a smallest one, with a proved bound.")
    ] = False,
    time_limit: TimeLimit = None,
    detail: Annotated[
        bool, typer.Option("--detail", help="With --nodes, list each hop and neighbour.")
    ] = False,
    output: OptionalOutput = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Find a minimal sufficient explanation for every node.

    With --nodes, print each one. An output name that ends in .csv gets the table target,node,feature.
    A run with an output resumes where it was interrupted.
    """
    from axkit.explanations.asking import explaining
    from axkit.explanations.wording.explanations import (
        each_figures,
        explanation_figures,
        summarise_explanations,
    )
    from axkit.problems.posing import pose
    from axkit.problems.running import running

    fitted, graph = load_both(model, data)
    targets = chosen_targets(graph, nodes)
    if output:
        note_resuming(Path(f"{output}.partial"))
    with connected(scheduler) as client, running(client=client):
        if nodes is None and output is None:
            found = explaining.outline(pose(fitted, graph, domain, margin), minimum, time_limit)
        else:
            options: dict[str, Any] = {"minimum": minimum, "time_limit": time_limit, "output": output}
            found = explaining.explain(fitted, graph, targets, domain=domain, margin=margin, **options)
    if output:
        _note_format(output, domain, margin)
    if as_json:
        listed = list(each_figures(found, with_members=nodes is not None))
        show("", explanation_figures(found) | {"explanations": listed}, as_json)
        return
    print(
        "\n\n".join(each.describe(detail=detail) for each in found)
        if nodes
        else summarise_explanations(found)
    )
    if output:
        print(f"Wrote {output}")


def _note_format(output: Path, domain: str, margin: float | None) -> None:
    flags = f" --domain {domain}" * (domain != "present") + f" --margin {margin}" * (margin is not None)
    if output.suffix.lower() == ".csv" and flags:
        note(f"A CSV file does not record the question, so verify it with{flags}")
    elif output.suffix.lower() == ".json":
        note(f"{output} is an .npz archive despite its name; --json prints JSON")
