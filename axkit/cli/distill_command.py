"""``axkit distill``."""

from pathlib import Path
from typing import Annotated

import typer

import axkit
from axkit.cli.common import AsJson, DataPath, Output, Seed, load_both, show
from axkit.cli.model_commands import class_table


def distill(
    teacher: Annotated[
        Path,
        typer.Argument(metavar="TEACHER", help="A CSV file of id and a logit per class, or a model file."),
    ],
    data: DataPath,
    output: Output,
    hops: Annotated[int, typer.Option(min=0, help="The student's hops.")] = 2,
    directed: Annotated[bool, typer.Option("--directed", help="Read the edges as directed.")] = False,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Fit an SGC student to any node classifier, and report how often the two agree."""
    from axkit.archive import is_archive

    source, graph = (
        load_both(teacher, data)
        if is_archive(teacher)
        else (teacher, axkit.load_graph(data, directed=directed or None))
    )
    student = axkit.distill(source, graph, hops=hops, name=teacher.name, seed=seed)
    student.save(output)
    record = student.notes["teacher"]
    differs = [graph.ids[node] for node in record["differs"]]
    text = (
        f"The student agrees with its teacher on {record['agreement']:.1%} of {graph.n_nodes:,} nodes "
        f"({len(differs):,} differ).\n"
        f"On the {record['held_out_nodes']:,} it was not fitted on: {record['held_out_agreement']:.1%} "
        f"(always naming the commonest class: {record['held_out_majority']:.1%}).\n"
        + "".join(f"{line}\n" for line in class_table(record["classes"], "teacher's class"))
        + f"{student.caveat}\n" * bool(student.caveat)
        + f"Proofs and rules will concern the student, and flag the nodes that differ.\nWrote {output}"
    )
    figures = {name: value for name, value in record.items() if name != "graph"}
    show(text, figures | {"nodes": graph.n_nodes, "differs": differs, "caveat": student.caveat}, as_json)
