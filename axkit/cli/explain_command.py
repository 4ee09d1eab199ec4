"""``axkit explain``."""

from pathlib import Path
from typing import Annotated, Any

import typer

from axkit.cli.common import (
    AsJson,
    Budget,
    DataPath,
    Margin,
    ModelPath,
    Nodes,
    OptionalOutput,
    OwnDomain,
    Scheduler,
    Status,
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
    by: Annotated[
        str | None,
        typer.Option(metavar="UNIT", help="pair (the default), or feature: shorter, and quick around hubs."),
    ] = None,
    domain: OwnDomain = None,
    budget: Budget = None,
    margin: Margin = None,
    minimum: Annotated[
        bool, typer.Option("--minimum", help="Find a smallest one, with a proved bound.")
    ] = False,
    time_limit: TimeLimit = None,
    detail: Annotated[
        bool, typer.Option("--detail", help="With --nodes, list each hop and neighbour, or every edge.")
    ] = False,
    output: OptionalOutput = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Find a minimal sufficient explanation for every node.

    With --nodes, print each one. An output name that ends in .csv gets the table target,node,feature
    or target,source,destination. A run with an output resumes where it was interrupted.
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
    setting = pose(fitted, graph, domain, margin, budget=budget, by=by)
    if output:
        note_resuming(Path(f"{output}.partial"))
    with connected(scheduler) as client, running(client=client):
        if nodes is None and output is None:
            found = explaining.outline(setting, minimum, time_limit)
        else:
            options: dict[str, Any] = {"minimum": minimum, "time_limit": time_limit, "output": output}
            found = explaining.explain(
                fitted, graph, targets, domain=setting.domain, margin=margin, **options
            )
    if output:
        _note_format(output, by, None if setting.finest.domain == fitted.domain else domain, budget, margin)
    if as_json:
        listed = list(each_figures(found, with_members=nodes is not None))
        show("", explanation_figures(found) | {"explanations": listed}, as_json)
    else:
        texts = [each.describe(detail=detail) for each in found] if nodes else [summarise_explanations(found)]
        print("\n\n".join(texts) + f"\nWrote {output}" * bool(output))
    if found.undecided.any():
        raise typer.Exit(Status.UNDECIDED)


def _note_format(
    output: Path, by: str | None, domain: str | None, budget: int | None, margin: float | None
) -> None:
    given = {
        "by": by,
        "domain": None if domain in ("edges", "nodes") else domain,
        "budget": budget,
        "margin": margin,
    }
    flags = "".join(f" --{name} {value}" for name, value in given.items() if value is not None)
    if output.suffix.lower() == ".csv" and flags:
        note(f"A CSV file does not record the question, so verify it with{flags}")
    elif output.suffix.lower() == ".json":
        note(f"{output} is an .npz archive despite its name; --json prints JSON")
