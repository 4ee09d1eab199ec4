"""``axkit why``, ``axkit why-not`` and ``axkit relevance``."""

import csv
from collections import defaultdict
from collections.abc import Callable
from typing import Annotated, Any

import typer

from axkit.cli.common import (
    AsJson,
    Budget,
    DataPath,
    Margin,
    ModelPath,
    OwnDomain,
    Status,
    chosen_targets,
    load_both,
    show,
)
from axkit.errors import InputError

_FORMS = "feature:NAME, node:ID, hop:N, pair:ID,NAME or edge:ID,ID"

Nodes = Annotated[str, typer.Option(metavar="ID,...", help="The targets to ask about.")]
By = Annotated[
    str | None, typer.Option(metavar="UNIT", help="For features: pair (the default), feature or node.")
]
Cost = Annotated[
    list[str] | None, typer.Option(metavar="WHAT=FACTOR", help=f"Weigh {_FORMS}. May be repeated.")
]
Count = Annotated[int, typer.Option(min=1, help="List up to this many minimal sets.")]
TimeLimit = Annotated[float | None, typer.Option(min=0, help="Seconds of search per target. Default: 10.")]


def _what(purpose: str) -> Any:
    return typer.Option(metavar="WHAT", help=f"{purpose}: {_FORMS}. May be repeated.")


def _parsed(text: str) -> tuple[str, Any]:
    kind, _, name = (part.strip() for part in text.partition(":"))
    cells = next(csv.reader(name.splitlines()[:1], skipinitialspace=True), [])
    match kind.lower():
        case "feature" | "node" if name:
            return f"{kind.lower()}s", name
        case "hop" if name.isdecimal():
            return "hops", int(name)
        case "pair" | "edge" if len(cells) == 2:
            return f"{kind.lower()}s", tuple(cell.strip() for cell in cells)
    raise InputError(f"expected {_FORMS}, got {text!r}")


def _selection(texts: list[str] | None) -> dict[str, list[Any]] | None:
    selection = defaultdict(list)
    for kind, value in map(_parsed, texts or []):
        selection[kind].append(value)
    return selection or None


def _costs(texts: list[str] | None) -> dict[str, dict[Any, float]] | None:
    costs: dict[str, dict[Any, float]] = defaultdict(dict)
    for text in texts or []:
        what, _, number = text.rpartition("=")
        try:
            factor = float(number)
        except ValueError:
            raise InputError(f"expected a cost such as hop:2=5 or feature:NAME=0.5, got {text!r}") from None
        kind, value = _parsed(what)
        costs[kind][value] = costs[kind].get(value, 1.0) * factor
    return costs or None


def _list_sets(findings: list[Any], count: int, time_limit: float | None, as_json: bool) -> None:
    from axkit.explanations.wording.answers import describe_others, finding_figures

    texts, records, decided = [], [], all(each.decided for each in findings)
    for finding in findings:
        text, record = str(finding), finding_figures(finding) if as_json else {}
        if finding and count > 1:
            sets = list(enumeration := finding.enumerate(limit=count, time_limit=time_limit))
            text = describe_others(sets, enumeration.complete, enumeration.decided)
            decided &= enumeration.decided
            if as_json:
                record |= {"others": list(map(finding_figures, sets[1:])), "complete": enumeration.complete}
        texts.append(text)
        records.append(record)
    _report(findings, texts, records, decided, as_json)


def _report(answers: list[Any], texts: list[str], records: list[Any], decided: bool, as_json: bool) -> None:
    from axkit.explanations.wording.common import asked

    question = asked(answers[0].setting, [each.target for each in answers])
    show("\n\n".join(texts), question | {"answers": records}, as_json)
    if any(each.exists is False for each in answers):
        raise typer.Exit(Status.REFUTED)
    if not decided:
        raise typer.Exit(Status.UNDECIDED)


def _ask(query: Callable[..., Any], model: Any, data: Any, nodes: str, **options: Any) -> list[Any]:
    fitted, graph = load_both(model, data)
    return [query(fitted, graph, target, **options) for target in chosen_targets(graph, nodes)]


def why(
    model: ModelPath,
    data: DataPath,
    nodes: Nodes,
    by: By = None,
    keep: Annotated[list[str] | None, _what("Must be in the explanation")] = None,
    avoid: Annotated[list[str] | None, _what("Must not be in it")] = None,
    cost: Cost = None,
    count: Count = 1,
    domain: OwnDomain = None,
    budget: Budget = None,
    margin: Margin = None,
    time_limit: TimeLimit = None,
    as_json: AsJson = False,
) -> None:
    """Find the cheapest explanation that meets your preferences.

    The exit status is 1 if there is proved to be none.
    """
    from axkit.explanations.asking import queries

    wishes = {"by": by, "keep": _selection(keep), "avoid": _selection(avoid), "costs": _costs(cost)}
    found = _ask(
        queries.why,
        model,
        data,
        nodes,
        **wishes,
        domain=domain,
        budget=budget,
        margin=margin,
        time_limit=time_limit,
    )
    _list_sets(found, count, time_limit, as_json)


def why_not(
    model: ModelPath,
    data: DataPath,
    nodes: Nodes,
    towards: Annotated[
        str | None, typer.Option(metavar="CLASS", help="The class that must then win.")
    ] = None,
    by: By = None,
    keep: Annotated[list[str] | None, _what("Must not change")] = None,
    cost: Cost = None,
    count: Count = 1,
    domain: OwnDomain = None,
    budget: Budget = None,
    margin: Margin = None,
    time_limit: TimeLimit = None,
    as_json: AsJson = False,
) -> None:
    """Find the smallest change that alters a prediction.

    The exit status is 1 if there is proved to be none.
    """
    from axkit.explanations.asking import queries

    wishes = {"towards": towards, "by": by, "keep": _selection(keep), "costs": _costs(cost)}
    found = _ask(
        queries.why_not,
        model,
        data,
        nodes,
        **wishes,
        domain=domain,
        budget=budget,
        margin=margin,
        time_limit=time_limit,
    )
    _list_sets(found, count, time_limit, as_json)


def relevance(
    model: ModelPath,
    data: DataPath,
    nodes: Nodes,
    of: Annotated[list[str] | None, _what("Ask only about")] = None,
    by: By = None,
    domain: OwnDomain = None,
    budget: Budget = None,
    margin: Margin = None,
    time_limit: TimeLimit = None,
    as_json: AsJson = False,
) -> None:
    """Tell what is in every minimal explanation, in some, or in none."""
    from axkit.explanations.asking import queries
    from axkit.explanations.wording.answers import relevance_figures

    options = {"of": _selection(of), "by": by, "domain": domain, "margin": margin, "time_limit": time_limit}
    found = _ask(queries.relevance, model, data, nodes, budget=budget, **options)
    decided = not any(len(each.undecided) or each.exists is None for each in found)
    _report(found, list(map(str, found)), list(map(relevance_figures, found)), decided, as_json)
