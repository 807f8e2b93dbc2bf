"""Decode a request from Java, and encode the parts of a reply. docs/java.md has the protocol."""

from typing import Any

import numpy as np
from scipy import sparse

from lflc_weka.data.table import Attribute, Block
from lflc_weka.numerics.matrices import Array

DENSE_UP_TO = 100_000
"""Cells. A larger block is sparse if most of its cells are zero."""


class Request:
    """Each method reads the next field."""

    def __init__(self, content: bytes) -> None:
        self._unread = memoryview(content)

    def _take(self, length: int) -> memoryview:
        taken = self._unread[:length]
        self._unread = self._unread[length:]
        return taken

    def count(self) -> int:
        return int.from_bytes(self._take(4))

    def blob(self) -> memoryview:
        return self._take(self.count())

    def text(self) -> str:
        return str(self.blob(), "utf-8")

    def texts(self) -> list[str]:
        return [self.text() for _ in range(self.count())]

    def _numbers(self, dtype: str) -> Array:
        return np.frombuffer(self.blob(), f">{dtype}").astype(dtype)

    def attributes(self) -> list[Attribute]:
        return [self._attribute() for _ in range(self.count())]

    def _attribute(self) -> Attribute:
        name = self.text()
        kind: Any = self.text()
        return Attribute(name, kind, tuple(self.texts()))

    def rows(self, header: Header) -> Block:
        lengths = self._numbers("i4")
        weights = self._numbers("f8")
        columns = self._numbers("i4")
        values = self._numbers("f8")
        count = len(lengths)
        rows = np.repeat(np.arange(count), lengths)

        strings = [self.text() for _ in range(count * len(header.string_columns))]
        if strings:
            # They come column by column, and a block's cell holds its string's place in the list.
            rows = np.append(rows, np.tile(np.arange(count), len(header.string_columns)))
            columns = np.append(columns, np.repeat(header.string_columns, count))
            values = np.append(values, np.arange(len(strings)))

        shape = (count, len(header.attributes))
        if count * len(header.attributes) <= max(DENSE_UP_TO, 2 * len(values)):
            matrix = np.zeros(shape)
            matrix[rows, columns] = values
        else:
            matrix = sparse.csr_matrix((values, (rows, columns)), shape=shape)
        return Block(matrix, strings, np.arange(1, count + 1), weights)


class Header:
    """Weka's attributes, which say how its rows are read."""

    def __init__(self, attributes: list[Attribute]) -> None:
        self.attributes = attributes
        self.string_columns = [column for column, attribute in enumerate(attributes) if attribute.kind == "string"]


def encode_texts(*texts: str) -> bytes:
    encoded = [text.encode() for text in texts]
    return b"".join(len(text).to_bytes(4) + text for text in encoded)
