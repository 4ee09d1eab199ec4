"""``axkit verify``."""

from pathlib import Path
from typing import Annotated, Any

import typer

from axkit.cli.common import (
    AsJson,
    Budget,
    DataPath,
    FilesDomain,
    FilesMargin,
    ModelPath,
    Scheduler,
    Status,
    TimeLimit,
    load_both,
    resumable,
    show,
)


def verify(
    model: ModelPath,
    data: DataPath,
    explanations: Annotated[
        Path,
        typer.Argument(
            metavar="EXPLANATIONS",
            help="From axkit explain, or a CSV of target,node,feature or target,source,destination.",
        ),
    ],
    by: Annotated[
        str | None, typer.Option(metavar="UNIT", help="feature, if a CSV file lists whole features.")
    ] = None,
    domain: FilesDomain = None,
    budget: Budget = None,
    margin: FilesMargin = None,
    time_limit: TimeLimit = None,
    repair: Annotated[
        bool,
        typer.Option("--repair", help="Also find the shortest sufficient prefix, and what to add and drop."),
    ] = False,
    top: Annotated[
        int | None, typer.Option(min=0, metavar="K", help="Judge each target's best K. Implies --repair.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write the repaired explanations. Implies --repair.")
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
    from axkit.explanations.asking.auditing import audit
    from axkit.explanations.asking.claims import claims_in
    from axkit.explanations.asking.verifying import verify_all, verify_claims
    from axkit.explanations.files.tables import write_changes
    from axkit.explanations.wording.audits import audit_figures
    from axkit.explanations.wording.verdicts import Tally

    repair = repair or top is not None or output is not None
    fitted, graph = load_both(model, data)
    with resumable(scheduler, "verify", model, data, explanations, repair):
        claims, setting = claims_in(explanations, fitted, graph, domain, margin, budget, by)
        options: dict[str, Any] = {"domain": setting.domain, "margin": margin, "time_limit": time_limit}
        if repair:
            audits = audit(fitted, graph, claims, top=top, **options)
            if output:
                audits.repaired.save(output)
            if counterexamples:
                write_changes(counterexamples, setting, (each.verdict for each in audits))
            text, figures = str(audits), audit_figures(list(audits), audits.repaired)
        else:
            if isinstance(claims, dict):
                verdicts, without = verify_claims(setting, claims, time_limit), 0
            else:
                verdicts, without = verify_all(fitted, graph, claims, **options), int(sum(claims.sizes < 0))
            tally = Tally(setting, without, keep_records=as_json)
            if counterexamples:
                write_changes(counterexamples, setting, map(tally.add, verdicts))
            for verdict in verdicts:  # any that are left
                tally.add(verdict)
            text, figures = str(tally), tally.figures()
    show(
        "\n".join([text, *(f"Wrote {path}" for path in (output, counterexamples) if path)]), figures, as_json
    )
    if figures["refuted"] or figures["undecided"]:
        raise typer.Exit(Status.REFUTED if figures["refuted"] else Status.UNDECIDED)
