"""Decode a request from Java, whose numbers are big-endian. docs/formats.md has the protocol."""

from typing import Any

import numpy as np
from scipy import sparse

from lflc_weka.data.table import Attribute, Block

DENSE_UP_TO = 100_000


class Request:
    def __init__(self, content: bytes) -> None:
        self.content, self.position = memoryview(content), 0

    def count(self) -> int:
        self.position += 4
        return int.from_bytes(self.content[self.position - 4 : self.position])

    def blob(self) -> memoryview:
        length = self.count()
        self.position += length
        return self.content[self.position - length : self.position]

    def text(self) -> str:
        return str(self.blob(), "utf-8")

    def texts(self) -> list[str]:
        return [self.text() for _ in range(self.count())]

    def attributes(self) -> list[Attribute]:
        fields: list[Any] = [(self.text(), self.text(), tuple(self.texts())) for _ in range(self.count())]
        return [Attribute(*field) for field in fields]

    def rows(self, width: int) -> Block:
        lengths, weights, columns, values = (
            np.frombuffer(self.blob(), f">{t}").astype(t) for t in ("i4", "f8", "i4", "f8")
        )
        shape = len(lengths), width
        if shape[0] * width <= max(DENSE_UP_TO, 2 * len(values)):
            matrix = np.zeros(shape)
            matrix[np.repeat(np.arange(len(lengths)), lengths), columns] = values
        else:
            matrix = sparse.csr_matrix((values, columns, np.append(0, np.cumsum(lengths))), shape=shape)
        return Block(matrix, [], np.arange(1, len(lengths) + 1), weights)
