"""``axkit explain``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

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

if TYPE_CHECKING:
    from axkit.explanations.explanations import Explanations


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
    from axkit.explanations import abduction
    from axkit.explanations.summaries import explanation_figures, summarise_explanations

    fitted, graph = load_both(model, data)
    targets = chosen_targets(graph, nodes)
    if output:
        note_resuming(Path(f"{output}.partial"))
    with connected(scheduler) as client:
        options: dict[str, Any] = {
            "domain": domain,
            "margin": margin,
            "minimum": minimum,
            "time_limit": time_limit,
        }
        if nodes is None and output is None:
            found = abduction.outline(fitted, graph, **options, client=client)
        else:
            found = abduction.explain(fitted, graph, targets, **options, output=output, client=client)
    if output:
        _note_format(output, domain, margin)
    if as_json:
        listed = [_record(found, position, nodes is not None) for position in range(len(found))]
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


def _record(found: "Explanations", position: int, with_members: bool) -> dict[str, Any]:
    from axkit.explanations.listing import by_name

    lowering, target, size = found.lowering, found.targets[position], int(found.sizes[position])
    assert lowering is not None
    record = {
        "target": lowering.graph.ids[target],
        "class": lowering.model.class_names[found.predictions[position]],
        "size": size,
        "minimal": size >= 0 and (bool(found.minimal[position]) or None),
        "lower_bound": found.lower_bounds[position],
    }
    if with_members:
        record["pairs" if lowering.arity == 2 else "items"] = by_name(lowering, target, found[target].members)
    return record


COMMANDS = [explain]
