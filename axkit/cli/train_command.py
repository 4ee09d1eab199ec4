"""``axkit train``."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

import axkit
from axkit.cli.common import AsJson, DataPath, Output, Seed, show
from axkit.cli.model_commands import performance_report
from axkit.errors import InputError

Device = Annotated[str, typer.Option(help="auto, cpu, cuda or cuda:N.")]
_FLAGS = ("data", "model", "device", "seed", "scar", "binarize", "directed", "max_terms")


def train(
    data: DataPath,
    output: Output,
    model: Annotated[
        str | None,
        typer.Option(
            help="sgc, linear, gcn, sage, gat or gpr for nodes; gin, sgr or tif for whole graphs. "
            "Default: gin for graphs, linear for a table of measurements or categories, else sgc."
        ),
    ] = None,
    scar: Annotated[
        bool, typer.Option("--scar", help="Calibrate sgc, gcn or gat: SCAR, or a temperature if better.")
    ] = False,
    diagram: Annotated[
        Path | None, typer.Option(help="With --scar, draw the reliability diagram: .png, .svg or .pdf.")
    ] = None,
    hops: Annotated[
        int | None, typer.Option(min=0, help="Rounds of propagation: sgc 2, sage 1, gpr 9.")
    ] = None,
    epochs: Annotated[int | None, typer.Option(min=1, help="The most epochs to train for.")] = None,
    max_terms: Annotated[
        int | None,
        typer.Option(
            min=1, help="Make the model a scorecard of at most this many terms, which axkit rules writes out."
        ),
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="NAME=VALUE", help="An option of the model, such as hidden=32. Repeatable."
        ),
    ] = None,
    binarize: Annotated[bool, typer.Option("--binarize", help="See every non-zero feature as 1.")] = False,
    directed: Annotated[
        bool, typer.Option("--directed", help="Messages run from source to target only.")
    ] = False,
    device: Device = "auto",
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Train a model and write its file. All but plain sgc and linear need the neural extra."""
    from axkit.models.performance import with_caveat
    from axkit.neural.scar.wording import scar_report

    given = {name: value for name, value in (("hops", hops), ("epochs", epochs)) if value is not None}
    options: dict[str, Any] = dict(map(_setting, settings or ())) | given
    if diagram:
        if not scar:
            raise InputError("--diagram needs --scar")
        from axkit.drawing.pictures import picture_format, save_picture

        picture_format(diagram)
    graph = axkit.load_graph(data, directed=directed or None)
    fitted = axkit.train(
        graph, model, device=device, seed=seed, scar=scar, binarize=binarize, max_terms=max_terms, **options
    )
    text, figures = performance_report(fitted, graph, fitted.predict(graph))
    fitted.save(output)
    if scar:
        lines, facts = scar_report(fitted, graph)
        text, figures = text + lines, figures | facts
    if diagram:
        save_picture(fitted.figures()["Reliability"], diagram)
    written = f"Wrote {output}" + f" and {diagram}" * bool(diagram)
    title = repr(with_caveat(fitted, ""))  # the caveat has a line of its own
    show("\n".join([repr(graph)[1:-1], title[1:-1], *text, written]), figures, as_json)


def _setting(text: str) -> tuple[str, Any]:
    """A name and its value: a number, true, false, a JSON list, or else text."""
    name, equals, value = (part.strip() for part in text.partition("="))
    if not equals:
        raise InputError(f"expected --set NAME=VALUE, got {text!r}")
    if name in _FLAGS:
        raise InputError(f"{name} is not for --set; see axkit train --help")
    for parse in (int, float, lambda value: json.loads(value.lower())):
        try:
            return name.replace("-", "_"), parse(value)
        except ValueError:
            continue
    return name.replace("-", "_"), value
