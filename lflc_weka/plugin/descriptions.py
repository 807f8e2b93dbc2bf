"""What Weka's windows show of a learner and its model."""

import re
from typing import NamedTuple

from lflc_weka.evaluation.assignments import options_text
from lflc_weka.learners.core.learner import Learner
from lflc_weka.model import Model
from lflc_weka.reports.label_trees import model_trees_text

_PAPER = re.compile(
    r"(?!After |Reconstructed )"  # such a learner is not the paper's own, so its citation stays whole
    r"(?P<authors>.+? and [^,]+|[^,]+), (?P<title>.+), (?P<venue>[^,]+?)( (?P<volume>\d+))?, (?P<year>\d{4})"
)
_SETTINGS_NOT_SHOWN = ("n_jobs", "nominal", "estimator", "classpath")


class Paper(NamedTuple):
    """A BibTeX entry."""

    kind: str
    fields: dict[str, str]


def paper_of(learner: Learner) -> Paper:
    """The learner's citation, split into fields if it reads "A, B and C, Title, Venue, Year".

    A venue that ends in a volume is taken for a journal.
    """
    parts = _PAPER.fullmatch(learner.citation)
    if not parts:
        author = learner.display_name or learner.name
        return Paper("misc", {"author": author, "title": learner.citation or "No citation is declared"})
    fields = {"author": parts["authors"].replace(", ", " and "), "title": parts["title"], "year": parts["year"]}
    if parts["volume"]:
        return Paper("article", fields | {"journal": parts["venue"], "volume": parts["volume"]})
    return Paper("inproceedings", fields | {"booktitle": parts["venue"]})


def describe(learner: Learner, model: Model) -> str:
    """The learner with its settings, the size of its training data, and its label trees if it has any."""
    settings = {
        name: value
        for name, value in learner.settings().items()
        if value is not None and name not in _SETTINGS_NOT_SHOWN
    }
    lines = [
        f"{learner.name} {options_text(settings)}",
        f"Trained on {model.summary.rows} rows with {model.label_count} labels",
        "",
        # Java's consoles and result files often cannot show other characters than these.
        model_trees_text(model).translate(str.maketrans("│├└─", "||`-")),
    ]
    return "\n".join(lines).rstrip()
