"""Progress bars on standard error, shown only on a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from threading import Timer

_DELAY = 0.5  # seconds before a bar appears, so that a loop over quick calls does not flicker


@contextmanager
def progress(description: str, total: int) -> Iterator[Callable[[int], None]]:
    """A function to call with each amount of work done. A clock runs, even within one long step."""
    if not total or not sys.stderr.isatty():
        yield lambda amount: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = *Progress.get_default_columns(), MofNCompleteColumn(), TimeElapsedColumn()
    bar = Progress(*columns, console=Console(stderr=True), transient=True)
    timer = Timer(_DELAY, bar.start)
    timer.start()
    try:
        yield partial(bar.advance, bar.add_task(description, total=total))
    finally:
        timer.cancel()
        timer.join()
        if bar.live.is_started:
            bar.stop()
