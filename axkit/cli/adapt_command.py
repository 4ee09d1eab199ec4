"""``axkit adapt``."""

from pathlib import Path
from typing import Annotated

import typer

import axkit
from axkit.cli.common import DOMAIN_HELP, AsJson, ModelPath, Output, Seed, TimeLimit, load_both, show
from axkit.cli.model_commands import accuracies, class_report
from axkit.cli.train_command import Device
from axkit.extras import require_torch


def adapt(
    model: ModelPath,
    target: Annotated[
        Path, typer.Argument(metavar="TARGET", help="The graph to adapt to; it needs no labels.")
    ],
    output: Output,
    base: Annotated[str, typer.Option(help="What supplies the predictions: tent, erm or t3a.")] = "tent",
    steps: Annotated[
        int | None, typer.Option(min=0, help="Gradient steps; 0 runs the base method alone.")
    ] = None,
    learning_rate: Annotated[float | None, typer.Option(help="The step size.")] = None,
    sample: Annotated[int, typer.Option(min=0, help="How many nodes' explanations to check again.")] = 100,
    domain: Annotated[
        str | None, typer.Option(help=f"{DOMAIN_HELP} Default: rows for dense features, else present.")
    ] = None,
    time_limit: TimeLimit = 1.0,
    device: Device = "auto",
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Adapt a gpr model's hop weights to another graph with Matcha, and show what that changed."""
    from axkit.explanations.asking.comparing import compare_models
    from axkit.neural.matcha.wording import adaptation_report

    require_torch()
    before, graph = load_both(model, target)
    after = axkit.adapt(before, graph, base=base, steps=steps, learning_rate=learning_rate, device=device)
    changes = compare_models(
        before, after, graph, sample=sample, domain=domain, time_limit=time_limit, seed=seed
    )
    after.save(output)
    text, figures = adaptation_report(after, graph, changes)
    for when, classes in (("before", changes.before), ("after", changes.after)):
        lines, figures[when] = accuracies(after, graph, classes)
        text += [line.replace(":", f" {when}:", 1) for line in lines]
    lines, facts = class_report(after, graph, changes.after)
    text, figures = text + lines, figures | facts
    show("\n".join([*text, f"Wrote {output}"]), figures, as_json)
