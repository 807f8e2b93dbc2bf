"""Tell from a column's name and cells whether it holds numbers, dates or strings."""

import re
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lflc_weka.data import words
from lflc_weka.data.cell_numbers import SAMPLE_ROWS, are_numbers, unit_after_number
from lflc_weka.data.cells import TEXT, any_true
from lflc_weka.data.clock_times import looks_like_time
from lflc_weka.data.dates import looks_like_date
from lflc_weka.data.roles import IDENTIFIER_NAME
from lflc_weka.data.table import Kind

MOST_ANSWERS = 20

_SERIAL_NAME = re.compile(
    r"No\.?|.*#|.*(编号|序号|单号)"
    r"|(?i:row|.+[ _.-](no|nr)\.?|(account|case|customer|invoice|order|record|row|serial|ticket)[ _.-]?number)"
)


def holds_keys(name: str, cells: pa.ChunkedArray) -> bool:
    """Whether the cells are keys, which have no size even if they are digits."""
    if name.lower() == "index":
        return len(pc.unique(cells)) == len(cells)
    if IDENTIFIER_NAME.fullmatch(name):
        return True
    if _SERIAL_NAME.fullmatch(name) and _are_whole(cells) and len(pc.unique(cells)) > max(9, 0.9 * len(cells)):
        return True
    # A zero before a postcode or an account is part of it, but that before a month or an hour is not.
    is_padded = cells.type == TEXT and any_true(pc.match_substring_regex(cells[:SAMPLE_ROWS], r"^0\d{3,}$"))
    return is_padded and _are_whole(cells)


def likely_kind(cells: pa.Array) -> Kind:
    """What most of the cells are. If that is numbers or dates, then any other cell is a mistake to report."""
    filled = cells.drop_null()
    sample = filled.take(np.arange(0, len(filled), max(1, len(filled) // SAMPLE_ROWS)))
    texts = sample.to_pylist()
    if sum(map(looks_like_date, texts)) > len(texts) / 2:
        return "date"
    if sum(map(looks_like_time, texts)) > len(texts) / 2:
        return "numeric"
    numbers = pc.sum(are_numbers(sample)).as_py()
    if numbers <= len(texts) / 2:
        return "numeric" if _are_amounts(pc.unique(sample)) else "string"
    is_yes_or_no = numbers < len(texts) and all(text.lower() in words.TRUTH for text in texts)
    return "string" if is_yes_or_no or _are_answers(filled) else "numeric"


def _are_amounts(distinct: pa.Array) -> bool:
    """Whether the cells would make many categories that are amounts: beside a frequent word, or with a unit."""
    numbers = pc.sum(are_numbers(distinct), min_count=0).as_py()
    if numbers > max(MOST_ANSWERS, 0.9 * len(distinct)):
        return True
    units = Counter(filter(None, map(unit_after_number, distinct.to_pylist())))
    # Seats such as 12A and 12B have many endings.
    return max(units.values(), default=0) > max(MOST_ANSWERS, 0.4 * len(distinct))


def _are_answers(filled: pa.Array) -> bool:
    """Whether the cells are a few recurring choices, some of them no number, as in 0, 1, 2, "3+" and "not sure"."""
    tally = pc.value_counts(filled)
    if len(tally) > min(MOST_ANSWERS, len(filled) / 3):
        return False
    word_counts = tally.field("counts").filter(pc.invert(are_numbers(tally.field("values")))).to_pylist()
    return sum(word_counts) > 1


def _are_whole(cells: pa.ChunkedArray) -> bool:
    if cells.type != TEXT:
        return pa.types.is_integer(cells.type)
    return not any_true(pc.match_substring_regex(cells, r"\d[.,]|[.,]\d"))
