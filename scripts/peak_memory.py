"""Compare each learner's estimate of memory with the peak of `lflc evaluate` on one 50/50 split.

    python scripts/peak_memory.py FILE... [--only NAME]...

A cell has the peak in GB, and the estimate as a multiple of it. It needs GNU time.
"""

import os
import re
from pathlib import Path
from unittest.mock import patch

import click
from timing import TableRows, lflc, print_table

from lflc_weka import LflcError, load_dataset
from lflc_weka.data.dataset import Dataset
from lflc_weka.evaluation.protocol import EvaluationProtocol
from lflc_weka.learners.core import footprint
from lflc_weka.learners.registry import LEARNERS
from lflc_weka.learners.resolver import resolve

MOST_GIGABYTES = 8


def estimate(name: str, data: Dataset) -> float | None:
    """The GB that a refusal names, or None if the learner refuses the data for another cause."""
    training = data.take(EvaluationProtocol(repeats=1).splits(data)[0].train)
    try:
        with patch.dict(os.environ, LFLC_MEMORY_GB="0.001"), footprint.part_of(data.Y.shape[0]):
            resolve(name, {"random_state": 1}).train(training)
    except LflcError as refusal:
        if needed := re.search(r"needs about (\S+) GB", str(refusal)):
            return float(needed[1])
    return None


def cell(name: str, data: Dataset) -> str:
    estimated = estimate(name, data)
    if estimated is None or estimated > MOST_GIGABYTES:
        return ""
    peak = lflc("evaluate", data.path, "-a", name, "--repeats", 1).gigabytes
    return f"{peak:.2f}, {estimated / peak:.2f}x"


def table(names: list[str], data_sets: list[Dataset]) -> TableRows:
    yield ["Learner", *(data.name for data in data_sets)]
    for name in names:
        yield [name, *(cell(name, data) for data in data_sets)]


@click.command(help=__doc__)
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.option("--only", metavar="NAME", multiple=True, help="Only this learner.")
def main(files: tuple[Path, ...], only: tuple[str, ...]) -> None:
    print_table(table(list(only or LEARNERS), [load_dataset(file) for file in files]))


if __name__ == "__main__":
    main()
