"""What every command is wrapped in: its outputs are checked first, and Ctrl-C says what to do next."""

from collections.abc import Callable, Mapping
from filecmp import cmp
from functools import wraps
from itertools import combinations
from pathlib import Path
from typing import Any

from axkit.cli.common import note
from axkit.errors import InputError
from axkit.files import check_writable, naming, same_file

_OUTPUTS = ("output", "diagram", "picture", "counterexamples")
_IN_PLACE = {("adapt", "model"), ("simplify", "rules")}  # the result loses nothing of these inputs
_DATA_SETS = ("data", "target")
_DEMO_FILES = ("model.npz", "explanations.npz", "axsgc.dnf", "rules.dnf")


def guarded(command: Callable[..., None]) -> Callable[..., None]:
    @wraps(command)
    def run(**arguments: Any) -> None:
        name = command.__name__
        if name == "demo":
            _check_demo_folder(arguments["output"])
        else:
            _check_outputs(name, arguments)
        try:
            command(**arguments)
        except KeyboardInterrupt:
            resumes = name in ("verify", "rules") or (name == "explain" and arguments["output"])
            note("Interrupted." + " The same command reuses the finished chunks." * bool(resumes))
            raise

    return run


def _check_outputs(command: str, arguments: Mapping[str, Any]) -> None:
    """A mistyped output should cost neither an input nor a long run."""
    inputs = [
        (name, path)
        for name, value in arguments.items()
        if name not in _OUTPUTS and (command, name) not in _IN_PLACE
        for path in (value if isinstance(value, list) else [value])
        if isinstance(path, Path)
    ]
    outputs = {name: arguments[name] for name in _OUTPUTS if arguments.get(name)}
    for output in outputs.values():
        with naming(output):
            check_writable(output)
            for name, path in inputs:
                if _spoils(output, name, path):
                    cause = f"that would replace or spoil {path}, an input of this command"
                    raise InputError(f"{cause}; choose another name or folder", output)
    for first, second in combinations(outputs, 2):
        if same_file(outputs[first], outputs[second]):
            raise InputError(f"--{first} and --{second} name one file; give each its own", outputs[second])


def _spoils(output: Path, name: str, given: Path) -> bool:
    if name not in _DATA_SETS:
        return same_file(output, given)
    from axkit.data.loading import would_spoil

    return would_spoil(output, given)


def _check_demo_folder(folder: Path) -> None:
    """The demo may replace only what an earlier demo wrote."""
    from axkit.data.loading import DEMO_DATA

    with naming(folder):
        copies = {folder / "data" / table.name: table for table in DEMO_DATA.glob("*.csv")}
        others = [copy for copy in copies if copy.exists() and not cmp(copy, copies[copy], shallow=False)]
        if not any(copy.exists() for copy in copies):
            others = [folder / name for name in _DEMO_FILES if (folder / name).exists()]
        if others:
            raise InputError("the demo would replace this file; choose another folder", others[0])
