"""What each column that is not a label is for: a number, a category, free text, or nothing to learn from."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lflc_weka.data import words
from lflc_weka.data.choices import Choices
from lflc_weka.data.names import NameIndex, folded
from lflc_weka.data.table import Attribute, Coded, Table
from lflc_weka.errors import excerpt, spelled
from lflc_weka.numerics.matrices import Matrix

MOST_DENSE_CATEGORIES = 100
SAMPLE_SIZE = 1000

NAMED = "named as an identifier"
UNUSED = "listed as neither an input nor an output"
IDENTIFIER = "an identifier, by its name or since nearly all its values differ"
EMPTY = "it is empty"
NUMBER_LISTS = "it holds lists of numbers; give each number a column"
SPELLS_LABELS = "it spells out the labels"

IDENTIFIER_NAME = re.compile(r"(?i:(.*[ _.-])?(id|uuid|guid)|unnamed: \d+|__index_level_\d+__)|.*[a-z](Id|ID)|")
_WORD = re.compile(r"[^\s,;|]*[^\W\d_][^\s,;|]*")
_UNSPACED_LETTER = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")
_LIST_OF_WORDS = re.compile(r"\[['\"]")
_LETTERS = re.compile(r"[^\W\d_]+")
_FILLERS = frozenset(["and", "none"])


class Roles(NamedTuple):
    features: tuple[Attribute, ...]
    left_out: dict[str, str]
    """Why each of the other columns is not learned from."""


def assign_roles(table: Table, labels: Sequence[int], names: Sequence[str], Y: Matrix, choices: Choices) -> Roles:
    """Sort the columns of a table whose blocks were kept. ``labels`` are its label columns, and ``names`` Y's."""
    chosen = _chosen_roles(table, labels, choices)
    leak_finder = _LeakFinder(names, Y)
    skipped = set(labels)
    features = []
    left_out = {}
    for column, attribute in enumerate(table.attributes):
        if column in skipped:
            continue
        role = chosen.get(column) or _inferred_role(table, column, leak_finder)
        feature = feature_of(table, column, role)
        if feature is None:
            left_out[attribute.name] = role
        else:
            features.append(feature)
    if not features:
        reasons = "".join(f"; {excerpt(name)} is left out ({why})" for name, why in list(left_out.items())[:3])
        remedy = spelled(". To learn from a column, name it with `text=NAME` or `nominal=NAME`") if left_out else ""
        raise table.error(None, f"has no features{reasons}{remedy}")
    return Roles(tuple(features), left_out)


def inferred_role(table: Table, column: int, names: Sequence[str], Y: Matrix) -> str:
    """The role of one column that the user has not named."""
    return _inferred_role(table, column, _LeakFinder(names, Y))


def feature_of(table: Table, column: int, role: str) -> Attribute | None:
    """None if the role is a reason for leaving the column out."""
    attribute = table.attributes[column]
    if role == "text":
        return Attribute(attribute.name, "text")
    if role == "nominal":
        return _category(table, column)
    return attribute if role in ("numeric", "date") else None


def _chosen_roles(table: Table, labels: Sequence[int], choices: Choices) -> dict[int, str]:
    index = NameIndex(table)
    chosen: dict[int, str] = {}
    for names, role, description in (
        (choices.identifiers, NAMED, "an identifier"),
        (choices.text, "text", "text"),
        (choices.nominal, "nominal", "nominal"),
    ):
        for name in names:
            column = index.require(name, f"which was named as {description}")
            if column in labels or chosen.setdefault(column, role) != role:
                raise table.error(None, f"{excerpt(name)} was named as {description}, but has another role too")
    return {index.exact[name]: UNUSED for name in table.unused} | chosen


def _inferred_role(table: Table, column: int, leak_finder: _LeakFinder) -> str:
    """A feature's kind, or the reason for leaving the column out."""
    attribute = table.attributes[column]
    if attribute.kind != "string" and len(attribute.values) <= 2:
        return attribute.kind
    coded = table.coded(column)
    if leak_finder.spells_labels(coded):
        return SPELLS_LABELS
    is_filled = np.array([text is not None and text not in words.MISSING_CATEGORY for text in coded.texts])
    distinct = [text for text, filled in zip(coded.texts, is_filled) if text and filled]
    variety = len(distinct) / max(1, int(is_filled[coded.places].sum()))
    if not distinct and attribute.kind == "string":
        return EMPTY
    if _is_identifier_by_name(attribute.name, len(distinct), variety):
        return IDENTIFIER
    if attribute.kind == "string" and all(text[0] + text[-1] == "[]" for text in distinct):
        if any(map(_LIST_OF_WORDS.match, distinct)):
            return "text"
        if variety > 0.9:
            return NUMBER_LISTS
    if _is_free_text(distinct, variety, is_declared=attribute.kind == "nominal"):
        return "text"
    # A few rows of a category may all differ by chance, unless the file calls the column a string.
    has_enough_rows = len(distinct) >= 10 or (attribute.kind == "string" and table.declares_kinds)
    return IDENTIFIER if has_enough_rows and variety > 0.9 else "nominal"


