"""The bytes and lines of a file or a pipe, compressed or not."""

import bz2
import codecs
import gzip
import io
import lzma
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from lflc_weka.data import limits
from lflc_weka.errors import LflcError, excerpt, file_error, spelled

STANDARD_INPUT = Path("-")
HEAD_BYTES = 2**16

_DECOMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}

Lines = Iterator[tuple[int, str]]


def plain_name(path: Path) -> Path:
    """The path without its compression suffix."""
    return path.with_suffix("") if path.suffix.lower() in _DECOMPRESSORS else path


class Source:
    """A file to read once. Its start can be looked at first, even if it is a pipe.

    Parameters
    ----------
    path : Path
        ``-`` stands for standard input.
    encoding : str, optional
        By default UTF-8.
    any_size : bool
        Lifts the limit on bytes, for callers that keep no rows.
    """

    def __init__(self, path: Path, encoding: str | None = None, any_size: bool = False) -> None:
        self.is_standard_input = path == STANDARD_INPUT
        self.path = Path("standard input") if self.is_standard_input else path
        self.encoding = _codec(encoding or "utf-8")
        self.any_size = any_size
        self._pipe: IO[bytes] | None = None

    @cached_property
    def head(self) -> bytes:
        """The first bytes, uncompressed."""
        with self._reporting():
            if self.is_standard_input or not self.path.is_file():
                self._pipe = sys.stdin.buffer if self.is_standard_input else self._open()
                return self._pipe.read(HEAD_BYTES)
            with self._open() as stream:
                return stream.read(HEAD_BYTES)

    @property
    def head_text(self) -> str:
        return self.head.decode(self.encoding, errors="replace").replace("\r\n", "\n").replace("\r", "\n")

    @property
    def is_plain_file(self) -> bool:
        """Whether it is neither a pipe nor compressed."""
        return not self.is_standard_input and self.path.is_file() and plain_name(self.path) == self.path

    def lines(self) -> Lines:
        """Yield each line, with its number and its line end. ``require_text`` checks that it could be decoded."""
        with self._reporting(), self._stream() as raw:
            stream = io.TextIOWrapper(raw, self.encoding, errors="surrogateescape", newline="")
            number = 0
            while line := stream.readline(limits.MAX_LINE_LENGTH + 1):
                number += 1
                if len(line) > limits.MAX_LINE_LENGTH:
                    message = f"the line passes the limit of {limits.MAX_LINE_LENGTH:,} characters"
                    raise file_error(self.path, number, message)
                yield number, line

    def require_text(self, number: int, text: str) -> None:
        """Stray bytes do no harm in a comment, but in a name or a value they could make two texts one."""
        if "\0" in text or not (text.isascii() or _is_encodable(text)):
            raise self._encoding_error(number)

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """The whole content, for a format that is not read from start to end."""
        with self._reporting(), self._stream() as stream:
            yield stream if self.is_plain_file else io.BytesIO(stream.read())

    def _open(self) -> IO[bytes]:
        return _DECOMPRESSORS.get(self.path.suffix.lower(), open)(self.path, "rb")

    def _stream(self) -> IO[bytes]:
        head = self.head
        if self._pipe is not None:
            return io.BufferedReader(_ResumedPipe(self, head, self._pipe))
        if not self.any_size:
            with self._open() as stream:
                stream.seek(limits.MAX_BYTES)
                if stream.read(1):
                    limits.check_bytes(self.path, stream.tell())
        return self._open()

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
            raise file_error(self.path, None, f"cannot be read: {getattr(error, 'strerror', None) or error}") from error
        except UnicodeError:
            raise self._encoding_error(None) from None

    def _encoding_error(self, number: int | None) -> LflcError:
        name = self.encoding.removesuffix("-sig").upper()
        remedy = spelled("save the file as UTF-8, or name its encoding, as in `encoding=cp1252` or `encoding=utf-16`")
        return file_error(self.path, number, f"the text is not {name}; {remedy}")


class _ResumedPipe(io.RawIOBase):
    """The bytes that were already taken from a pipe, and then the rest of it."""

    def __init__(self, source: Source, head: bytes, pipe: IO[bytes]) -> None:
        self.source = source
        self.head = io.BytesIO(head)
        self.pipe = pipe
        self.count = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        content = self.head.read(len(buffer)) or self.pipe.read(len(buffer))
        buffer[: len(content)] = content
        self.count += len(content)
        if not self.source.any_size:
            limits.check_bytes(self.source.path, self.count)
        return len(content)

    def close(self) -> None:
        if not self.source.is_standard_input:
            self.pipe.close()
        super().close()


@contextmanager
def reading_as(path: Path, description: str) -> Iterator[None]:
    """Report whatever a library raises on a damaged file. Parsers of binary formats raise errors of every kind."""
    try:
        yield
    except LflcError, MemoryError:
        raise
    except Exception as error:
        reason = excerpt(str(error) or type(error).__name__)
        raise file_error(path, None, f"is cut short, damaged, or not {description}: {reason}") from error


def numbered_lines(path: Path) -> Lines:
    """Yield each line of a UTF-8 file with its number. A stray byte becomes a question mark."""
    for number, line in Source(path).lines():
        yield number, line.rstrip("\r\n").encode(errors="replace").decode() + "\n"


def _codec(encoding: str) -> str:
    try:
        "a".encode(encoding)
    except LookupError, UnicodeError:
        raise LflcError(f"{excerpt(encoding)} is not the name of an encoding, as cp1252 and utf-16 are") from None
    name = codecs.lookup(encoding).name
    return "utf-8-sig" if name == "utf-8" else name


def _is_encodable(text: str) -> bool:
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True
