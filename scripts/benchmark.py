"""Measure the figures of docs/speed.md, and print its tables row by row.

    python scripts/benchmark.py DATA_DIR [SUITE...] [--only NAME]...

All suites take about an hour on two cores; run nothing else meanwhile. It needs GNU time and, for the suites
`mulan` and `plugin`, a JDK and the jars that scripts/build_jars.py gathers.
"""

import sys
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import click
from build_jars import LIBRARIES, PLUGINS
from make_large import NAMES as GENERATED
from timing import CHECKOUT, Run, TableRows, best_of_three, lflc, medians_in_turns, print_table, run

from lflc_weka import load_dataset
from lflc_weka.bridge.hosts import java_command
from lflc_weka.data.table import Attribute
from lflc_weka.data.writers import write_arff_matrix
from lflc_weka.experiments.paper_data import find_data
from lflc_weka.learners.resolver import resolve
from lflc_weka.numerics.matrices import join_columns
from lflc_weka.plugin import package

SCRIPTS = CHECKOUT / "scripts"
DIGITS = CHECKOUT / "arff" / "digits.arff"
TEN_SPLITS = dict.fromkeys(("scene", "yeast", "enron", "slashdot"), 10)
OTHER_LEARNERS = (
    *("lift", "liftace", "lf-lelc", "lift-mddm", "lift-insdif", "lift-mlf"),
    *("br", "cc", "clr", "rakel", "mlknn", "llsf"),
)


