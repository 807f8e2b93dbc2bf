"""The earlier home of the measures' names, until its last caller imports the registry."""

from lflc_weka.evaluation.conventions import CONVENTIONS
from lflc_weka.evaluation.registry import MEASURES, PAPER_MEASURES, find_measure, heading, title
from lflc_weka.evaluation.registry import choose_measures as _choose

__all__ = ["CONVENTIONS", "MEASURES", "PAPER_MEASURES", "check_measure", "choose_measures", "heading", "title"]


def check_measure(name: str) -> str:
    find_measure(name)
    return name


def choose_measures(text: str) -> list[str]:
    return list(_choose(text))
