"""Progress on standard error: a bar on a terminal, and plain lines in a log."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from time import monotonic

import click

LOG_SECONDS = 5

Report = Callable[[int, int, str], None]
"""Takes the steps done, the steps in all, and what the last one was."""


@contextmanager
def progress(description: str) -> Iterator[Report]:
    from lflc_weka.reports.terminal import printable

    start = logged = monotonic()

    def time_left(done: int, total: int) -> str:
        return f"{timedelta(seconds=round((monotonic() - start) * (total - done) / done))} left" if done else ""

    def log(done: int, total: int, last: str) -> None:
        nonlocal logged
        if done and (done in (1, total) or monotonic() - logged > LOG_SECONDS):
            click.echo(
                printable(f"{description}: {done}/{total}, {time_left(done, total)}" + f" ({last})" * bool(last)),
                err=True,
            )
            logged = monotonic()

    if not sys.stderr.isatty():
        yield log
        return
    from rich import progress as bars
    from rich.console import Console

    name, status = (bars.TextColumn(text, markup=False) for text in ("{task.description}", "{task.fields[status]}"))
    columns = (
        bars.SpinnerColumn(),
        name,
        bars.BarColumn(20),
        bars.MofNCompleteColumn(),
        bars.TimeElapsedColumn(),
        status,
    )
    with bars.Progress(
        *columns, console=Console(stderr=True), transient=True, refresh_per_second=4, redirect_stdout=False
    ) as bar:
        task = bar.add_task(printable(description), total=None, status="")
        yield lambda done, total, last: bar.update(task, completed=done, total=total, status=time_left(done, total))
