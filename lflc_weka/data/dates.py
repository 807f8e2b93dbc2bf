"""Dates as Weka holds them: milliseconds since 1970."""

import re
from datetime import UTC, datetime

_DIRECTIVES = {"yyyy": "%Y", "yy": "%y", "y": "%Y", "MMMM": "%B", "MMM": "%b", "M": "%m", "d": "%d", "D": "%j"}
_DIRECTIVES |= {"H": "%H", "h": "%I", "m": "%M", "s": "%S", "S": "%f", "a": "%p", "EEEE": "%A", "E": "%a"}
_DIRECTIVES |= {"Z": "%z", "X": "%z", "z": "%Z"}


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
