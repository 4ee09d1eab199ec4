"""``axkit verify``."""

from pathlib import Path
from typing import Annotated

import typer

from axkit.cli.common import (
    DOMAIN_HELP,
    MARGIN_HELP,
    AsJson,
    DataPath,
    ModelPath,
    Status,
    TimeLimit,
    load_both,
    show,
)


def verify(
    model: ModelPath,
    data: DataPath,
    explanations: Annotated[
        Path,
        typer.Argument(metavar="EXPLANATIONS", help="From axkit explain, or a CSV of target,node,feature."),
    ],
    domain: Annotated[
        str | None, typer.Option(help=f"{DOMAIN_HELP} Default: the file's, or present.")
    ] = None,
    margin: Annotated[float | None, typer.Option(help=f"{MARGIN_HELP} Default: the file's, or 0.")] = None,
    time_limit: TimeLimit = None,
    as_json: AsJson = False,
) -> None:
    """Prove that explanations are sufficient, or refute them."""
    from axkit.reasoning.summaries import Tally
    from axkit.reasoning.verification import verify_file

    fitted, graph = load_both(model, data)
    lowering, verdicts, without = verify_file(fitted, graph, explanations, domain, margin, time_limit)
    tally = Tally(lowering, without, keep_records=as_json)
    for verdict in verdicts:
        tally.add(verdict)
    show(str(tally), tally.figures(), as_json)
    if tally.refuted or tally.undecided:
        raise typer.Exit(Status.REFUTED if tally.refuted else Status.UNDECIDED)


COMMANDS = [verify]