def _is_identifier_by_name(name: str, distinct: int, variety: float) -> bool:
    """Up to half of the rows may be copies. A ``customer_id`` that recurs more often is a category."""
    if name.lower() in ("", "id"):
        return True
    if name.lower() == "index" or IDENTIFIER_NAME.fullmatch(name):
        return variety == 1 or (distinct >= 10 and variety >= 0.5)
    return False


def _is_free_text(distinct: list[str], variety: float, is_declared: bool) -> bool:
    """Phrases that mostly differ, or many different sentences."""
    if not distinct:
        return False
    sample = distinct[:: max(1, len(distinct) // SAMPLE_SIZE)]
    mean_words = np.mean([_word_count(text) for text in sample])
    if variety > 0.5:
        return bool(mean_words >= (1.5 if len(distinct) >= 10 else 4))
    return bool(mean_words >= 4 and len(distinct) > 30 and not is_declared)


def _word_count(text: str) -> float:
    start = text[:200]
    # Chinese, Japanese and Thai have no spaces, and about two letters to a word.
    return max(len(_WORD.findall(start)), len(_UNSPACED_LETTER.findall(start)) / 2)


def _category(table: Table, column: int) -> Attribute:
    attribute = table.attributes[column]
    if attribute.kind != "nominal":
        texts = table.coded(column).texts
        values = _categories_among(texts)
        if len(values) == 1 and folded(values[0]) in words.POSITIVE and "" in texts:
            values = ("", *values)  # Ticks against blanks: here a blank is a value, and not a gap.
        attribute = Attribute(attribute.name, "nominal", values)
    return _sparse_if_wide(attribute)


def with_categories_of(feature: Attribute, table: Table, column: int) -> Attribute:
    """A nominal feature with the further categories of a table's column."""
    declared = table.attributes[column].values
    known = set(map(folded, feature.values))
    new = [value for value in declared or _categories_among(table.coded(column).texts) if folded(value) not in known]
    if not new:
        return feature
    values = (*feature.values, *new) if declared else tuple(sorted([*feature.values, *new], key=folded))
    return _sparse_if_wide(replace(feature, values=values))


def _categories_among(texts: Sequence[str | None]) -> tuple[str, ...]:
    """In alphabetical order, each in the letter case that it first has."""
    filled = [text for text in texts if text is not None and text.strip() not in words.MISSING_CATEGORY]
    spelling_of = {folded(text): text for text in reversed(filled)}
    return tuple(spelling_of[key] for key in sorted(spelling_of))


def _sparse_if_wide(feature: Attribute) -> Attribute:
    return replace(feature, sparse=True) if len(feature.values) > MOST_DENSE_CATEGORIES else feature


class _LeakFinder:
    """Finds a column that was made from the labels: its cells hold only the names of their row's labels."""

    def __init__(self, names: Sequence[str], Y: Matrix) -> None:
        self.names = names
        self.Y = Y
        self.rows = np.arange(0, Y.shape[0], max(1, Y.shape[0] // SAMPLE_SIZE))

    def spells_labels(self, coded: Coded) -> bool:
        places = coded.places[self.rows].tolist()
        words_of = {place: _words_in(coded.texts[place] or "") - _FILLERS for place in set(places)}
        rows = [(words_of[place], own) for place, own in zip(places, self._label_words) if words_of[place]]
        variety = len({frozenset(found) for found, _ in rows})
        spelled = sum(found <= own for found, own in rows)
        return variety > 1 and spelled >= 0.9 * len(rows)

    @cached_property
    def _label_words(self) -> list[set[str]]:
        """For each sampled row, the words in the names of its labels."""
        found: list[set[str]] = [set() for _ in self.rows]
        for row, label in zip(*(self.Y[self.rows] == 1).nonzero()):
            found[row] |= _words_in(self.names[label])
        return found


def _words_in(text: str) -> set[str]:
    return set(_LETTERS.findall(folded(text[:1000])))
