"""Run the trials that a folder lacks."""

import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from lflc_weka.data.output import protect_inputs
from lflc_weka.errors import LflcError
from lflc_weka.evaluation.conventions import check_convention
from lflc_weka.evaluation.trial import Progress
from lflc_weka.experiments.cluster import run_on_cluster
from lflc_weka.experiments.grid import Entry
from lflc_weka.experiments.listings import Listing
from lflc_weka.experiments.result_tables import write_results
from lflc_weka.experiments.results import Failure, Results, current_results
from lflc_weka.experiments.store import RESULT_TABLES, Store
from lflc_weka.experiments.tasks import Finished, Task, data_statistics, tasks_of


def run_entries(
    entries: Sequence[Entry],
    folder: Path,
    convention: str = "paper",
    n_jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Results:
    """Add the entries' trials to the folder, and return all that it then holds. A failed trial stops no other.

    By default a trial uses every core here, and one thread on a cluster.
    """
    check_convention(convention)
    for name in RESULT_TABLES:
        protect_inputs(folder / name, [path for entry in entries for path in entry.files])
    store = Store(folder)
    threads = n_jobs or (1 if scheduler else -1)
    tasks = [task for entry in entries for task in tasks_of(entry, convention, threads, store.data_files(entry.files))]
    listings = _distinct_listings(tasks)

    with store.locked():
        _warn_of_outdated(store.add_listings(listings))
        by_key = {task.listing.key: task for task in tasks}
        missing = [task for key, task in by_key.items() if not store.is_finished(key)]
        # Split by split, so that a partial run covers the whole grid and the time left can be told early.
        missing.sort(key=lambda task: (task.split.run, task.split.fold))
        failures = _run_missing(missing, entries, store, scheduler, progress or _no_progress)
        results = store.results()
        current = current_results(results)
        for name in RESULT_TABLES:
            write_results(folder / name, current)
    return Results(results, folder, len(missing) - len(failures), len(listings) - len(missing), failures)


def _no_progress(done: int, total: int, last: str) -> None:
    pass


def _distinct_listings(tasks: Sequence[Task]) -> list[Listing]:
    """A learner that is given twice runs once. Two that differ only where the results cannot show it are refused."""
    by_place: dict[tuple[object, ...], Listing] = {}
    algorithms: dict[str, str] = {}
    for task in tasks:
        listing = task.listing
        result = listing.result
        if algorithms.setdefault(result.scheme, listing.algorithm_checksum) != listing.algorithm_checksum:
            raise LflcError(f"Two different methods are both {result.scheme}; rename the file or the class of one")
        first = by_place.setdefault(listing.place, listing)
        if first.key != listing.key or first.result.name != result.name:
            raise LflcError(f"Two learners are both {result.learner}; tell them apart by a parameter")
    return list(by_place.values())


def _warn_of_outdated(outdated: Sequence[Listing]) -> None:
    if not outdated:
        return
    learners = ", ".join(dict.fromkeys(listing.result.learner for listing in outdated))
    datasets = ", ".join(dict.fromkeys(listing.result.dataset for listing in outdated))
    warnings.warn(
        f"Earlier results of {learners} on {datasets} will no longer be shown, since the data or the learner's code "
        "has changed. Run them again for new ones",
        stacklevel=2,
    )


def _run_missing(
    tasks: Sequence[Task], entries: Sequence[Entry], store: Store, scheduler: str | None, progress: Progress
) -> list[Failure]:
    needed = {task.listing.result.dataset for task in tasks}
    datasets = {entry.name: entry.data for entry in entries if entry.name in needed}
    statistics = {name: data_statistics(data) for name, data in datasets.items()}
    outcomes: Iterator[tuple[Task, Finished | str]]
    if scheduler and tasks:
        outcomes = run_on_cluster(tasks, datasets, scheduler)
    else:
        outcomes = ((task, task.run(datasets[task.listing.result.dataset])) for task in tasks)

    failures = []
    progress(0, len(tasks), "")
    for done, (task, outcome) in enumerate(outcomes, 1):
        if isinstance(outcome, Finished):
            content = outcome.content | {"statistics": statistics[task.listing.result.dataset]}
            store.write_trial(task.listing, content, outcome.scores)
            progress(done, len(tasks), str(task))
        else:
            failures.append(Failure(task.listing.result, outcome))
            progress(done, len(tasks), f"{task}: FAILED")
    return failures


def failure_lines(failures: Sequence[Failure]) -> list[str]:
    """A line for each learner, data set and reason."""
    counts = Counter((result.learner, result.dataset, reason) for result, reason in failures)
    return [
        f"{learner} on {dataset} failed on {count} split{'s' * (count > 1)}: {reason}"
        for (learner, dataset, reason), count in counts.items()
    ]
