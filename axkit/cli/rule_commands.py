"""``axkit rules``, ``score``, ``apply``, ``export``, ``diff`` and ``simplify``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import axkit
from axkit.cli.common import (
    AsJson,
    DataPath,
    DomainName,
    Margin,
    Nodes,
    OptionalOutput,
    Output,
    Scheduler,
    Seed,
    Status,
    chosen_targets,
    note,
    resumable,
    show,
)
from axkit.errors import InputError
from axkit.text import counted, first_few

if TYPE_CHECKING:
    from axkit.models.base import Model
    from axkit.rules.ruleset import RuleSet

RulesPath = Annotated[Path, typer.Argument(metavar="RULES", help="A .dnf rule file.")]
OptionalModel = Annotated[Path | None, typer.Option("--model", metavar="MODEL", help="The model file.")]
Ordered = Annotated[
    bool, typer.Option("--ordered", help="Write a first-match list, in which rules may be shorter.")
]


def _teacher(path: Path) -> Any:
    """The model in a file, or else what `extract_rules` takes for predictions or the labels."""
    from axkit.archive import is_archive

    if str(path) == "labels":
        return "labels"
    return axkit.load_model(path) if path.suffix == ".npz" or (path.is_file() and is_archive(path)) else path


def _load_inputs(rule_set: "RuleSet", data: Path, model: Path | None) -> "tuple[Any, Model | None]":
    """The data, read as the rules' contract says, and the model if one is named."""
    return axkit.load_graph(
        data, directed=rule_set.header.directed
    ), None if model is None else axkit.load_model(model)


