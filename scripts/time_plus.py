"""Time lflc-plus beside its rivals, for docs/lflc-plus.md.

    python scripts/time_plus.py ../shared [serving] [low] [lightgbm] [growth]

The folder has data/ and bench/rivals.py. Every time is of `fit` or `predict_proba` alone, once the code is compiled.
"""

import resource
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import click
import numpy as np

from lflc_weka import LFLCPlus, load, load_dataset, measure, user_code
from lflc_weka.data.dataset import Dataset
from lflc_weka.numerics.matrices import Array

RIVAL_LABELS = 24
"""LightGBM fits each label alone, so it is timed on about this many, evenly spread, and scaled up."""


class Seconds(NamedTuple):
    wall: float
    processor: float

    def __str__(self) -> str:
        return f"{self.wall:.1f} s ({self.processor:.1f} CPU s)"

    def ratio_to(self, other: Seconds) -> str:
        return f"{self.wall / other.wall:.1f} times ({self.processor / other.processor:.1f} in CPU s)"


def timed(work: Callable[..., Any], *arguments: Any) -> Seconds:
    wall = time.perf_counter()
    processor = time.process_time()
    work(*arguments)
    return Seconds(time.perf_counter() - wall, time.process_time() - processor)


def generated(rows: int) -> tuple[Array, Array]:
    """128 features and 80 labels, which are noisy views of ten topics. Each label is true in a twentieth of rows."""
    rng = np.random.default_rng(0)
    topics = rng.normal(size=(rows, 10))
    X = topics @ rng.normal(size=(10, 128)) + 2 * rng.normal(size=(rows, 128))
    scores = topics @ rng.normal(size=(10, 80)) + rng.normal(size=(rows, 80))
    return X, scores > np.quantile(scores, 0.95, axis=0)


class Timings:
    def __init__(self, folder: Path, jobs: int) -> None:
        self.folder = folder
        self.jobs = jobs

    def _data(self, name: str) -> Dataset:
        return load_dataset(self.folder / "data" / f"{name}.arff.gz")

    def _plus(self, **parameters: Any) -> Any:
        return LFLCPlus(random_state=1, n_jobs=self.jobs, **parameters)

    def _rival(self, name: str) -> Any:
        return user_code.find(f"{self.folder / 'bench' / 'rivals.py'}:{name}")(n_jobs=self.jobs)

    def warm_up(self) -> None:
        data = self._data("medical")
        self._plus(block_rows=100).fit(data).predict(data.X[:1])
        self._plus(block_rows=100).fit(*generated(200))

    def serving(self) -> None:
        test = self._data("delicious-test")
        model = self._plus()
        seconds = timed(model.fit, self._data("delicious-train"))
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "delicious.lflc"
            model.save(path)
            click.echo(f"delicious: fit {seconds}, a model of {path.stat().st_size / 1e6:.0f} MB")
            model = load(path)
        times = [timed(model.predict_proba, test.X[row]) for row in range(300)]
        wall, processor = 1000 * np.median(times, axis=0)
        click.echo(f"delicious: one row {wall:.2f} ms ({processor:.2f} CPU ms), the median of 300")

    def low(self) -> None:
        train = self._data("delicious-train")
        test = self._data("delicious-test")
        times = []
        for name, model in (("napkinXC", self._rival("LabelTree")), ("effort=low", self._plus(effort="low"))):
            times.append(timed(model.fit, train.X, train.Y))
            precision = measure(test.Y, model.predict_proba(test.X), names="precision_at_5").overall["precision_at_5"]
            click.echo(f"delicious, {name}: fit {times[-1]}, P@5 {100 * precision:.1f}")
        click.echo(f"delicious, effort=low: {times[0].ratio_to(times[1])} as fast")

    def lightgbm(self) -> None:
        for name in ("tmc2007-500", "bibtex-train", "corel5k", "rcv1subset1"):
            data = self._data(name)
            ours = timed(self._plus().fit, data)
            some_labels = data.Y[:, :: max(data.Y.shape[1] // RIVAL_LABELS, 1)]
            partial = timed(self._rival("LightGBM").fit, data.X, some_labels)
            theirs = Seconds(*np.multiply(partial, data.Y.shape[1] / some_labels.shape[1]))
            click.echo(f"{name}: {ours}, LightGBM {theirs}: {theirs.ratio_to(ours)} as fast")

    def growth(self) -> None:
        small = timed(self._plus().fit, *generated(20_000))
        large = timed(self._plus().fit, *generated(200_000))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        click.echo(f"20,000 rows: {small}; 200,000: {large}: {large.ratio_to(small)}; peak {peak / 2**30:.1f} GB")


PARTS = ("serving", "low", "lightgbm", "growth")


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("-j", "--jobs", default=2, show_default=True, help="Threads, for both sides.")
def main(folder: Path, parts: tuple[str, ...], jobs: int) -> None:
    timings = Timings(folder, jobs)
    timings.warm_up()
    for part in parts or PARTS:
        getattr(timings, part)()


if __name__ == "__main__":
    main()
