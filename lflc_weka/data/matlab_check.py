"""Check the layout of a MATLAB 5 file, since SciPy's reader crashes the process on a damaged one.

The file is a header and then elements, each a type, a length and that many bytes. A variable is an element that holds
further elements: its flags, sizes, name and numbers.
"""

import struct
import zlib
from collections.abc import Iterator
from pathlib import Path

from lflc_weka.data import limits

HEADER_BYTES = 128
COMPRESSED = 15
NUMBER_TYPES = frozenset([1, 2, 3, 4, 5, 6, 7, 9, 12, 13])
SPARSE_CLASS = 5
NUMERIC_CLASSES = range(5, 16)
LOGICAL_FLAG = 0x200
COMPLEX_FLAG = 0x800


def check_matlab_layout(path: Path, content: bytes) -> None:
    """Raises an error unless each matrix of numbers has the parts that its flags promise."""
    if 0 in content[:4]:  # Version 4 has no header, and SciPy reads it in Python.
        return
    order = "<" if content[HEADER_BYTES - 2 : HEADER_BYTES] == b"IM" else ">"
    total = 0
    for kind, variable in _elements(memoryview(content)[HEADER_BYTES:], order):
        if kind == COMPRESSED:
            variable = _decompressed(path, variable, order, total)
        total += len(variable)
        if len(variable):
            _check_variable(variable, order)


def _elements(content: memoryview, order: str) -> Iterator[tuple[int, memoryview]]:
    start = 0
    while start < len(content):
        kind, length = struct.unpack_from(f"{order}II", content, start)
        if kind >> 16:  # Up to four bytes are packed in with their type and length.
            yield kind & 0xFFFF, content[start + 4 : start + 8]
            start += 8
            continue
        if start + 8 + length > len(content):
            raise ValueError("a variable ends early")
        yield kind, content[start + 8 : start + 8 + length]
        padding = 0 if kind == COMPRESSED else -length % 8
        start += 8 + length + padding


def _decompressed(path: Path, packed: memoryview, order: str, bytes_before: int) -> memoryview:
    decompressor = zlib.decompressobj()
    _, length = struct.unpack(f"{order}II", decompressor.decompress(packed, 8))
    limits.check_bytes(path, bytes_before + length)
    limits.check_memory(path, 2 * length)
    # The checksum at the end is reached only if there is room for more than the stated length.
    variable = decompressor.decompress(decompressor.unconsumed_tail, length + 8)
    if len(variable) != length:
        raise ValueError("a compressed variable does not end where it should")
    return memoryview(variable)


def _check_variable(variable: memoryview, order: str) -> None:
    (flags,) = struct.unpack_from(f"{order}I", variable, 8)
    matrix_class = flags & 0xFF
    if matrix_class not in NUMERIC_CLASSES:
        if flags & LOGICAL_FLAG:
            raise ValueError("a variable is marked as logical, and is no matrix")
        return
    # The flags take 16 bytes, whatever their own tag says. The sizes and the name follow, and then the numbers.
    number_types = [kind for kind, _ in _elements(variable[16:], order)][2:]
    expected = (3 if matrix_class == SPARSE_CLASS else 1) + bool(flags & COMPLEX_FLAG)
    if len(number_types) != expected or not NUMBER_TYPES.issuperset(number_types):
        raise ValueError("a matrix does not hold the numbers that it should")
