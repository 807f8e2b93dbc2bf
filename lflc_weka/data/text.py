"""The lines of a text file, compressed or not, within the limits on size."""

import bz2
import gzip
import lzma
import unicodedata
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import IO, Any

from lflc_weka.errors import file_error

MAX_BYTES = 2 * 2**30
MAX_LINE_LENGTH = 2**25

_OPENERS: dict[str, Callable[..., IO[Any]]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def plain_name(path: Path) -> Path:
    """The path without its compression suffix."""
    return path.with_suffix("") if path.suffix.lower() in _OPENERS else path


def numbered_lines(path: Path, *, any_size: bool = False) -> Iterator[tuple[int, str]]:
    """Yield each line with its number. ``any_size`` is for callers that keep no rows."""
    opener = _OPENERS.get(path.suffix.lower(), open)
    try:
        if not any_size and path.is_file():
            with opener(path, "rb") as raw:
                raw.seek(MAX_BYTES)
                if raw.read(1):
                    raise file_error(path, None, f"holds more than the limit of {MAX_BYTES:,} bytes, uncompressed")
        with opener(path, "rt", encoding="utf-8-sig", errors="replace") as stream:
            for number, line in enumerate(iter(partial(stream.readline, MAX_LINE_LENGTH + 1), ""), 1):
                if len(line) > MAX_LINE_LENGTH:
                    raise file_error(path, number, f"the line passes the limit of {MAX_LINE_LENGTH:,} characters")
                yield number, line
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise file_error(path, None, f"cannot be read: {getattr(error, 'strerror', None) or error}") from error


def folded(text: str) -> str:
    """Equal for texts that differ only in letter case, surrounding space, or how Unicode spells a letter."""
    return unicodedata.normalize("NFKC", text).strip().casefold()


def require_utf8(path: Path, number: int, text: str) -> None:
    """Stray bytes do no harm in a comment, but in a name or a value they could make two texts one."""
    if "\ufffd" in text or "\0" in text:
        raise file_error(path, number, "the text is not UTF-8; save the file with the UTF-8 encoding")
