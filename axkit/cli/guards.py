"""What every command is wrapped in: its outputs are checked first, and Ctrl-C says what to do next."""

from collections.abc import Callable, Mapping
from functools import wraps
from pathlib import Path
from typing import Any

from axkit.cli.common import note
from axkit.errors import InputError
from axkit.files import naming

_OUTPUTS = ("output", "diagram", "picture", "counterexamples")
_IN_PLACE = {("adapt", "model"), ("simplify", "rules")}  # the result loses nothing of these inputs
_DATA_STEMS = ("nodes", "edges", "features", "*_target", "*_edges", "*_features")
_DATA_FILES = [f"{stem}.{kind}" for stem in _DATA_STEMS for kind in ("csv", "tsv", "parquet", "json")]


def guarded(command: Callable[..., None]) -> Callable[..., None]:
    @wraps(command)
    def run(**arguments: Any) -> None:
        name = command.__name__
        if name != "demo":  # which makes its folder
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
        path
        for name, value in arguments.items()
        if name not in _OUTPUTS and (command, name) not in _IN_PLACE
        for path in (value if isinstance(value, list) else [value])
        if isinstance(path, Path)
    ]
    for output in filter(None, map(arguments.get, _OUTPUTS)):
        with naming(output):
            if not output.parent.is_dir():
                raise InputError("no such folder", output.parent)
            if any(_is_part(output.resolve(), path.resolve()) for path in inputs):
                raise InputError("that is an input of this command; choose another name", output)


def _is_part(file: Path, given: Path) -> bool:
    """Whether a file is this input, or would be read as one of its tables."""
    is_table = any(map(Path(file.name.lower()).match, _DATA_FILES))
    return file == given or (is_table and file.parent in (given, given / "raw"))
