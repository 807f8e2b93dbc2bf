"""What the benchmarks share: timing a command or a call, and printing a Markdown table row by row."""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any, NamedTuple

import click

CHECKOUT = Path(__file__).resolve().parents[1]

TableRows = Iterator[list[str]]
"""A table's headings, then its rows."""


class Run(NamedTuple):
    """A finished command."""

    seconds: float
    cpu_seconds: float
    gigabytes: float
    output: str

    @property
    def precision(self) -> float:
        """The average precision that ``lflc evaluate`` or a baseline printed."""
        reply = json.loads(self.output)
        return reply["measures"]["average_precision"]["mean"] if "measures" in reply else reply["average_precision"]

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.gigabytes:.1f} GB, AP {self.precision:.3f}"


def run(*command: Any, folder: Path | None = None, **variables: str) -> Run:
    """GNU time measures it, because a direct child's peak memory would count this process's."""
    timed_command = ["time", "--format", "%e %U %S %M", *map(str, command)]
    done = subprocess.run(timed_command, capture_output=True, text=True, cwd=folder, env=os.environ | variables)
    if done.returncode:
        raise click.ClickException(done.stderr[-2000:])
    seconds, user, system, kilobytes = map(float, done.stderr.split()[-4:])
    return Run(seconds, user + system, kilobytes / 2**20, done.stdout)


def lflc(*arguments: Any, checkout: Path = CHECKOUT, **variables: str) -> Run:
    """Run a command of this checkout, or of another. Paths must be absolute."""
    return run(sys.executable, "-m", "lflc_weka", *arguments, folder=checkout, **variables)


def best_of_three(function: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    """The least seconds of three calls, and the last result."""
    seconds = []
    for _ in range(3):
        start = perf_counter()
        result = function(*arguments)
        seconds.append(perf_counter() - start)
    return min(seconds), result


def medians_in_turns(commands: Sequence[Callable[[], Run]]) -> list[float]:
    """Each command's median seconds in three rounds. They take turns, so that a slow minute hits them alike."""
    rounds = [[command().seconds for command in commands] for _ in range(3)]
    return [median(seconds) for seconds in zip(*rounds)]


def print_table(rows: TableRows) -> None:
    """Print each row as soon as it is measured."""
    headings = next(rows)
    click.echo(f"\n| {' | '.join(headings)} |\n{'|---' * len(headings)}|")
    for row in rows:
        click.echo(f"| {' | '.join(row)} |")
