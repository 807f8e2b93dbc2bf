"""Find the papers' data sets among a user's files, and tell a true copy from a stand-in."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from lflc_weka.data.dataset import Dataset
from lflc_weka.data.formats import is_data_file
from lflc_weka.data.label_columns import xml_beside
from lflc_weka.data.loading import load_dataset
from lflc_weka.data.text import plain_name
from lflc_weka.errors import LflcError, suggestion
from lflc_weka.experiments.published import SHAPES, Paper, Shape

# The second paper keeps the most frequent 2% of these data sets' terms.
CUT_DATASETS = ("rcv1subset1", "rcv1subset2", "eurlex-sm", "tmc2007")
KEPT_SHARE = 0.02
# The smallest of them, eurlex-sm, has this many. A copy with fewer has been cut by someone else.
FEWEST_UNCUT_FEATURES = 5000

# Without case or punctuation, the most faithful first.
_OTHER_FILE_NAMES = {
    "languagelog": ("langlog", "llog", "llogf"),
    "slashdot": ("slashdotf",),
    "corel5k": ("corel5ksparse",),
    "rcv1subset1": ("rcv1sub1", "rcv1subset1top944", "rcv1subset1binary"),
    "rcv1subset2": ("rcv1sub2", "rcv1subset2top944", "rcv1subset2binary"),
    "tmc2007": ("tmc2007500",),
}


@dataclass(frozen=True)
class PaperData:
    """A data set under the name that the papers know it by, if they do."""

    name: str
    path: Path
    data: Dataset

    @property
    def files(self) -> list[Path]:
        """The data file, and its label file if it has one."""
        xml = xml_beside(self.path)
        return [self.path, xml] if xml else [self.path]

    @property
    def needs_cut(self) -> bool:
        return self.name in CUT_DATASETS and self.data.X.shape[1] >= FEWEST_UNCUT_FEATURES

    @property
    def features(self) -> int:
        """How many the learners get."""
        in_file = len(self.data.schema.features)
        return int(KEPT_SHARE * in_file) if self.needs_cut else in_file

    @property
    def difference(self) -> str:
        """Why it only stands in for the papers' data set. Empty if it is that data set, or none of theirs."""
        if self.name not in SHAPES:
            return ""
        rows, labels = self.data.Y.shape
        ours = Shape(rows, self.features, labels)
        theirs = SHAPES[self.name]
        gaps = [f"{our} {part}, not {their}" for part, our, their in zip(Shape._fields, ours, theirs) if our != their]
        if gaps:
            return f"it has {' and '.join(gaps)}"
        if self.name in CUT_DATASETS and not self.needs_cut:
            return "it came already cut, perhaps to other terms than the paper's"
        return ""


def find_data(name: str, folder: Path) -> Path | None:
    """The file of a data set, in the folder or one below it."""
    paths = [path for pattern in ("*", "*/*") for path in sorted(folder.glob(pattern)) if is_data_file(path)]
    # ARFF first, since the papers' data was published in that form.
    paths.sort(key=lambda path: plain_name(path).suffix.lower() != ".arff")
    for stem in (_bare(name), *_OTHER_FILE_NAMES.get(name, ())):
        for path in paths:
            if _bare(plain_name(path).stem) == stem:
                return path
    return None


def paper_data(paper: Paper, wanted: Sequence[str], folder: Path) -> tuple[list[PaperData], list[str]]:
    """The wanted data sets that are at hand, and the names of the paper's that are missing.

    A wanted one is a name of the paper's, or any data file or its name in the folder. With none, all the paper's are.
    """
    paths: dict[str, Path] = {}
    missing = []
    for text in dict.fromkeys(wanted or paper.datasets):
        path = _locate(text, folder)
        if path is None and text in paper.datasets:
            missing.append(text)
        elif path is None:
            raise LflcError(
                f"{text!r} is not in this paper{suggestion(text, paper.datasets)}, nor a data file in {folder}. "
                f"Choose from {', '.join(paper.datasets)}"
            )
        elif paths.setdefault(_name_of(path), path) != path:
            raise LflcError(f"Both {paths[_name_of(path)]} and {path} are {_name_of(path)}. Run them one at a time")
    return [PaperData(name, path, load_dataset(path)) for name, path in paths.items()], missing


def _locate(text: str, folder: Path) -> Path | None:
    files = [path for path in (Path(text), folder / text) if path.is_file() and is_data_file(path)]
    return files[0] if files else find_data(text, folder)


def _name_of(path: Path) -> str:
    stem = plain_name(path).stem
    known = (name for name in SHAPES if _bare(stem) in (_bare(name), *_OTHER_FILE_NAMES.get(name, ())))
    return next(known, stem)


def _bare(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())
