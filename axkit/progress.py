"""Progress bars on standard error, shown only on a terminal or in a notebook."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial


@contextmanager
def progress(description: str, total: int) -> Iterator[Callable[[int], None]]:
    """A function to call with each amount of work done."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        yield partial(bar.advance, bar.add_task(description, total=total))
