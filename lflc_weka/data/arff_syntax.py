"""ARFF's quoting rules: liac-arff's tokeniser behind a step that tidies what Weka also accepts."""

import re
from itertools import islice

import arff

from lflc_weka.errors import LflcError

QUOTED = r"""(?:'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")"""

_BEFORE_COMMENT = re.compile(rf"""(?:[^%'"]++|(?<![^\s,{{]){QUOTED}|['"])*+""")
_TOKEN = re.compile(rf"{QUOTED}|[^\s,]++|,\s*+(?=,)")
_SEPARATOR = re.compile(rf"({QUOTED})|\s*+,\s*+|\s++")
_ESCAPE = re.compile(r"\\([0-7]{1,3}|u[0-9a-f]{4}|[\\'\"tnrbf%])|\\(.)")
_NEEDS_QUOTES = re.compile(r"""[\s'"\\%,{}\x00-\x1f]|^\??$""")
_ESCAPES = str.maketrans({"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r", "\t": "\\t"})


def without_comment(line: str) -> str:
    kept = _BEFORE_COMMENT.match(line) if "%" in line else None
    return (kept[0] if kept else line).strip()


def has_more_values(text: str, count: int) -> bool:
    """Whether a text holds more than ``count`` values. It looks no further, so a huge row is refused at once."""
    return next(islice(_TOKEN.finditer(text), count, None), None) is not None


def split_values(text: str) -> list[str | None]:
    """Split at commas or white space, and unquote. A missing value is None. Raises ValueError on bad quoting."""

    def keep_quoted(match: re.Match[str]) -> str:
        # Weka drops the backslash of an escape that it does not know; liac-arff would refuse the value.
        return _ESCAPE.sub(lambda escape: escape[2] or escape[0], match[1]) if match[1] else ","

    if not text.strip():
        return []
    try:
        # liac-arff's public reader converts values too, and loses decimals and repeated indices on the way.
        values = arff._parse_values(_SEPARATOR.sub(keep_quoted, text.strip()) + " ")
    except arff.ArffException:
        values = None
    if not isinstance(values, list):
        raise ValueError("a quote or a brace is out of place")
    return values


def require_liac_arff() -> None:
    if not hasattr(arff, "ArffException"):
        raise LflcError("Another package called arff hides liac-arff, which reads ARFF. `lflc doctor` says where it is")


def quote(text: str) -> str:
    """Write a name or a value so that it is read back as the same text."""
    # liac-arff's own encoder leaves braces and a lone "?" bare.
    return f"'{text.translate(_ESCAPES)}'" if _NEEDS_QUOTES.search(text) else text
