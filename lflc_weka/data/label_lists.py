"""A column whose cells mark every label: ``[0, 1, 0]``, or ``{"billing": true, "login": false}``."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress

from lflc_weka.data.label_values import Mark, mark_of
from lflc_weka.data.schema import numbered_labels
from lflc_weka.data.table import Coded

_MARKED_NAME = re.compile(r"""("(?:[^"\\]|\\.)*"|'[^']*')\s*:\s*([^,}]*)""")

Marks = dict[str, Mark]


class UnclearMarks(ValueError):
    """A cell that does not say yes or no for each label."""

    def __init__(self, place: int) -> None:
        super().__init__("must mark each label with 1 or 0, as the other cells do")
        self.place = place


def as_tags(coded: Coded, known: Sequence[str]) -> tuple[Coded, list[str]]:
    """The column as lists of its positive labels, and the names of all. Any other column stays as it is.

    Raises ``UnclearMarks``.
    """
    cells = {place: text for place, text in enumerate(coded.texts) if text and text.strip() != "?"}
    marked = _objects(cells) or _vectors(cells, known)
    texts = list(coded.texts)
    for place, marks in marked.items():
        if {Mark.UNKNOWN, Mark.INVALID, Mark.BLANK} & set(marks.values()):
            raise UnclearMarks(place)
        texts[place] = json.dumps([name for name, mark in marks.items() if mark == Mark.POSITIVE])
    names = dict.fromkeys(name for marks in marked.values() for name in marks)
    return coded._replace(texts=texts), list(names)


def _objects(cells: dict[int, str]) -> dict[int, Marks]:
    marked = {}
    for place, text in cells.items():
        if text.startswith("{") and _MARKED_NAME.match(text[1:].lstrip()):
            pairs = _MARKED_NAME.findall(text)
            marked[place] = {_name(quoted): mark_of(mark) for quoted, mark in pairs}
    return marked


def _name(quoted: str) -> str:
    with suppress(ValueError):
        return json.loads(quoted)
    return quoted[1:-1]


def _vectors(cells: dict[int, str], known: Sequence[str]) -> dict[int, Marks]:
    """``[0, 1]`` may also list the tags 0 and 1, but then no cell would hold a number twice."""
    items = {}
    for place, text in cells.items():
        items[place] = text[1:-1].replace(",", " ").split()
        if not text.startswith("[") or any(mark_of(item) == Mark.INVALID for item in items[place]):
            return {}
    names = numbered_labels(max(map(len, items.values()), default=0))
    if tuple(known) != names and all(len(set(row)) == len(row) for row in items.values()):
        return {}
    for place, row in items.items():
        if len(row) != len(names):
            raise UnclearMarks(place)
    return {place: dict(zip(names, map(mark_of, row))) for place, row in items.items()}
