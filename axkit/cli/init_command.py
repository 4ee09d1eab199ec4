"""``axkit init``."""

from pathlib import Path
from typing import Annotated

import typer

from axkit.errors import InputError
from axkit.files import write_text


def init(folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="It holds the tables.")]) -> None:
    """Draft the axkit.toml that describes your own tables of nodes and edges."""
    from axkit.data.description import FILE_NAME
    from axkit.data.tables.drafting import draft

    if (path := folder / FILE_NAME).exists() or path.is_symlink():
        raise InputError("the file exists; edit it, or remove it to get a new draft", path)
    drafted = draft(folder)
    write_text(path, drafted.toml())
    print(
        f"{drafted}\nWrote {path}. Edit what is wrong in it, and then give the folder to any command as DATA."
    )
