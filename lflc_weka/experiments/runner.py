"""Run the cells that a folder lacks, here or on a Dask cluster."""

import pickle
import platform
import warnings
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from typing import NamedTuple

from lflc_weka import __version__
from lflc_weka.data.dataset import Dataset
from lflc_weka.errors import LflcError
from lflc_weka.evaluation.trial import run_trial
from lflc_weka.experiments.grid import Cell, Entry, cells_of
from lflc_weka.experiments.store import Json, Store

CONNECT_SECONDS = 10

Outcome = tuple[Cell, Json | str]
"""A cell with its content, or with why it failed."""


class Summary(NamedTuple):
    ran: int
    reused: int
    failures: list[tuple[Cell, str]]


@cache
def _versions() -> Json:
    libraries = {name: version(name) for name in ("numpy", "scipy", "scikit-learn", "numba", "python-weka-wrapper3")}
    return {"lflc-weka": __version__, "python": platform.python_version(), **libraries}


def run_cell(cell: Cell, data: Dataset, n_jobs: int) -> Json | str:
    try:
        trial = run_trial(
            cell.recipe, data, cell.split, "all", cell.settings["convention"], cell.settings["seed"], n_jobs
        )
    except Exception as error:
        return str(error) if isinstance(error, LflcError) else f"{type(error).__name__}: {error}"
    return {
        "dataset": cell.dataset,
        "run": cell.split.run,
        "fold": cell.split.fold,
        "settings": cell.settings,
        "measures": trial.measured.overall,
        "tuned": trial.tuned,
        "times": {"fit_seconds": trial.fit_seconds, "predict_seconds": trial.predict_seconds},
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "versions": _versions(),
    }


def run_grid(
    entries: Sequence[Entry],
    store: Store,
    convention: str,
    n_jobs: int | None,
    scheduler: str | None,
    report: Callable[[int, int, str], None],
) -> Summary:
    """The store must be locked. ``report`` hears how many cells are done, how many there are, and the last one."""
    cells = [cell for entry in entries for cell in cells_of(entry, convention)]
    store.write_manifest([cell.listing() for cell in cells])
    missing = list({cell.key: cell for cell in cells if store.read_cell(cell.key) is None}.values())
    # Split by split, so that a partial run covers the whole grid and the time left can be told early.
    missing.sort(key=lambda cell: (cell.split.run, cell.split.fold))
    data, failures = {entry.name: entry.data for entry in entries}, []
    if scheduler and missing:
        outcomes = _on_cluster(missing, data, n_jobs or 1, scheduler)
    else:
        outcomes = ((cell, run_cell(cell, data[cell.dataset], n_jobs or -1)) for cell in missing)
    report(0, len(missing), "")
    for done, (cell, outcome) in enumerate(outcomes, 1):
        if isinstance(outcome, str):
            failures.append((cell, outcome))
        else:
            store.write_cell(cell.key, outcome)
        report(done, len(missing), f"{cell}: FAILED" if isinstance(outcome, str) else str(cell))
    return Summary(len(missing) - len(failures), len(cells) - len(missing), failures)


def _on_cluster(cells: list[Cell], data: dict[str, Dataset], n_jobs: int, scheduler: str) -> Iterator[Outcome]:
    try:
        from distributed import Client, as_completed
    except ImportError:
        raise LflcError('--scheduler needs Dask: pip install "dask[distributed]"') from None
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise LflcError(f"No Dask scheduler answers at {scheduler}: {error}") from None
    with client, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        if not client.nthreads():
            warnings.warn(f"{scheduler} has no workers yet; waiting for one", stacklevel=2)
        # As a task's input the data stays with the scheduler. Scattered, it would be lost with the worker holding it.
        shipped = {name: client.submit(pickle.loads, pickle.dumps(data[name])) for name in {c.dataset for c in cells}}
        futures = {
            client.submit(run_cell, cell, shipped[cell.dataset], n_jobs, pure=False, priority=-order): cell
            for order, cell in enumerate(cells)
        }
        for future in as_completed(futures, loop=client.loop):
            try:
                outcome = future.result()
            except Exception as error:
                outcome = f"{type(error).__name__}: {error}"
            yield futures[future], outcome
