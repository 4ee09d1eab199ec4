"""The ``axkit`` program. Each command imports what is heavy on use."""

import atexit
import gc
import sys
import traceback
import warnings
from collections.abc import Callable, Sequence
from io import TextIOWrapper
from typing import Annotated

import typer

from axkit import __version__
from axkit.cli.adapt_command import adapt
from axkit.cli.certify_command import certify
from axkit.cli.common import Status, note
from axkit.cli.demo_command import demo
from axkit.cli.distill_command import distill
from axkit.cli.explain_command import explain
from axkit.cli.guards import guarded
from axkit.cli.init_command import init
from axkit.cli.model_commands import predict
from axkit.cli.path_command import path
from axkit.cli.query_commands import relevance, why, why_not
from axkit.cli.rationale_command import rationales
from axkit.cli.report_command import draw, report
from axkit.cli.rule_commands import apply, diff, export, rules, score, simplify
from axkit.cli.train_command import train
from axkit.cli.verify_command import verify
from axkit.errors import InputError, InputWarning

_COMMANDS: tuple[Callable[..., None], ...] = (  # in the order of --help
    *(demo, init, train, adapt, distill, predict),
    *(explain, verify, why, why_not, relevance, certify, rationales, path),
    *(rules, score, apply, export, diff, simplify),
    *(report, draw),
)

app = typer.Typer(
    add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False
)
for _command in _COMMANDS:
    app.command()(guarded(_command))


def _print_version(asked: bool) -> None:
    if asked:
        print(f"axkit {__version__}")
        raise typer.Exit


@app.callback()
def axkit(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Explain graph neural networks with proofs.

    Exit status: 0 done or proved, 1 refuted, 2 bad input, 3 undecided.
    """


def main(arguments: Sequence[str] | None = None) -> None:
    if arguments is None:  # as a program: collecting cycles among imports would take a tenth of a short run
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
    if isinstance(sys.stdout, TextIOWrapper):  # a name that its encoding lacks must not end the run
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings(action="default", category=InputWarning):
            warnings.showwarning = lambda message, *_, **__: note(f"axkit: warning: {message}")
            app(arguments, prog_name="axkit")
    except InputError as error:
        note(f"axkit: {' '.join(str(error).splitlines())}")
        sys.exit(Status.BAD_INPUT)
    except Exception:  # Python's own status would read as "refuted"
        traceback.print_exc()
        sys.exit(Status.CRASHED)