@dataclass
class Suites:
    """Each public method is a suite, and yields one table."""

    data_dir: Path
    scratch: Path
    generated: Path
    baselines: Path
    earlier: Path | None
    only: tuple[str, ...]

    def large(self) -> TableRows:
        yield ["Data, one split", "LFLC", *(["The earlier checkout", "Speed-up"] if self.earlier else [])]
        for name in self._chosen(["tmc2007", *GENERATED]):
            ours = self._evaluate(name, "lflc")
            if self.earlier:
                before = self._evaluate(name, "lflc", checkout=self.earlier)
                yield [name, str(ours), str(before), f"{before.seconds / ours.seconds:.1f}x"]
            else:
                yield [name, str(ours)]

    def jobs(self) -> TableRows:
        yield ["LFLC on", "One job", "Two jobs", "Speed-up"]
        for name, repeats in (("tmc2007", 1), ("bibtex", 10)):
            if self._chosen([name]):
                commands = [partial(self._evaluate, name, "lflc", repeats, "--jobs", jobs) for jobs in (1, 2)]
                one, two = medians_in_turns(commands)
                yield [f"{name} x {repeats}", f"{one:.1f} s", f"{two:.1f} s", f"{one / two:.2f}x"]

    def start(self) -> TableRows:
        yield ["`lflc evaluate` on digits, one split", "First run", "Later runs", "Compiling"]
        checkouts = {"This checkout": CHECKOUT} | ({"The earlier checkout": self.earlier} if self.earlier else {})
        later_runs = [partial(lflc, "evaluate", DIGITS, "--repeats", 1, checkout=own) for own in checkouts.values()]
        first_runs = [partial(self._with_empty_cache, command) for command in later_runs]
        for name, first, later in zip(checkouts, medians_in_turns(first_runs), medians_in_turns(later_runs)):
            yield [name, f"{first:.1f} s", f"{later:.2f} s", f"{first - later:.1f} s"]

    def help(self) -> TableRows:
        yield ["`lflc --help`", "`import click`"]
        ours, _ = best_of_three(lflc, "--help")
        bare, _ = best_of_three(run, sys.executable, "-c", "import click")
        yield [f"{1000 * ours:.0f} ms", f"{1000 * bare:.0f} ms"]

    def lflc(self) -> TableRows:
        return self._race("lflc", "liftace-dense", {"yeast": 10, "enron": 10, "slashdot": 10, "bibtex": 1})

    def lift(self) -> TableRows:
        splits = TEN_SPLITS | {"cal500": 10, "bibtex": 3, "corel5k": 3, "corel16k001": 1}
        return self._race("lift", "lift-libsvm", splits)

    def weka(self) -> TableRows:
        """Fewer splits where the baseline is slowest, which can only lower our ratio."""
        return self._race("lift", "lift-weka", TEN_SPLITS | {"enron": 3, "slashdot": 5})

    def cap(self) -> TableRows:
        yield ["LFLC, one split", "`max_centres=200`", "`max_centres=50`"]
        for name in self._chosen(["tmc2007", "rows-x10"]):
            yield [name, *(str(self._evaluate(name, "lflc", 1, "-p", f"max_centres={cap}")) for cap in (200, 50))]

    def plus(self) -> TableRows:
        yield ["Data", "lflc-plus", "LFLC"]
        single = dict.fromkeys(("corel5k", "bibtex", "corel16k001", "sparse-tall"), 1)
        splits = TEN_SPLITS | {"cal500": 10, "languagelog": 10} | single
        for name in self._chosen(splits):
            runs = [self._evaluate(name, algorithm, splits[name]) for algorithm in ("lflc-plus", "lflc")]
            yield [f"{name} x {splits[name]}", *map(str, runs)]

    def learners(self) -> TableRows:
        yield ["Learner", "bibtex, one split"]
        for algorithm in self._chosen(OTHER_LEARNERS):
            yield [algorithm, str(self._evaluate("bibtex", algorithm))]

    def mulan(self) -> TableRows:
        from baselines import PLAIN

        yield ["Fit + predict, seconds", "Ours", "MULAN", "scikit-learn"]
        for name in self._chosen(["scene", "yeast"]):
            data = load_dataset(self._path(name))
            train = data.take(range(0, len(data.Y), 2))
            new = data.X[1::2]
            in_java = self._timings_in_java(name)
            for algorithm, plain in PLAIN.items():
                fit, model = best_of_three(resolve(algorithm).train, train)
                plain_fit, predictor = best_of_three(plain, train.X, train.Y)
                ours = (fit, best_of_three(model.predict, new)[0])
                theirs = (plain_fit, best_of_three(predictor, new)[0])
                pairs = (ours, in_java[algorithm], theirs)
                yield [f"{algorithm}, {name}", *(f"{fitting:.3f} + {predicting:.3f}" for fitting, predicting in pairs)]
            for algorithm in ("lflc", "lflc-plus"):
                milliseconds = 1000 * in_java[algorithm][1] / len(new)
                yield [f"{algorithm}, {name}, one row through the plugin", f"{milliseconds:.2f} ms", "", ""]

    def plugin(self) -> TableRows:
        yield ["LFLC, 10 folds", "In MEKA", "`lflc evaluate`"]
        file = self._for_java("yeast", slice(None), "all")
        in_meka = self._java("meka.classifiers.multilabel.LFLC", "-t", file, "-x", 10)
        own = lflc("evaluate", file, "--folds", 10)
        yield ["yeast", f"{in_meka.seconds:.1f} s", f"{own.seconds:.1f} s"]

    def _chosen(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if not self.only or name in self.only]

    def _with_empty_cache(self, command: Callable[..., Run]) -> Run:
        return command(NUMBA_CACHE_DIR=tempfile.mkdtemp(dir=self.scratch))

    def _path(self, name: str) -> Path:
        if name in GENERATED:
            path = self.generated / f"{name}.arff"
            if not path.exists():
                run(sys.executable, SCRIPTS / "make_large.py", self._path("bibtex"), self.generated)
            return path
        found = find_data(name, self.data_dir)
        if not found:
            raise click.ClickException(f"{name} is not in {self.data_dir}; `lflc fetch` says where to get it")
        return found

    def _evaluate(self, name: str, algorithm: str, repeats: int = 1, *options: Any, checkout: Path = CHECKOUT) -> Run:
        settings = ["-a", algorithm, "--repeats", repeats, "--format", "json", *options]
        return lflc("evaluate", self._path(name), *settings, checkout=checkout)

    def _race(self, algorithm: str, baseline: str, splits: dict[str, int]) -> TableRows:
        yield ["Data", algorithm.upper(), f"`{baseline}`", "Speed-up"]
        ratios = []
        for name in self._chosen(splits):
            # Our runs are short enough for one hiccup of the machine to show.
            runs = [self._evaluate(name, algorithm, splits[name], "-p", "scale=none") for _ in range(3)]
            ours = sorted(runs, key=lambda one: one.seconds)[1]
            theirs = run(sys.executable, self.baselines, baseline, self._path(name), "--repeats", splits[name])
            ratios.append(theirs.seconds / ours.seconds)
            their_figures = f"{theirs.seconds:.1f} s, AP {theirs.precision:.3f}"
            yield [f"{name} x {splits[name]}", str(ours), their_figures, f"{ratios[-1]:.1f}x"]
        if len(ratios) > 1:
            yield ["Geometric mean", "", "", f"**{geometric_mean(ratios):.1f}x**"]

    def _timings_in_java(self, name: str) -> dict[str, tuple[float, float]]:
        """For each learner, the seconds to fit on the even rows and to predict the odd ones."""
        files = [self._for_java(name, slice(first, None, 2), str(first)) for first in (0, 1)]
        xml = self._path(name).with_name(f"{name}.xml")
        lines = self._java(PLUGINS / "examples" / "Timings.java", *files, xml).output.splitlines()
        return {learner: (float(fit), float(predict)) for learner, fit, predict in map(str.split, lines)}

    def _java(self, main: Any, *arguments: Any) -> Run:
        jar = self.scratch / "plugin.jar"
        package.build(jar)
        return run(*java_command([str(jar), str(LIBRARIES / "*")], str(main)), *arguments)

    def _for_java(self, name: str, rows: slice, part: str) -> Path:
        data = load_dataset(self._path(name))
        labels = [Attribute(label, "nominal", ("0", "1")) for label in data.label_names]
        table = join_columns([data.Y, data.X])[rows]
        path = self.scratch / f"{name}-{part}.arff"
        with open(path, "w", encoding="utf-8") as stream:
            write_arff_matrix(stream, f"{name}: -C {len(labels)}", [*labels, *data.schema.features], table)
        return path


