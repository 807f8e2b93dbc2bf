"""A column that lists each row's labels: ``billing;login``, or ``["billing", "login"]``."""

import ast
import json
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from lflc_weka.data import limits, words
from lflc_weka.data.arff_syntax import QUOTED
from lflc_weka.data.label_lists import UnclearMarks, as_tags
from lflc_weka.data.label_values import Mark, mark_of
from lflc_weka.data.names import folded
from lflc_weka.data.table import Attribute, Coded, Table
from lflc_weka.errors import excerpt
from lflc_weka.numerics.matrices import Matrix

LIST = "list"
SEPARATORS = ("|", ";", ",", "\uff5c", "\uff1b", "\uff0c", "\u3001")
"""The last four are those of Chinese text."""
JOINERS = ("/", "+")
"""These are also part of tags such as CI/CD and C++."""
DEFAULT_SEPARATOR = ";"

_FULL_WIDTH = {"|": "\uff5c", ";": "\uff1b", ",": "\uff0c"}
_BRACKETED = re.compile(r"\[.*\]|\{.*\}|\(\s*(['\"].*)?\)|c\(\".*\)|set\(\)", re.DOTALL)
_ITEM = re.compile(rf"({QUOTED})|([^\s,'\"][^,]*)", re.DOTALL)
_ANY_SEPARATOR = re.compile(f"[{''.join(SEPARATORS)}]")
_QUOTED_TAG = '"[^"]+"'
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
    if any(_is_list(text) or _ANY_SEPARATOR.search(text) for text in others):
        return True
    if any(re.fullmatch(r"\d+( \d+)+", text) for text in others):
        return True
    filled = sum(count for text, count in zip(coded.texts, counts) if text)
    worded = sum(count for text, count in others.items() if not re.fullmatch(r"[-+.\d]+", text))
    return bool(worded > filled / 2)


def read_tags(table: Table, column: int, known: Sequence[str] = (), spelling: str = "") -> Tags:
    """The labels are the ``known`` ones, and then the others in the order in which they first occur."""
    coded = table.coded(column)
    _, first_rows = np.unique(coded.places, return_index=True)
    try:
        coded, marked_names = as_tags(_without_placeholders(coded, known), known)
    except UnclearMarks as error:
        message = f"{excerpt(coded.texts[error.place] or '')} {error}"
        raise table.error(table.lines()[first_rows[error.place]], message) from None
    splitter = _Splitter([text for text in coded.texts if text], known, spelling)
    names = list(known)
    label_of = {folded(name): label for label, name in enumerate(known)}
    for name in marked_names:
        _add_label(name, names, label_of)
    label_lists: list[list[int]] = [[] for _ in coded.texts]
    for place in np.argsort(first_rows).tolist():
        try:
            tags = splitter.split(coded.texts[place])
        except ValueError, SyntaxError:
            message = f"{excerpt(coded.texts[place] or '')} is not a list of tags"
            raise table.error(table.lines()[first_rows[place]], message) from None
        label_lists[place] = [_add_label(tag, names, label_of) for tag in tags]
    limits.check_columns(table.path, None, len(names))
    attribute = Attribute(table.attributes[column].name, "string", spelling=splitter.spelling)
    return Tags(attribute, tuple(names), _indicators(table, coded, label_lists, len(names)))


def _add_label(tag: str, names: list[str], label_of: dict[str, int]) -> int:
    """The tag's label, which is a further one if the tag is new."""
    label = label_of.setdefault(folded(tag), len(names))
    if label == len(names):
        names.append(tag)
    return label


def join_tags(tags: Sequence[str], spelling: str) -> str:
    """One cell, which ``read_tags`` reads back as the same tags."""
    if spelling == LIST or any(spelling in tag for tag in tags):
        return json.dumps(list(tags), ensure_ascii=False)
    return spelling.join(tags)


def _without_placeholders(coded: Coded, known: Sequence[str]) -> Coded:
    """A cell such as NA or NaN is unknown, and None is empty, unless the word also stands beside other tags."""
    cells = [folded(text or "") for text in coded.texts]
    placeholders = set(cells) & (words.MISSING - words.MISSING_CATEGORY) - set(map(folded, known))
    for cell in set(cells) - placeholders if placeholders else ():
        placeholders -= {part.strip(" '\"[]") for part in _ANY_SEPARATOR.split(cell)}
    meaning = {word: "" if word == "none" else "?" for word in placeholders}
    return coded._replace(texts=[meaning.get(cell, text) for cell, text in zip(cells, coded.texts)])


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
        self.separator = _find_separator(plain, self.whole_tags, trained_spelling)
        self.spelling = LIST if any(map(_is_list, cells)) and not plain else self.separator
        self.seen = {folded(part) for cell in plain for part in self._parts(cell)} | self.whole_tags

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
            parts = [tag for part in self._parts(cell) for tag in self._at_other_separator(part)]
        return [_unquoted(part.strip()) for part in parts if part.strip()]

    def _parts(self, cell: str) -> list[str]:
        """A Chinese keyboard types the full-width form of a separator, often in the same column."""
        separators = re.escape(self.separator + _FULL_WIDTH.get(self.separator, ""))
        return re.findall(rf"(?:^|[{separators}])( *{_QUOTED_TAG} *(?![^{separators}])|[^{separators}]*)", cell)

    def _at_other_separator(self, part: str) -> list[str]:
        """People who type tags mix separators. A comma may also be part of a tag, so its sides must be tags too."""
        pieces = _ANY_SEPARATOR.split(part)
        are_tags = folded(part) not in self.whole_tags and all(folded(piece) in self.seen for piece in pieces)
        return pieces if are_tags else [part]


def _find_separator(cells: list[str], known: set[str], trained_spelling: str) -> str:
    outside_quotes = [re.sub(rf"(?<!\w){_QUOTED_TAG}", "", cell) for cell in cells]
    for separator in (*SEPARATORS, "\n", "\t"):
        if any(separator in cell for cell in outside_quotes):
            return separator
    if trained_spelling:
        return DEFAULT_SEPARATOR if trained_spelling == LIST else trained_spelling
    distinct = set(map(folded, cells))
    alone = distinct | known
    for joiner in (*JOINERS, " ") if known else JOINERS:
        joined = [cell for cell in distinct if joiner in cell]
        if joined and all(part.strip() in alone for cell in joined for part in cell.split(joiner)):
            return joiner
    if all(re.fullmatch(r"[\d ]+|\?", cell) for cell in distinct):
        return " "
    # Tags of several words, such as "feature request", have more words than cells; words that are combined have fewer.
    distinct_words = {word for cell in distinct for word in cell.split()}
    return " " if len(distinct_words) < len(distinct) else DEFAULT_SEPARATOR


def _unquoted(tag: str) -> str:
    return tag[1:-1] if re.fullmatch(_QUOTED_TAG, tag) else tag


def _list_items(cell: str) -> list[str]:
    """The items of a list as JSON, Python, NumPy, R, PostgreSQL or Stack Exchange writes it."""
    if cell.startswith("<"):
        return cell[1:-1].split("><")
    items = []
    for quoted, bare in _ITEM.findall(cell.removeprefix("set").removeprefix("c")[1:-1]):
        if quoted:
            items.append(json.loads(quoted, strict=False) if quoted[0] == '"' else ast.literal_eval(quoted))
        elif re.fullmatch(r"[\d\s]+", bare):
            items.extend(bare.split())
        elif re.search(r'[][{}"]', bare):
            raise ValueError("a list holds more than tags")
        elif bare.strip() not in ("null", "None"):
            items.append(bare)
    return items
