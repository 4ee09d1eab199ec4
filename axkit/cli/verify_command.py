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
    Scheduler,
    Status,
    TimeLimit,
    load_both,
    resumable,
    show,
)
from axkit.errors import InputError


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
    margin: Annotated[
        float | None, typer.Option(help=f"{MARGIN_HELP} Default: the file's, or as in explain.")
    ] = None,
    time_limit: TimeLimit = None,
    repair: Annotated[
        bool,
        typer.Option("--repair", help="Also find the shortest sufficient prefix, and what to add and drop."),
    ] = False,
    top: Annotated[
        int | None, typer.Option(min=0, metavar="K", help="With --repair, judge each target's best K.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="With --repair, write the repaired explanations.")
    ] = None,
    counterexamples: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="Write what each counterexample changes.")
    ] = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Prove that explanations are sufficient, or refute them.

    A CSV file ranks each target's rows by its score column, or else as they are listed.
    Rows that score 0 or less are not in the set.
    """
    from axkit.explanations.audit_wording import audit_figures
    from axkit.explanations.auditing import audit
    from axkit.explanations.bulk import verify_file
    from axkit.explanations.summaries import Tally
    from axkit.explanations.verification import write_changes

    if not repair and (top is not None or output):
        raise InputError("--top and --output go with --repair")
    if repair and (scheduler or counterexamples):
        raise InputError("--scheduler and --counterexamples do not go with --repair")
    fitted, graph = load_both(model, data)
    if repair:
        audits = audit(
            fitted, graph, explanations, top=top, domain=domain, margin=margin, time_limit=time_limit
        )
        if output:
            audits.repaired.save(output)
        figures = audit_figures(audits)
        show(f"{audits}\nWrote {output}" if output else str(audits), figures, as_json)
        return _exit_on(figures["refuted"], figures["undecided"])
    with resumable(scheduler, "verify", model, data, explanations):
        lowering, verdicts, without = verify_file(fitted, graph, explanations, domain, margin, time_limit)
        tally = Tally(lowering, without, keep_records=as_json)
        if counterexamples:
            write_changes(map(tally.add, verdicts), counterexamples)
        for verdict in verdicts:  # any that are left
            tally.add(verdict)
    show(str(tally) + f"\nWrote {counterexamples}" * bool(counterexamples), tally.figures(), as_json)
    _exit_on(tally.refuted, tally.undecided)


def _exit_on(refuted: int, undecided: int) -> None:
    if refuted or undecided:
        raise typer.Exit(Status.REFUTED if refuted else Status.UNDECIDED)


COMMANDS = [verify]