SUITES = [name for name in vars(Suites) if not name.startswith("_")]
FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)


@click.command(help=__doc__)
@click.argument("data_dir", type=FOLDER)
@click.argument("names", metavar="[SUITE]...", nargs=-1, type=click.Choice(SUITES))
@click.option("--only", metavar="NAME", multiple=True, help="Only this data set, or in `learners` this learner.")
@click.option("--generated", type=FOLDER, help="Keep the generated data sets here, and use those that are there.")
@click.option("--earlier", type=FOLDER, help="Another checkout, to time beside this one in `large` and `start`.")
@click.option("--baselines", type=Path, default=SCRIPTS / "baselines.py", help="Another script with its arguments.")
def main(
    data_dir: Path,
    names: tuple[str, ...],
    only: tuple[str, ...],
    generated: Path | None,
    earlier: Path | None,
    baselines: Path,
) -> None:
    # Compile the loops now, so that no figure includes it. Those for sparse rows need a sparse data set.
    samples = [DIGITS, *filter(None, [find_data("enron", data_dir)])]
    for checkout, sample, algorithm in product(filter(None, [CHECKOUT, earlier]), samples, ("lflc", "lflc-plus")):
        lflc("evaluate", sample, "-a", algorithm, "--repeats", 1, checkout=checkout)
    with tempfile.TemporaryDirectory() as scratch:
        suites = Suites(data_dir, Path(scratch), generated or Path(scratch), baselines, earlier, only)
        for name in names or SUITES:
            print_table(getattr(suites, name)())


if __name__ == "__main__":
    main()
