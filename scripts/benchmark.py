"""Measure the figures of docs/speed.md, and print them as Markdown rows.

    python scripts/benchmark.py DATA_DIR [SUITE...]

All suites take about an hour on two cores; run nothing else meanwhile. It needs GNU time and, for the suites
`mulan` and `plugin`, a JDK and the jars that scripts/build_jars.py gathers.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import geometric_mean, median
from time import perf_counter
from typing import Any, NamedTuple

import click
import numba
import numpy as np
from baselines import PLAIN
from build_jars import LIBRARIES, PLUGINS

from lflc_weka import LFLC, load_dataset
from lflc_weka.bridge.hosts import java_command
from lflc_weka.data.table import Attribute
from lflc_weka.data.writers import write_arff_matrix
from lflc_weka.experiments.published import find_data
from lflc_weka.learners.catalog import LEARNERS
from lflc_weka.numerics.compiled import as_rows
from lflc_weka.numerics.lanes import LANES, rows_times
from lflc_weka.numerics.matrices import join_columns
from lflc_weka.numerics.threads import serial_blas
from lflc_weka.plugin import package

SCRIPTS = Path(__file__).parent
COMMAND = Path(sys.executable).with_name("lflc")
TEN_SPLITS = dict.fromkeys(("scene", "yeast", "enron", "slashdot"), 10)

Rows = Iterator[list[str]]


class Run(NamedTuple):
    seconds: float
    gigabytes: float
    output: str

    @property
    def precision(self) -> float:
        reply = json.loads(self.output)
        return reply["measures"]["average_precision"]["mean"] if "measures" in reply else reply["average_precision"]

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.gigabytes:.1f} GB, AP {self.precision:.3f}"


def run(*command: Any) -> Run:
    """GNU time measures it, because a direct child's peak memory would count this process's."""
    done = subprocess.run(["time", "--format", "%e %M", *map(str, command)], capture_output=True, text=True)
    if done.returncode:
        raise click.ClickException(done.stderr[-2000:])
    seconds, kilobytes = map(float, done.stderr.split()[-2:])
    return Run(seconds, kilobytes / 2**20, done.stdout)


def timed(function: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    """The least of three runs."""
    best = np.inf
    for _ in range(3):
        start, result = perf_counter(), function(*arguments)
        best = min(best, perf_counter() - start)
    return best, result


class Suites:
    def __init__(self, data_dir: Path, scratch: Path, baselines: Path) -> None:
        self.data_dir, self.scratch, self.baselines = data_dir, scratch, baselines

    def _path(self, name: str) -> Path:
        if path := find_data(name, self.data_dir) or find_data(name, self.scratch):
            return path
        raise click.ClickException(f"{name} is not in {self.data_dir}; `lflc fetch` says where to get it")

    def _evaluate(self, name: str, algorithm: str, repeats: int = 1, *options: Any) -> Run:
        settings = ["-a", algorithm, "--repeats", repeats, "--format", "json", *options]
        return run(COMMAND, "evaluate", self._path(name), *settings)

    def _race(self, algorithm: str, recipe: str, splits: dict[str, int]) -> Rows:
        ratios = []
        for name, repeats in splits.items():
            ours = self._evaluate(name, algorithm, repeats, "-p", "scale=none")
            theirs = run(sys.executable, self.baselines, recipe, self._path(name), "--repeats", repeats)
            ratios.append(theirs.seconds / ours.seconds)
            yardstick = f"{recipe} {theirs.seconds:.1f} s, AP {theirs.precision:.3f}"
            yield [f"{algorithm}, {name} x {repeats}", str(ours), yardstick, f"{ratios[-1]:.1f}x"]
        yield [f"{algorithm}, geometric mean", "", recipe, f"**{geometric_mean(ratios):.1f}x**"]

    def _java(self, main: Any, *arguments: Any) -> Run:
        package.build(jar := self.scratch / "plugin.jar")
        return run(*java_command([str(jar), str(LIBRARIES / "*")], str(main)), *arguments)

    def _for_java(self, name: str, rows: Any, part: str) -> Path:
        data, path = load_dataset(self._path(name)), self.scratch / f"{name}-{part}.arff"
        attributes = [*(Attribute(label, "nominal", ("0", "1")) for label in data.label_names), *data.schema.features]
        with open(path, "w", encoding="utf-8") as stream:
            write_arff_matrix(stream, f"{name}: -C {data.Y.shape[1]}", attributes, join_columns([data.Y, data.X])[rows])
        return path

    def lift(self) -> Rows:
        return self._race(
            "lift", "lift-libsvm", TEN_SPLITS | {"cal500": 10, "bibtex": 3, "corel5k": 3, "corel16k001": 1}
        )

    def weka(self) -> Rows:
        """Fewer splits where the baseline is slowest, which can only lower our ratio."""
        return self._race("lift", "lift-weka", TEN_SPLITS | {"enron": 3, "slashdot": 5})

    def lflc(self) -> Rows:
        return self._race("lflc", "liftace-dense", {"yeast": 10, "enron": 10, "slashdot": 10, "bibtex": 1})

    def mulan(self) -> Rows:
        for name in ("scene", "yeast"):
            data = load_dataset(self._path(name))
            X, Y, new = data.X[::2], data.Y[::2], data.X[1::2]
            files = [self._for_java(name, slice(first, None, 2), str(first)) for first in (0, 1)]
            printed = self._java(
                PLUGINS / "examples" / "Timings.java", *files, self._path(name).with_name(f"{name}.xml")
            )
            java = {line.split()[0]: list(map(float, line.split()[1:])) for line in printed.output.splitlines()}
            for algorithm, plain in PLAIN.items():
                (fit, learner), (plain_fit, predictor) = timed(LEARNERS[algorithm]().fit, X, Y), timed(plain, X, Y)
                ours, others = (fit, timed(learner.predict_all, new)[0]), (plain_fit, timed(predictor, new)[0])
                for tool, theirs in (("MULAN", java[algorithm]), ("scikit-learn", others)):
                    figures = [f"{first:.3f} + {second:.3f} s" for first, second in (ours, theirs)]
                    ratios = f"{theirs[0] / ours[0]:.1f}x + {theirs[1] / ours[1]:.1f}x"
                    yield [f"{algorithm}, {name}, fit + predict", figures[0], f"{tool} {figures[1]}", ratios]
            for algorithm in ("lflc", "lflc-plus"):
                yield [
                    f"{algorithm}, {name}, one row through the plugin",
                    f"{1000 * java[algorithm][1] / len(new):.2f} ms",
                    "",
                    "",
                ]

    def plugin(self) -> Rows:
        file = self._for_java("yeast", slice(None), "all")
        meka, own = (
            self._java("meka.classifiers.multilabel.LFLC", "-t", file, "-x", 10),
            run(COMMAND, "evaluate", file, "--folds", 10),
        )
        yield ["lflc, yeast, 10 folds in MEKA", f"{meka.seconds:.1f} s", f"`lflc evaluate` {own.seconds:.1f} s", ""]

    def plus(self) -> Rows:
        for name, repeats in (
            TEN_SPLITS | {"cal500": 10, "languagelog": 10, "corel5k": 1, "bibtex": 1, "corel16k001": 1}
        ).items():
            plus, lflc = (self._evaluate(name, algorithm, repeats) for algorithm in ("lflc-plus", "lflc"))
            yield [f"lflc-plus, {name} x {repeats}", str(plus), f"lflc {lflc}", f"{lflc.seconds / plus.seconds:.1f}x"]

    def learners(self) -> Rows:
        for algorithm in LEARNERS:
            if algorithm not in ("lp", "lift", "lflc", "lflc-plus"):
                yield [f"{algorithm}, bibtex x 1", str(self._evaluate("bibtex", algorithm)), "", ""]

    def large(self) -> Rows:
        run(sys.executable, SCRIPTS / "make_large.py", self._path("bibtex"), self.scratch)
        for name in ("tmc2007", "rows-x10", "labels-x10", "dense-wide", "sparse-tall", "many-labels"):
            for algorithm in ("lflc", "lflc-plus") if name == "sparse-tall" else ("lflc",):
                yield [f"{algorithm}, {name} x 1", str(self._evaluate(name, algorithm)), "", ""]

    def cap(self) -> Rows:
        for name, caps in (("tmc2007", (200, 50)), ("bibtex", (50, 20))):
            for cap in caps:
                yield [
                    f"lflc, {name} x 1, max_centres={cap}",
                    str(self._evaluate(name, "lflc", 1, "-p", f"max_centres={cap}")),
                    "",
                    "",
                ]

    def overheads(self) -> Rows:
        commands = [COMMAND, "--help"], [sys.executable, "-c", "import click"]
        ours, bare = (1000 * median(timed(run, *command)[0] for _ in range(5)) for command in commands)
        yield ["`lflc --help`", f"{ours:.0f} ms", f"`import click` {bare:.0f} ms", ""]
        for repeats in (1, 10):
            two, one = (self._evaluate("bibtex", "lflc", repeats, "--jobs", jobs).seconds for jobs in (2, 1))
            yield [f"lflc, bibtex x {repeats}, two jobs", f"{two:.1f} s", f"one job {one:.1f} s", f"{one / two:.2f}x"]
        data = load_dataset(self._path("bibtex")).take(np.arange(0, 7395, 2))
        yield ["lflc, bibtex, `fit` in Python", f"{timed(LFLC().fit, data)[0]:.1f} s", "", ""]

    def arithmetic(self) -> Rows:
        """LFLC's heaviest step on text is k-means, whose time goes to multiplying sparse rows by 16 centres."""
        X, square = load_dataset(self._path("bibtex")).X, np.ones((2000, 2000), np.float32)
        table, result = (np.ones((rows, LANES), np.float32) for rows in X.shape[::-1])
        multiply = numba.njit(lambda *arguments: rows_times(*arguments))
        seconds = timed(multiply, as_rows(X, np.float32), np.arange(X.shape[0]), table, 0, result)[0]
        with serial_blas():
            ours, peak = 2e-9 * X.nnz * LANES / seconds, 2e-9 * 2000**3 / timed(np.dot, square, square)[0]
        yield [
            "k-means product, bibtex, one core",
            f"{ours:.0f} GFLOP/s",
            f"dense BLAS {peak:.0f} GFLOP/s",
            f"{ours / peak:.2f}x",
        ]


SUITES = [name for name in vars(Suites) if not name.startswith("_")]


@click.command(help=__doc__)
@click.argument("data_dir", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("names", metavar="[SUITE]...", nargs=-1, type=click.Choice(SUITES))
@click.option("--baselines", type=Path, default=SCRIPTS / "baselines.py", help="Another script with its arguments.")
def main(data_dir: Path, names: tuple[str, ...], baselines: Path) -> None:
    run(COMMAND, "evaluate", SCRIPTS.parent / "arff" / "digits.arff", "--repeats", 1)
    with tempfile.TemporaryDirectory() as scratch:
        for name in names or SUITES:
            for row in getattr(Suites(data_dir, Path(scratch), baselines), name)():
                click.echo(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main()
