"""Gather the results of several folders and files under names that mean one thing each."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from lflc_weka.errors import LflcError, suggestion
from lflc_weka.experiments.results import Result, Results
from lflc_weka.reports.protocols import with_protocols
from lflc_weka.reports.result_files import read_results
from lflc_weka.reports.selection import matching_learners


class Source(NamedTuple):
    """``folder`` is the experiment's, if the results are from one."""

    results: Sequence[Result]
    folder: Path | None


def open_sources(given: Iterable[Any], label: str = "") -> list[Source]:
    """Each is a path, results, a list of sources, or a dictionary from labels to sources."""
    sources = []
    for item in given:
        if isinstance(item, str | PathLike):
            path = Path(item)
            if not path.exists():
                raise LflcError(f"{path} does not exist")
            sources.append(Source(_labelled(read_results(path), label), path if path.is_dir() else None))
        elif isinstance(item, Results):
            sources.append(Source(_labelled(with_protocols(item, str(item.folder)), label), item.folder))
        elif isinstance(item, list | tuple) and all(isinstance(result, Result) for result in item):
            sources.append(Source(_labelled(with_protocols(item, f"list {id(item)}"), label), None))
        elif isinstance(item, Mapping):
            for own_label, source in item.items():
                sources += open_sources([source], own_label)
        elif isinstance(item, list | tuple):
            sources += open_sources(item, label)
        else:
            raise LflcError(f"A report is made from a folder, a result file or results, not a {type(item).__name__}")
    return sources


def _labelled(results: Sequence[Result], label: str) -> Sequence[Result]:
    if not label:
        return results
    return [
        replace(
            result,
            scheme=f"{label} {result.scheme}",
            display_name=f"{label} {result.display_name or result.scheme}",
            name=f"{label} {result.name}" if result.name else "",
        )
        for result in results
    ]


def renamed(results: Sequence[Result], new_names: Mapping[str, str]) -> list[Result]:
    """An old name is a data set's, an algorithm's, or that of one learner."""
    datasets = {result.dataset for result in results}
    of_learners: dict[str, str] = {}
    for old, new in new_names.items():
        if not new.strip():
            raise LflcError(f"The new name for {old!r} is empty")
        learners = [result.learner for result in results if result.scheme == old] or matching_learners(old, results)
        if not learners and old not in datasets:
            known = datasets | {result.scheme for result in results}
            raise LflcError(f"No data set or learner is called {old!r}{suggestion(old, known)}")
        of_learners |= dict.fromkeys(learners, new)
    return [
        replace(
            result,
            dataset=new_names.get(result.dataset, result.dataset),
            name=of_learners.get(result.learner, result.name),
        )
        for result in results
    ]


def with_distinct_datasets(results: Sequence[Result]) -> tuple[list[Result], list[str]]:
    """Give data that has changed, and different data under one name, names of their own. Also return notes on that."""
    spellings: dict[str, str] = {}
    checksums: dict[str, list[str]] = {}
    notes = {}
    named = []
    for result in results:
        name = spellings.setdefault(result.dataset.casefold(), result.dataset)
        if result.data_changed:
            notes[name, "changed"] = (
                f"The data of {name} has changed since the results marked (old data) were made. "
                "Run the experiment again for current ones."
            )
            name = f"{name} (old data)"
        if result.data_checksum:
            seen = checksums.setdefault(name, [])
            if result.data_checksum not in seen:
                seen.append(result.data_checksum)
            version = seen.index(result.data_checksum) + 1
            if version > 1:
                notes[name, "several"] = f"Different data goes by the name {name}. It is numbered and kept apart."
                name = f"{name} ({version})"
        named.append(replace(result, dataset=name))
    return named, list(notes.values())
