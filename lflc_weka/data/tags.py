"""A column that lists each row's labels: ``billing;login``, or ``["billing", "login"]``."""

import ast
import json
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from lflc_weka.data import limits
from lflc_weka.data.arff_syntax import QUOTED
from lflc_weka.data.label_values import Mark, mark_of
from lflc_weka.data.names import folded
from lflc_weka.data.table import Attribute, Coded, Table
from lflc_weka.errors import excerpt
from lflc_weka.numerics.matrices import Matrix

LIST = "list"
SEPARATORS = ("|", ";", ",")
DEFAULT_SEPARATOR = ";"

_BRACKETED = re.compile(r"\[.*\]|\{.*\}|\(\s*(['\"].*)?\)|set\(\)", re.DOTALL)
_ITEM = re.compile(rf"({QUOTED})|([^\s,'\"][^,]*)", re.DOTALL)
_ANGLED = re.compile(r"(<[^<>]+>)+")


class Tags(NamedTuple):
    column: Attribute
    """The column, whose ``spelling`` is its separator, or ``LIST``."""
    names: tuple[str, ...]
    Y: Matrix


def holds_tags(table: Table, column: int) -> bool:
    """Whether a table's only label column lists labels, and is not a label itself."""
    if table.attributes[column].kind not in ("string", "nominal"):
        return False
    coded = table.coded(column)
    counts = np.bincount(coded.places)
    others = {text: count for text, count in zip(coded.texts, counts) if text and mark_of(text) == Mark.INVALID}
    if any(_is_list(text) or any(separator in text for separator in SEPARATORS) for text in others):
        return True
    filled = sum(count for text, count in zip(coded.texts, counts) if text)
    worded = sum(count for text, count in others.items() if not re.fullmatch(r"[-+.\d]+", text))
    return worded > filled / 2


def read_tags(table: Table, column: int, known: Sequence[str] = (), spelling: str = "") -> Tags:
    """The labels are the ``known`` ones, and then the others in the order in which they first occur."""
    coded = table.coded(column)
    splitter = _Splitter([text for text in coded.texts if text], known, spelling)
    names = list(known)
    label_of = {folded(name): label for label, name in enumerate(known)}
    label_lists: list[list[int]] = [[] for _ in coded.texts]
    _, first_rows = np.unique(coded.places, return_index=True)
    for place in np.argsort(first_rows).tolist():
        try:
            tags = splitter.split(coded.texts[place])
        except (ValueError, SyntaxError):
            message = f"{excerpt(coded.texts[place] or '')} is not a list of tags"
            raise table.error(table.lines()[first_rows[place]], message) from None
        for tag in tags:
            label = label_of.setdefault(folded(tag), len(names))
            if label == len(names):
                names.append(tag)
            label_lists[place].append(label)
    limits.check_columns(table.path, None, len(names))
    attribute = Attribute(table.attributes[column].name, "string", spelling=splitter.spelling)
    return Tags(attribute, tuple(names), _indicators(table, coded, label_lists, len(names)))


def join_tags(tags: Sequence[str], spelling: str) -> str:
    """One cell, which ``read_tags`` reads back as the same tags."""
    if spelling == LIST or any(spelling in tag for tag in tags):
        return json.dumps(list(tags), ensure_ascii=False)
    return spelling.join(tags)


def _is_unknown(text: str | None) -> bool:
    return text is None or text.strip() == "?"


def _is_list(text: str) -> bool:
    return bool(_BRACKETED.fullmatch(text) or _ANGLED.fullmatch(text))


def _indicators(table: Table, coded: Coded, label_lists: list[list[int]], width: int) -> Matrix:
    unknown = np.array([_is_unknown(text) for text in coded.texts])
    limits.check_memory(table.path, 16 * width * int(unknown[coded.places].sum()))
    rows = [range(width) if is_unknown else sorted(set(labels)) for labels, is_unknown in zip(label_lists, unknown)]
    lengths = [len(row) for row in rows]
    values = np.repeat(np.where(unknown, np.nan, 1).astype(np.float32), lengths)
    labels = np.array([label for row in rows for label in row], dtype=int)
    distinct = sparse.csr_matrix((values, labels, np.cumsum([0, *lengths])), shape=(len(rows), width))
    return distinct[coded.places]


class _Splitter:
    """Finds what stands between the tags of a column, and splits its cells there."""

    def __init__(self, cells: list[str], known: Sequence[str], trained_spelling: str) -> None:
        self.whole_tags = {folded(tag) for tag in known}
        plain = [cell for cell in cells if not _is_list(cell) and folded(cell) not in self.whole_tags]
        self.separator = _find_separator(plain, trained_spelling)
        self.spelling = LIST if any(map(_is_list, cells)) and not plain else self.separator
        self.seen = {folded(part) for cell in plain for part in cell.split(self.separator)} | self.whole_tags

    def split(self, cell: str | None) -> list[str]:
        if cell is None or _is_unknown(cell):
            return []
        if folded(cell) in self.whole_tags:
            parts = [cell]
        elif _is_list(cell):
            parts = _list_items(cell)
        elif cell.startswith("[") and "]" not in cell:
            raise ValueError("the list is not closed")
        else:
            parts = [tag for part in cell.split(self.separator) for tag in self._at_other_separator(part)]
        return [part.strip() for part in parts if part.strip()]

    def _at_other_separator(self, part: str) -> list[str]:
        """People who type tags mix separators. A comma may also be part of a tag, so its sides must be tags too."""
        pieces = re.split("[|;,]", part)
        are_tags = folded(part) not in self.whole_tags and all(folded(piece) in self.seen for piece in pieces)
        return pieces if are_tags else [part]


def _find_separator(cells: list[str], trained_spelling: str) -> str:
    for separator in SEPARATORS:
        if any(separator in cell for cell in cells):
            return separator
    if any("\n" in cell for cell in cells):
        return "\n"
    if trained_spelling:
        return DEFAULT_SEPARATOR if trained_spelling == LIST else trained_spelling
    # Tags of several words, such as "feature request", have more words than cells; words that are combined have fewer.
    distinct_words = {word for cell in cells for word in folded(cell).split()}
    return " " if len(distinct_words) < len(set(map(folded, cells))) else DEFAULT_SEPARATOR


def _list_items(cell: str) -> list[str]:
    """The items of a list as JSON, Python, NumPy, PostgreSQL or Stack Exchange writes it."""
    if cell.startswith("<"):
        return cell[1:-1].split("><")
    items = []
    for quoted, bare in _ITEM.findall(cell.removeprefix("set")[1:-1]):
        if quoted:
            items.append(json.loads(quoted, strict=False) if quoted[0] == '"' else ast.literal_eval(quoted))
        elif re.fullmatch(r"[\d\s]+", bare):
            items.extend(bare.split())
        elif re.search(r'[][{}"]', bare):
            raise ValueError("a list holds more than tags")
        elif bare.strip() not in ("null", "None"):
            items.append(bare)
    return items
