"""The two papers' experiments, and how a figure of ours compares with theirs."""

import csv
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from lflc_weka.data.dataset import load_dataset
from lflc_weka.data.text import plain_name
from lflc_weka.evaluation.measure_names import MEASURES
from lflc_weka.evaluation.recipe import Recipe, unfitted
from lflc_weka.evaluation.splits import Protocol
from lflc_weka.experiments.grid import Entry

UNCUT_FEATURES = 5000


class Paper(NamedTuple):
    algorithms: tuple[str, ...]
    datasets: tuple[str, ...]


PAPERS = {
    "lflc": Paper(
        ("lflc", "br", "clr", "rakel", "llsf", "lift", "liftace", "lf-lelc"),
        ("cal500", "languagelog", "enron", "image", "scene", "yeast", "slashdot", "corel5k", "bibtex", "corel16k001"),
    ),
    "lift-variants": Paper(
        ("lift", "br", "mlknn", "lift-insdif", "lift-mddm", "lift-mlf"),
        (
            *("enron", "image", "scene", "yeast", "slashdot", "corel5k"),
            *("rcv1subset1", "rcv1subset2", "bibtex", "corel16k001", "eurlex-sm", "tmc2007"),
        ),
    ),
}
_OTHER_FILE_NAMES = {
    "languagelog": ("langlog", "llog", "llogf"),
    "slashdot": ("slashdotf",),
    "corel5k": ("corel5ksparse",),
    "tmc2007": ("tmc2007500",),
}


@cache
def published() -> dict[tuple[str, str, str, str], tuple[float, float]]:
    """The mean and standard deviation for each (paper, data set, algorithm, measure) that survives."""
    with open(Path(__file__).with_name("published.csv"), encoding="utf-8") as stream:
        rows = list(csv.reader(stream))[1:]
    return {
        (paper, data, algorithm, name): (float(mean), float(std)) for paper, data, algorithm, name, mean, std in rows
    }


def verdict(name: str, ours: float, mean: float, std: float) -> str:
    """``match`` within max(0.01, 2 std), with 0.003 for Hamming loss; beyond that, ``better`` or ``worse``."""
    gain = mean - ours if MEASURES[name].lower_is_better else ours - mean
    if abs(gain) <= max(0.003 if name == "hamming_loss" else 0.01, 2 * std):
        return "match"
    return "better" if gain > 0 else "worse"


def find_data(name: str, folder: Path) -> Path | None:
    def bare(text: str) -> str:
        return re.sub(r"[^a-z0-9]", "", text.lower())

    files = [path for pattern in ("*/*", "*") for path in sorted(folder.glob(pattern), reverse=True)]
    found = {bare(plain_name(path).stem): path for path in files if plain_name(path).suffix.lower() == ".arff"}
    return next((found[stem] for stem in (bare(name), *_OTHER_FILE_NAMES.get(name, ())) if stem in found), None)


def paper_entry(name: str, path: Path, algorithms: list[str], protocol: Protocol, base: str | None) -> Entry:
    data = load_dataset(path)
    data.require_complete()
    settings: dict[str, object] = {"scale": "none"}
    if name.startswith(("rcv1", "eurlex", "tmc")) and data.X.shape[1] > UNCUT_FEATURES:
        settings["top_features"] = 0.02
    recipes = []
    for algorithm in algorithms:
        own: dict[str, object] = {"hard": True} if algorithm == "br" else {}
        own |= {"base": base} if base and "base" in unfitted(algorithm).get_params() else {}
        recipes.append(Recipe(algorithm, settings | own))
    return Entry(name, data, protocol, recipes)
