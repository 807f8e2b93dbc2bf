"""Times of day and durations, such as ``9:30 AM`` or ``2 days 01:15:00``, in milliseconds as a frame's are."""

import re
from collections.abc import Sequence

import numpy as np

from lflc_weka.data.dates import UnclearDate
from lflc_weka.numerics.matrices import Array

_CLOCK = re.compile(
    r"(?:(?P<days>\d{1,6}) days?,? )?(?P<hours>\d{1,6}):(?P<minutes>[0-5]\d)"
    r"(?::(?P<seconds>[0-5]\d(?:\.\d+)?))? ?(?P<half>[ap]m)?",
    re.IGNORECASE,
)


def looks_like_time(text: str) -> bool:
    return _CLOCK.fullmatch(text) is not None


def read_times(texts: Sequence[str]) -> Array:
    """Each text's milliseconds. Raises ``UnclearDate``.

    Examples
    --------
    >>> read_times(["0:30", "1:15 PM"]) / 60_000
    array([ 30., 795.])
    """
    matches = []
    for text in texts:
        match = _CLOCK.fullmatch(text)
        if match is None:
            raise UnclearDate(text, "is not a time, as the others are")
        matches.append(match)
    short = [match[0] for match in matches if not (match["seconds"] or match["half"])]
    if short and any(match["seconds"] for match in matches):
        raise UnclearDate(short[0], "could be hours and minutes, or minutes and seconds. Write all as H:MM:SS")
    return np.array([_milliseconds(match) for match in matches])


def _milliseconds(match: re.Match[str]) -> float:
    hours = int(match["hours"])
    if match["half"]:
        hours = hours % 12 + (12 if match["half"].lower() == "pm" else 0)
    minutes = 60 * (24 * int(match["days"] or 0) + hours) + int(match["minutes"])
    return 1000 * (60 * minutes + float(match["seconds"] or 0))
