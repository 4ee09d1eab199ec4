"""``axkit certify``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from axkit.cli.common import (
    DOMAIN_HELP,
    MARGIN_HELP,
    AsJson,
    DataPath,
    ModelPath,
    Nodes,
    Output,
    Status,
    TimeLimit,
    chosen_targets,
    load_both,
    show,
)
from axkit.text import counted, first_few, plain

if TYPE_CHECKING:
    from axkit.models.base import Model


def certify(
    model: ModelPath,
    data: DataPath,
    output: Output,
    nodes: Nodes = None,
    explanations: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Certify these: from axkit explain, or a CSV of target,node,feature."
        ),
    ] = None,
    domain: Annotated[
        str | None, typer.Option(help=f"{DOMAIN_HELP} Default: the file's, or present.")
    ] = None,
    margin: Annotated[
        float | None, typer.Option(help=f"{MARGIN_HELP} Default: the file's, or the model's.")
    ] = None,
    time_limit: TimeLimit = None,
    as_json: AsJson = False,
) -> None:
    """Write smallest explanations with proofs that others can check.

    An output name that ends in .json is for `axcheck FILE`, one that ends in .smt2 for any SMT solver.
    """
    from axkit.explanations import certificates

    suffix = certificates.checked_suffix(output)
    fitted, graph = load_both(model, data)
    certificate = certificates.certify(
        fitted,
        graph,
        None if nodes is None else chosen_targets(graph, nodes),
        explanations=_read(explanations, fitted, graph, domain) if explanations else None,
        domain=domain,
        margin=margin,
        time_limit=time_limit,
    )
    certificate.save(output)
    holds, tight = certificate.sufficient, certificate.sizes == certificate.lower_bounds
    figures = {
        "scope": fitted.scope,
        "domain": str(certificate.domain),
        "margin": certificate.margin,
        "claims": len(holds),
        "sufficient": int(holds.sum()),
        "smallest": int((holds & tight).sum()),
        "refuted": [graph.ids[target] for target in certificate.targets[~holds]],
        "unexplained": [graph.ids[target] for target in certificate.unexplained],
        "caveat": certificate.caveat,
    }
    show(_summary(figures, output, suffix), figures, as_json)
    if figures["refuted"]:
        raise typer.Exit(Status.REFUTED)


def _read(path: Path, model: "Model", graph: Any, domain: str | None) -> Any:
    from axkit.archive import is_archive
    from axkit.explanations.claims import locate, read_claims
    from axkit.explanations.storage import load_explanations

    if is_archive(path):
        return load_explanations(path, model=model, graph=graph)
    lowering, claims = model.lower(graph, domain or "present"), {}
    for target, members in read_claims(path, lowering).items():
        variables = lowering.problem(target).variables  # a row of the file may stand for many
        claims[target] = variables[locate(variables, members)[0]]
    return claims


def _summary(figures: dict[str, Any], output: Path, suffix: str) -> str:
    lines = [
        f"{counted(figures['claims'], 'claim')}: {figures['sufficient']:,} sufficient, "
        f"{figures['smallest']:,} proved smallest "
        f"(scope {figures['scope']}, domain {figures['domain']}, margin {figures['margin']:g})"
    ]
    for key, words in (
        ("refuted", "Not sufficient, so a check will fail"),
        ("unexplained", "No explanation exists"),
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


COMMANDS = [certify]