def rules(
    model: Annotated[
        Path,
        typer.Argument(
            metavar="TEACHER", help="A model file, a CSV file of predictions, or the word labels."
        ),
    ],
    data: DataPath,
    output: Output,
    kind: Annotated[
        str | None,
        typer.Option(
            help="grounded, scorecard, or axsgc (which needs the model to run). "
            "Default: grounded, or the scorecard that the model is."
        ),
    ] = None,
    max_rules: Annotated[int, typer.Option(help="The most rules in a DNF.")] = 64,
    max_terms: Annotated[
        int | None, typer.Option(help="The most features that the rules name, with repeats. Default: 300.")
    ] = None,
    precision: Annotated[
        float | None, typer.Option(help="Let a scorecard abstain until it agrees this often with the model.")
    ] = None,
    ordered: Ordered = False,
    domain: DomainName = "present",
    by: Annotated[
        str | None,
        typer.Option(
            metavar="UNIT",
            help="axsgc rules speak of explanations by pair or by feature. "
            "Default: pair, unless the model is linear and pairs are too many, as around hubs.",
        ),
    ] = None,
    margin: Margin = None,
    seed: Seed = 0,
    directed: Annotated[
        bool, typer.Option("--directed", help="Without a model file: read the edges as directed.")
    ] = False,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Extract global rules, and measure them on the test split."""
    if ordered and kind == "scorecard":
        raise InputError("a scorecard has no ordered form: the highest score wins")
    teacher = _teacher(model)
    graph = axkit.load_graph(
        data, directed=teacher.contract.directed if hasattr(teacher, "contract") else directed or None
    )
    with resumable(scheduler, "rules", model, data, output):
        found = axkit.extract_rules(
            teacher,
            graph,
            kind,
            max_rules=max_rules,
            max_terms=max_terms,
            precision=precision,
            domain=domain,
            by=by,
            margin=margin,
            seed=seed,
        )
        found = found.as_ordered() if ordered else found
        found.save(output)
    held_out = found.held_out
    show(
        str(found),
        held_out.as_dict() if held_out else {"summary": found.summary, "caveat": found.header.caveat},
        as_json,
    )
    shorter = "; --ordered writes the same function with far fewer conditions"
    hint = shorter * (found.kind != "scorecard" and not ordered and found.size > 4 * len(found))
    unsaid = bool(found.header.fitted) and not (held_out and found.kind == "axsgc")
    note(f"Fitted on {found.header.fitted}. " * unsaid + f"Wrote {output}{hint}")


def score(
    rules: RulesPath,
    data: DataPath,
    model: Annotated[
        Path | None, typer.Option("--model", metavar="MODEL", help="The model file, or a CSV of predictions.")
    ] = None,
    nodes: Nodes = None,
    as_json: AsJson = False,
) -> None:
    """Measure rules on nodes that they were not fitted on."""
    rule_set = axkit.load_rules(rules)
    graph, teacher = axkit.load_graph(data, directed=rule_set.header.directed), model and _teacher(model)
    result = rule_set.score(graph, teacher, nodes=None if nodes is None else chosen_targets(graph, nodes))
    show(result.describe(), result.as_dict(), as_json)


def apply(
    rules: RulesPath,
    data: DataPath,
    output: Output,
    model: OptionalModel = None,
    nodes: Nodes = None,
    why: Annotated[bool, typer.Option("--why", help="Add a column with the values that decided.")] = False,
    as_json: AsJson = False,
) -> None:
    """Run rules on data; write id,class,rule."""
    from axkit.data.tables.csv_files import write_table

    rule_set = axkit.load_rules(rules)
    graph, frozen = _load_inputs(rule_set, data, model)
    evaluator = rule_set.classifier.evaluator(graph, frozen, chosen_targets(graph, nodes))
    deciding = rule_set.classifier.deciding(evaluator).tolist()
    columns = {
        "id": [graph.ids[target] for target in evaluator.targets],
        "class": [None if at < 0 else rule_set.rules[at].class_name for at in deciding],
        "rule": [None if at < 0 else rule_set.rules[at].id for at in deciding],
    } | ({"why": rule_set.classifier.reasons(evaluator)} if why else {})
    write_table(output, list(columns), zip(*columns.values(), strict=True))
    count, uncovered, student = len(deciding), deciding.count(-1), rule_set.header.student_of
    text = f"Classified {count - uncovered:,} of {counted(count, graph.noun)}"
    text += f"; no rule fires on {uncovered:,}" * bool(uncovered)
    text += ". The rules concern a student model." * bool(student)
    caveat = rule_set.header.caveat
    facts = {"count": count, "uncovered": uncovered, "student_of": student, "caveat": caveat}
    show(text + f"\n{caveat}" * bool(caveat), facts, as_json)
    note(f"Wrote {output}" + "; --why adds the values that decided" * (not why))


def export(
    rules: RulesPath,
    output: Output,
    dialect: Annotated[
        str | None,
        typer.Option(
            help="For .sql: sqlite, duckdb, postgresql, mysql, spark, bigquery or snowflake. "
            "By default one query runs in the first three."
        ),
    ] = None,
) -> None:
    """Write rules as .json, .csv, .sql, .py, .sympy or .tex."""
    axkit.load_rules(rules).export(output, dialect=dialect)
    note(f"Wrote {output}")


def diff(
    first: RulesPath,
    second: RulesPath,
    data: Annotated[
        Path | None, typer.Option("--data", metavar="DATA", help="Look here for a node where they differ.")
    ] = None,
    model: OptionalModel = None,
    as_json: AsJson = False,
) -> None:
    """Prove two rule sets equivalent, or show where they differ."""
    old, new = axkit.load_rules(first), axkit.load_rules(second)
    result = old.diff(new, *(() if data is None else _load_inputs(old, data, model)))
    show(str(result), result.as_dict(), as_json)
    if not result.equivalent:
        raise typer.Exit(Status.REFUTED)


def simplify(
    rules: RulesPath, output: OptionalOutput = None, ordered: Ordered = False, as_json: AsJson = False
) -> None:
    """Find redundancy, overlaps and gaps in rules."""
    given = axkit.load_rules(rules)
    result = given.simplified().as_ordered() if ordered else given.simplified()
    overlaps, gap = given.overlaps(), given.gap()
    removed = sorted(
        {rule.id for rule in given} - {rule.id for rule in result}, key=lambda id_: (len(id_), id_)
    )
    gap_text = None if gap is None else " and ".join(map(str, gap)) or "always"
    lines = [
        f"Before:   {given.summary}",
        f"After:    {result.summary}" + f"; without {first_few(removed, 8)}" * bool(removed),
        f"Overlaps: {first_few([f'{one} with {other}' for one, other in overlaps], 8) or 'none'}",
        f"Gaps:     {'none' if gap is None else f'no rule fires if {gap_text}'}",
    ]
    facts = {"rules": len(result), "conditions": result.size, "removed": removed}
    if output is not None:
        result.save(output)
        note(f"Wrote {output}")
    show("\n".join(lines), facts | {"overlaps": overlaps, "gap": gap_text}, as_json)
