"""Time every learner, reader and command on generated data, small and with ten times the rows.

    python scripts/growth.py [learners|readers|commands]... [--only NAME]...

The figures are CPU seconds on one thread. Those of a command include its start-up; those in Python do not.
"""

import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd
from make_large import dense, write_arff
from scipy import io, sparse
from sklearn.datasets import dump_svmlight_file
from timing import TableRows, lflc, print_table

import lflc_weka
from lflc_weka.data.formats import FORMATS
from lflc_weka.learners.registry import LEARNERS
from lflc_weka.learners.resolver import resolve
from lflc_weka.numerics.matrices import Array

ROWS = 1000
FEATURES = 50
LABELS = 8
READER_ROWS = 5000
NAMED_COLUMNS = (".csv", ".jsonl", ".parquet", ".xlsx")
"""The formats that do not say which columns are labels."""


def write(path: Path, X: Array, Y: Array) -> None:
    """In the format of the path's suffix, with the labels last."""
    frame = pd.DataFrame(X).add_prefix("x").join(pd.DataFrame(Y).add_prefix("y"))
    writers: dict[str, Callable[[], Any]] = {
        ".arff": lambda: write_arff(path, X, Y),
        ".svm": lambda: dump_svmlight_file(X, sparse.csr_matrix(Y), str(path), multilabel=True),
        ".jsonl": lambda: frame.to_json(path, orient="records", lines=True),
        ".csv": lambda: frame.to_csv(path, index=False),
        ".mat": lambda: io.savemat(path, {"data": X, "target": Y.T}),
        ".parquet": lambda: frame.to_parquet(path),
        ".npz": lambda: np.savez(path, X=X, Y=Y),
        ".xlsx": lambda: frame.to_excel(path, index=False),
    }
    writers[path.suffix]()


def cpu_seconds(function: Callable[[], Any]) -> float:
    start = time.process_time()
    function()
    return time.process_time() - start


def in_python(small: Callable[[], Any], large: Callable[[], Any]) -> list[str]:
    """The cells for a call at both sizes, once its code is loaded."""
    small()
    return cells(cpu_seconds(small), cpu_seconds(large))


def cells(small: float, large: float) -> list[str]:
    return [f"{small:.2f}, {large:.2f}", f"{large / small:.0f}x"]


def fit_and_predict(name: str, data: Any) -> None:
    model = resolve(name, {"n_jobs": 1, "random_state": 1}).train(data.take(range(0, len(data.Y), 2)))
    model.predict(data.X[1::2], n_jobs=1)


@dataclass
class Suites:
    """Each public method is a suite, and yields one table."""

    folder: Path
    only: tuple[str, ...]

    def learners(self) -> TableRows:
        yield [f"One split of {ROWS:,} and {10 * ROWS:,} rows", "Python", "Growth", "`lflc evaluate`", "Growth"]
        files = self._files(ROWS, ".arff")
        data_sets = [lflc_weka.load_dataset(file) for file in files]
        for name in self._chosen(LEARNERS):
            calls = [partial(fit_and_predict, name, data) for data in data_sets]
            python_cells = in_python(*calls)
            runs = [lflc("evaluate", file, "-a", name, "--repeats", 1, "-j", 1) for file in files]
            yield [name, *python_cells, *cells(*(one.cpu_seconds for one in runs))]

    def readers(self) -> TableRows:
        yield [f"{READER_ROWS:,} and {10 * READER_ROWS:,} rows", "`load_dataset`", "Growth", "`lflc info`", "Growth"]
        for name in self._chosen(FORMATS):
            suffix = FORMATS[name].suffixes[0]
            files = self._files(READER_ROWS, suffix)
            labels = -LABELS if suffix in NAMED_COLUMNS else None
            calls = [partial(lflc_weka.load_dataset, file, labels=labels) for file in files]
            runs = [lflc("info", file, *(["--labels", labels] if labels else [])) for file in files]
            yield [name, *in_python(*calls), *cells(*(one.cpu_seconds for one in runs))]

    def commands(self) -> TableRows:
        yield [f"LFLC, {ROWS:,} and {10 * ROWS:,} rows", "Command", "Growth"]
        at_each_size = [self._command_lines(file) for file in self._files(ROWS, ".arff")]
        for name in at_each_size[0]:  # all of them, since each reads what an earlier one wrote
            yield [f"`lflc {name}`", *cells(*(lflc(name, *lines[name]).cpu_seconds for lines in at_each_size))]

    def _command_lines(self, data: Path) -> dict[str, list[Any]]:
        model = data.with_suffix(".lflc")
        results = data.with_suffix(".results")
        return {
            "train": [data, "-o", model, "-j", 1],
            "predict": [model, data, "-j", 1],
            "score": [model, data, "-j", 1],
            "explain": [model, data, "--row", ROWS],
            "transform": [data, "-o", data.with_suffix(".features"), "-j", 1],
            "experiment": [data, "-a", "lflc", "-a", "mlknn", "--repeats", 2, "-o", results, "-j", 1],
            "report": [results],
        }

    def _chosen(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if not self.only or name in self.only]

    def _files(self, rows: int, suffix: str) -> list[Path]:
        X, Y = dense(10 * rows, FEATURES, LABELS, 0.15, np.random.default_rng(1))
        paths = {count: self.folder / f"rows-{count}{suffix}" for count in (rows, 10 * rows)}
        for count, path in paths.items():
            write(path, X[:count], Y[:count].astype(int))
        return list(paths.values())


SUITES = [name for name in vars(Suites) if not name.startswith("_")]


@click.command(help=__doc__)
@click.argument("names", metavar="[SUITE]...", nargs=-1, type=click.Choice(SUITES))
@click.option("--only", metavar="NAME", multiple=True, help="Only this learner or format.")
def main(names: tuple[str, ...], only: tuple[str, ...]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name in names or SUITES:
            print_table(getattr(Suites(Path(folder), only), name)())


if __name__ == "__main__":
    main()
