"""The ``axkit`` program. Each module lists its commands in COMMANDS, and imports what is heavy on use."""

import atexit
import gc
import sys
import traceback
import warnings
from collections.abc import Sequence
from importlib import import_module
from io import TextIOWrapper
from typing import Annotated

import typer

from axkit import __version__
from axkit.cli.common import Status, note
from axkit.cli.guards import guarded
from axkit.errors import InputError, InputWarning

_MODULES = (
    "demo_command",
    "init_command",
    "train_command",
    "adapt_command",
    "distill_command",
    "model_commands",
    "explain_command",
    "verify_command",
    "query_commands",
    "certify_command",
    "rationale_command",
    "path_command",
    "rule_commands",
    "report_command",
)

app = typer.Typer(
    add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False
)
for _module in _MODULES:
    for _command in import_module(f"axkit.cli.{_module}").COMMANDS:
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
    if (
        arguments is None
    ):  # as a program: collecting cycles among the imports would take a tenth of a short run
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
