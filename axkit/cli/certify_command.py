"""``axkit certify``."""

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
    Nodes,
    Output,
    Scheduler,
    Status,
    TimeLimit,
    chosen_targets,
    load_both,
    resumable,
    show,
)
from axkit.text import counted, first_few, plain


def certify(
    model: ModelPath,
    data: DataPath,
    output: Output,
    nodes: Nodes = None,
    explanations: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Certify these: any file that axkit verify reads."),
    ] = None,
    domain: FilesDomain = None,
    budget: Budget = None,
    margin: FilesMargin = None,
    time_limit: TimeLimit = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Write explanations with proofs that others can check.

    An output name that ends in .json is for `axcheck FILE`, and covers linear models. One that ends in .smt2
    is for any SMT solver, and covers piecewise-linear networks, edges and nodes too.
    """
    from axkit.certificates import certificates
    from axkit.explanations.asking.claims import claims_in

    certificates.checked_suffix(output)
    fitted, graph = load_both(model, data)
    targets = None if nodes is None else chosen_targets(graph, nodes)
    with resumable(scheduler, "certify", model, data, output):
        claims, setting = (
            claims_in(explanations, fitted, graph, domain, margin, budget)
            if explanations
            else (None, certificates.default_question(fitted, graph, domain, budget, margin))
        )
        options: dict[str, Any] = {"domain": setting.domain, "margin": margin, "time_limit": time_limit}
        suffix = certificates.checked_suffix(output, setting := certificates.certifiable(setting))
        certificate = certificates.certify(fitted, graph, targets, explanations=claims, **options)
        certificate.save(output)
    holds, tight = certificate.sufficient, certificate.sizes == certificate.lower_bounds
    figures = {
        "scope": fitted.scope,
        "domain": str(certificate.domain),
        "margin": certificate.margin,
        "claims": len(holds),
        "sufficient": int(holds.sum()),
        "smallest": int((holds & tight).sum()),
        "refuted": [graph.ids[target] for target in certificate.targets[~holds & ~certificate.undecided]],
        "undecided": [graph.ids[target] for target in certificate.targets[certificate.undecided]],
        "unexplained": [graph.ids[target] for target in certificate.unexplained],
        "caveat": certificate.caveat,
    }
    show(_summary(figures, output, suffix, setting.linear), figures, as_json)
    if figures["refuted"]:
        raise typer.Exit(Status.REFUTED)
    if figures["undecided"]:
        raise typer.Exit(Status.UNDECIDED)


def _summary(figures: dict[str, Any], output: Path, suffix: str, linear: bool) -> str:
    smallest = f", {figures['smallest']:,} proved smallest" * linear
    lines = [
        f"{counted(figures['claims'], 'claim')}: {figures['sufficient']:,} sufficient{smallest} "
        f"(scope {figures['scope']}, domain {figures['domain']}, margin {figures['margin']:g})"
    ]
    for key, words in (
        ("refuted", "Not sufficient, so a check will fail"),
        ("undecided", "Undecided, so left to the SMT solver"),
        ("unexplained", "No explanation exists" if linear else "No explanation was found"),
    ):
        if figures[key]:
            lines.append(f"{words}: {first_few(list(map(plain, figures[key])), 5)}")
    if figures["caveat"]:
        lines.append(figures["caveat"])
    if suffix == ".json":
        return "\n".join(
            [*lines, f"Wrote {output}, with the neighbourhoods and weights. Check it: axcheck {output}"]
        )
    return "\n".join(
        [*lines, f"Wrote {output}, with sufficiency only. An SMT solver answers unsat to each true claim."]
    )
