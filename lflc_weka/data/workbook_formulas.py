"""Find a formula whose result a workbook does not store. openpyxl gives the same None for it as for an empty cell."""

import re
from collections.abc import Iterator
from typing import IO, Any
from xml.etree.ElementTree import Element, iterparse

CHUNK_BYTES = 2**20

_NAMESPACE = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
_FORMULA_END = re.compile(rb"[/:]f>")


def first_bare_formula(worksheet: Any, first_row: int) -> str | None:
    """The address of the first such cell from ``first_row`` on, in a read-only sheet of openpyxl."""
    # openpyxl has no public way to a sheet's XML.
    with worksheet._get_source() as xml:
        if not _has_formulas(xml):
            return None
        xml.seek(0)
        for number, row in _rows(xml):
            for place, cell in enumerate(row, 1):
                if number >= first_row and _is_bare_formula(cell):
                    return cell.get("r") or f"R{number}C{place}"
    return None


def _has_formulas(xml: IO[bytes]) -> bool:
    """Most sheets have none, and searching their bytes is far quicker than parsing them."""
    carried = b""
    while chunk := xml.read(CHUNK_BYTES):
        if _FORMULA_END.search(carried + chunk):
            return True
        carried = chunk[-2:]
    return False


def _rows(xml: IO[bytes]) -> Iterator[tuple[int, Element]]:
    """The plain parser is the quicker one. openpyxl has opened the sheet with defusedxml, which refuses entities."""
    number = 0
    for _, element in iterparse(xml):
        if element.tag == f"{_NAMESPACE}row":
            number = int(float(element.get("r", number + 1)))
            yield number, element
            element.clear()


def _is_bare_formula(cell: Element) -> bool:
    if cell.find(f"{_NAMESPACE}f") is None or cell.find(f"{_NAMESPACE}is") is not None:
        return False
    stored = cell.findtext(f"{_NAMESPACE}v")
    # An empty text is a result too, as of =IF(A1>0, "x", "").
    return stored is None if cell.get("t") == "str" else not stored
