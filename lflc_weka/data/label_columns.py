"""Which columns are the labels: MULAN's XML, MEKA's ``-C``, a count, or names."""

import re
from collections.abc import Sequence
from pathlib import Path

from defusedxml import DefusedXmlException, ElementTree

from lflc_weka.data.table import Table
from lflc_weka.data.text import folded, plain_name
from lflc_weka.errors import excerpt, file_error, suggestion

MAX_XML_BYTES = 64 * 2**20
MAX_XML_DEPTH = 200

LabelChoice = int | str | Sequence[str] | None


class NameIndex:
    """Finds a column by its exact name or, where that is unambiguous, in any letter case."""

    def __init__(self, table: Table) -> None:
        self.exact = {attribute.name: column for column, attribute in enumerate(table.attributes)}
        self.loose: dict[str, int | None] = {}
        for name, column in self.exact.items():
            key = folded(name)
            self.loose[key] = None if key in self.loose else column

    def find(self, name: str) -> int | None:
        return self.exact.get(name, self.loose.get(folded(name)))

    def require(self, name: str, path: Path, role: str) -> int:
        if (column := self.find(name)) is None:
            raise file_error(path, None, f"has no column {excerpt(name)}, {role}{suggestion(name, self.exact)}")
        return column


def xml_beside(path: Path) -> Path | None:
    stem = plain_name(path).stem
    for name in (stem, re.sub(r"[-_](train|test)$", "", stem, flags=re.IGNORECASE)):
        for suffix in (".xml", ".XML"):
            if (candidate := path.with_name(name + suffix)).is_file():
                return candidate
    return None


def label_columns(table: Table, xml: Path | None, labels: LabelChoice, required: bool = True) -> list[int]:
    """The label columns in file order. ``labels`` beats an XML file, which beats the relation's ``-C``."""
    if isinstance(labels, str):
        is_count = re.fullmatch(r"\s*[-+]?\d+\s*", labels)
        labels = int(labels) if is_count else [name.strip() for name in labels.split(",")]
    role = "which was named as a label"
    if labels is None and (xml := xml or xml_beside(table.path)):
        labels, role = read_label_names(xml), f"which {xml} names as a label"
    if labels is None and (option := re.search(r"(?:^|[\s:])-[Cc]\s+(-?\d{1,9})(?!\S)", table.relation)):
        labels = int(option[1])
    if labels is None and not required:
        return []
    if labels is None:
        raise file_error(
            table.path,
            None,
            f"nothing says which columns are the labels. Put {plain_name(table.path).stem}.xml beside it, "
            "or give --xml FILE, --labels N (the first N, or -N for the last N) or --labels NAME,NAME",
        )
    width = len(table.attributes)
    if not isinstance(labels, Sequence):
        if not 0 < abs(labels) < width:
            raise file_error(table.path, None, f"has {width} columns, so {abs(labels)} of them cannot be the labels")
        return list(range(labels) if labels > 0 else range(width + labels, width))
    index = NameIndex(table)
    return sorted({index.require(name, table.path, role) for name in labels})


def read_label_names(path: Path) -> list[str]:
    names, depth = [], 0
    try:
        if path.stat().st_size > MAX_XML_BYTES:
            raise file_error(path, None, f"is larger than the limit of {MAX_XML_BYTES:,} bytes")
        for event, element in ElementTree.iterparse(path, events=("start", "end")):
            depth += 1 if event == "start" else -1
            if depth > MAX_XML_DEPTH:
                raise file_error(path, None, f"is nested deeper than the limit of {MAX_XML_DEPTH} levels")
            if event == "start" and element.tag.rpartition("}")[2].lower() == "label":
                names.append(element.get("name", ""))
    except DefusedXmlException:
        raise file_error(path, None, "declares an XML entity, which a label file may not") from None
    except (ElementTree.ParseError, LookupError, UnicodeError) as error:
        raise file_error(path, None, f"is not well-formed XML: {error}") from None
    except OSError as error:
        raise file_error(path, None, f"cannot be read: {error.strerror}") from None
    if not names or not all(names):
        raise file_error(path, None, 'must list each label as <label name="..."/>')
    return names
