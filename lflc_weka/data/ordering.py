"""Put texts in order, and tell whether that order can stand for time."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal

import numpy as np

from lflc_weka.data.dates import DateReader, UnclearDate, looks_like_date
from lflc_weka.errors import excerpt
from lflc_weka.numerics.matrices import Array

_NUMBER = re.compile(r"[-+]?\d*\.?\d+")
_DIGITS = re.compile(r"\d+")
_YEAR = re.compile(r"(19|20)\d\d(\d\d){0,2}")
_ORDERS = "Order by numbers, dates such as 2025-01-31, or serials such as T9 and T10"


def ranks(texts: Sequence[str]) -> Array:
    """The rank of each text: as a number or a date if all are, and else with T9 before T10. An empty text is NaN."""
    distinct = sorted(set(texts) - {""})
    keys: list = [_natural_key(text) for text in distinct]
    with suppress(ValueError):
        keys = DateReader().read(distinct).tolist()
    if all(map(_NUMBER.fullmatch, distinct)):
        keys = [(Decimal(text), text) for text in distinct]
    rank_of_key = {key: rank for rank, key in enumerate(sorted(set(keys)))}
    rank_of_text = {text: rank_of_key[key] for text, key in zip(distinct, keys)}
    return np.array([rank_of_text.get(text, np.nan) for text in texts], dtype=float)


def _natural_key(text: str) -> tuple[str, str]:
    return _DIGITS.sub(lambda digits: digits[0].zfill(20), text), text


def check_order(texts: Sequence[str]) -> None:
    """Raises ``UnclearDate`` unless the texts are all numbers, all dates, or serials of one pattern."""
    distinct = [text for text in dict.fromkeys(texts) if text]
    if all(map(_NUMBER.fullmatch, distinct)):
        return
    if all(map(looks_like_date, distinct)):
        DateReader().read(distinct)
    elif not _are_serials(distinct):
        raise _cause(distinct)


def _are_serials(distinct: list[str]) -> bool:
    """Only their digits differ. If several numbers do, a year must lead, as in 2024-Q1 but not in Q1 2024."""
    if len({_DIGITS.sub("0", text) for text in distinct}) > 1:
        return False
    places = list(zip(*map(_DIGITS.findall, distinct)))
    varying = [place for place, numbers in enumerate(places) if len(set(numbers)) > 1]
    if len(varying) < 2:
        return bool(varying)
    return any(all(map(_YEAR.fullmatch, numbers)) for numbers in places[: varying[0] + 1])


def _cause(distinct: list[str]) -> UnclearDate:
    """Blame the first text that is unlike most, if most are alike."""
    forms = list(map(_form, distinct))
    usual, count = Counter(forms).most_common(1)[0]
    if len(forms) / 2 < count < len(forms):
        odd = next(text for text, form in zip(distinct, forms) if form != usual)
        example = distinct[forms.index(usual)]
        return UnclearDate(odd, f"is unlike the others, such as {excerpt(example)}, so it has no place in the order")
    cause = "is no number, full date or serial, so the column holds categories, whose order is unclear"
    unread = next((text for text, form in zip(distinct, forms) if form not in ("a date", "a number")), distinct[0])
    return UnclearDate(unread, f"{cause}. {_ORDERS}")


def _form(text: str) -> str:
    if looks_like_date(text):
        return "a date"
    return "a number" if _NUMBER.fullmatch(text) else _DIGITS.sub("0", text)
