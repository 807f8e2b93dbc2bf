"""Dates as Weka holds them: milliseconds since 1970."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime

import numpy as np

from lflc_weka.numerics.matrices import Array

DAY_FIRST = "day first"
MONTH_FIRST = "month first"

_DAY_LENGTH = 86_400_000
_EARLIEST = 1e11  # In 1973
_LATEST = 1e13  # In 2286

_DIRECTIVES = {"yyyy": "%Y", "yy": "%y", "y": "%Y", "MMMM": "%B", "MMM": "%b", "M": "%m", "d": "%d", "D": "%j"}
_DIRECTIVES |= {"H": "%H", "h": "%I", "m": "%M", "s": "%S", "S": "%f", "a": "%p", "EEEE": "%A", "E": "%a"}
_DIRECTIVES |= {"Z": "%z", "X": "%z", "z": "%Z"}

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_TIME = (
    r"(?:(?:T|,? +)(?P<hour>\d\d?):(?P<rest>\d\d(?::\d\d(?:[.,]\d+)?)?) ?(?P<half>[ap]m)?"
    r" ?(?:Z|UTC|GMT)?(?P<zone>[-+]\d\d?(?::?\d\d)?)?)?"
)
_SPELLINGS = [
    re.compile(_WEEKDAY + date + _TIME, re.IGNORECASE)
    for date in (
        r"(?P<year>\d{4})[-/.\u5e74](?P<month>\d\d?)[-/.\u6708](?P<day>\d\d?)\u65e5?",
        r"(?P<first>\d\d?)[-/](?P<second>\d\d?)[-/]" + _YEAR,
        r"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?(?P<year>\d{4})",
        r"(?P<day>[0-3]\d)\.(?P<month>[01]\d)\.(?P<year>\d\d)",
        rf"{_DAY}[ /-]?{_MONTH}[ ,/-]*{_YEAR}",
        rf"{_MONTH}[ /-]{_DAY}[ ,/-]+{_YEAR}",
    )
]
_SPELLINGS += [
    re.compile(spelling, re.IGNORECASE)
    for spelling in (
        rf"{_WEEKDAY}{_MONTH} +{_DAY}{_TIME} ?(?P<year>\d{{4}})",  # As Java and Twitter print one.
        r"(?P<year>(?:19|20)\d\d)(?:-(?=\d\d)|\u5e74)(?P<month>0?[1-9]|1[0-2])\u6708?",
        rf"{_MONTH}[ -](?P<year>\d{{4}})",
    )
]
_ABSENT_FIELDS = {"day": "1", "hour": "", "rest": "", "half": "", "zone": ""}
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d.*)?")


def strptime_format(java_pattern: str) -> str:
    """Translate a SimpleDateFormat pattern. Raises ValueError for a letter with no counterpart."""

    def translate(match: re.Match[str]) -> str:
        literal, letter = match.groups()
        if letter is None:
            return literal or "'"
        if letter not in _DIRECTIVES:
            raise ValueError(f"the date format letter {letter!r} is not supported")
        return _DIRECTIVES.get(match[0], _DIRECTIVES[letter])

    return re.sub(r"'([^']*)'|([A-Za-z])\2*", translate, java_pattern.replace("%", "%%"))


def milliseconds(text: str, pattern: str = "") -> float:
    """Parse by a strptime pattern, or as ISO 8601. A time without a zone is UTC."""
    try:
        moment = datetime.strptime(text, pattern) if pattern else datetime.fromisoformat(text)
    except re.error as error:
        raise ValueError("the date format repeats a field") from error
    return 1000 * moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def may_be_milliseconds(numbers: Array) -> bool:
    """Whether numbers can be dates as X and pandas' JSON hold them. 20240101, seconds and nanoseconds cannot."""
    sizes = abs(numbers[~np.isnan(numbers)])
    are_whole_days = (np.fmod(sizes.clip(max=_LATEST), _DAY_LENGTH) == 0).all()
    return bool(are_whole_days or _EARLIEST < sizes.max() < _LATEST)


def looks_like_date(text: str) -> bool:
    return _fields(text) is not None


class UnclearDate(ValueError):
    """A text that is no date, or could be two."""

    def __init__(self, text: str, reason: str) -> None:
        super().__init__(reason)
        self.text = text


class DateReader:
    """Reads the dates of one column, in any spelling that leaves no doubt.

    Parameters
    ----------
    order : str
        ``DAY_FIRST`` or ``MONTH_FIRST``, for dates such as 03/04/2025. If it is empty, a day past the 12th sets it.

    Examples
    --------
    >>> DateReader().read(["2 Jan 1970", "1970/01/02", "02/01/1970", "13/01/1970"]) / 86_400_000
    array([ 1.,  1.,  1., 12.])
    """

    def __init__(self, order: str = "") -> None:
        self.order = order

    def read(self, texts: Sequence[str]) -> Array:
        """Each text's milliseconds. Raises ``UnclearDate``."""
        found = np.full(len(texts), np.nan)
        others = {}
        for place, text in enumerate(texts):
            if _ISO.fullmatch(text):
                with suppress(ValueError):
                    found[place] = milliseconds(text)
                    continue
            fields = _fields(text)
            if fields is None:
                raise UnclearDate(text, "is not a date")
            others[place] = fields
            self._learn_order(fields)
        for place, fields in others.items():
            found[place] = self._milliseconds(texts[place], fields)
        return found

    def _learn_order(self, fields: dict[str, str]) -> None:
        if "first" in fields and not self.order:
            if int(fields["first"]) > 12:
                self.order = DAY_FIRST
            elif int(fields["second"]) > 12:
                self.order = MONTH_FIRST

    def _milliseconds(self, text: str, fields: dict[str, str]) -> float:
        if "first" in fields:
            if not self.order and int(fields["first"]) != int(fields["second"]):
                raise UnclearDate(text, "could have its day or its month first. Write the dates as YYYY-MM-DD")
            names = ("day", "month") if self.order == DAY_FIRST else ("month", "day")
            fields = fields | dict(zip(names, (fields["first"], fields["second"])))
        try:
            return milliseconds(_iso_text(fields))
        except ValueError:
            reading = f" with the {self.order}, as the others are" if "first" in fields else ""
            raise UnclearDate(text, f"is not a valid date{reading}") from None


def _fields(text: str) -> dict[str, str] | None:
    for spelling in _SPELLINGS:
        match = spelling.fullmatch(text)
        if match:
            return _ABSENT_FIELDS | match.groupdict(default="")
    return None


def _iso_text(fields: dict[str, str]) -> str:
    year = int(fields["year"])
    if len(fields["year"]) == 2:
        year += 1900 if year >= 69 else 2000  # As POSIX does.
    month = int(fields["month"]) if fields["month"].isdigit() else _MONTHS.index(fields["month"].lower()) + 1
    hour = int(fields["hour"] or 0)
    if fields["half"]:
        hour = hour % 12 + (12 if fields["half"].lower() == "pm" else 0)
    zone = re.sub(r"(?<=[-+])(?=\d(:|$))", "0", fields["zone"])
    return f"{year:04}-{month:02}-{int(fields['day']):02}T{hour:02}:{fields['rest'] or '00'}{zone}"
