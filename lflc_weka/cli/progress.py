"""Progress on standard error: a bar on a terminal, and plain lines in a log."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from time import monotonic

import click
lazy from rich import progress as bars
lazy from rich.console import Console

lazy from lflc_weka.reports.terminal import printable

LOG_SECONDS = 5


class _Log:
    """Prints the first step, the last, and one every few seconds."""

    def __init__(self, description: str) -> None:
        self.description = description
        self.start = monotonic()
        self.last_printed = self.start

    def __call__(self, done: int, total: int, last: str) -> None:
        is_due = done in (1, total) or monotonic() - self.last_printed > LOG_SECONDS
        if not done or not is_due:
            return
        line = f"{self.description}: {done}/{total}, {_time_left(self.start, done, total)}"
        click.echo(printable(f"{line} ({last})" if last else line), err=True)
        self.last_printed = monotonic()


class _Bar:
    def __init__(self, description: str) -> None:
        self.start = monotonic()
        self.display = bars.Progress(
            bars.SpinnerColumn(),
            bars.TextColumn("{task.description}", markup=False),
            bars.BarColumn(20),
            bars.MofNCompleteColumn(),
            bars.TimeElapsedColumn(),
            bars.TextColumn("{task.fields[status]}", markup=False),
            console=Console(stderr=True),
            transient=True,
            refresh_per_second=4,
            redirect_stdout=False,
        )
        self.task = self.display.add_task(printable(description), total=None, status="")

    def __call__(self, done: int, total: int, last: str) -> None:
        self.display.update(self.task, completed=done, total=total, status=_time_left(self.start, done, total))


def _time_left(start: float, done: int, total: int) -> str:
    if not done:
        return ""
    seconds = (monotonic() - start) * (total - done) / done
    return f"{timedelta(seconds=round(seconds))} left"


@contextmanager
def progress(description: str) -> Iterator[Callable[[int, int, str], None]]:
    """Gives a function that takes the steps done, the steps in all, and what the last one was."""
    if sys.stderr.isatty():
        bar = _Bar(description)
        with bar.display:
            yield bar
    else:
        yield _Log(description)
