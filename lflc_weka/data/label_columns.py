"""Which columns are the labels: names, a count, the format's own marks, MULAN's XML, or MEKA's ``-C``."""

import re
from contextlib import suppress
from pathlib import Path

from defusedxml import DefusedXmlException, ElementTree

from lflc_weka.data.choices import LabelChoice, parse_labels, with_commas_restored
from lflc_weka.data.names import NameIndex
from lflc_weka.data.table import Table
from lflc_weka.data.text import plain_name
from lflc_weka.errors import LflcError, file_error, spelled

MAX_XML_BYTES = 64 * 2**20
MAX_XML_DEPTH = 200

# Weka's filters append their names to the relation, with no space before them.
_MEKA_COUNT = re.compile(r"(?:^|[\s:])-[Cc]\s+(-?\d{1,9})(?![\d.])")


def label_columns(table: Table, xml: Path | None, labels: LabelChoice, required: bool = True) -> list[int]:
    """The label columns in file order: as ``labels`` says, or else ``xml``, or else the file and its folder."""
    choice = parse_labels(labels)
    if isinstance(choice, int):
        return _counted(table, choice)
    if choice is not None:
        names = with_commas_restored(choice, [attribute.name for attribute in table.attributes])
        columns = _named(table, names, "which was named as a label")
    elif xml is None and table.labels:
        columns = _named(table, list(table.labels), "which the file declares as a label")
    elif xml_file := xml or xml_beside(table.path):
        columns = _named(table, read_label_names(xml_file), f"which {xml_file} names as a label")
    else:
        columns = _from_relation_or_folder(table)
    if required and not columns:
        beside = f"{plain_name(table.path).stem}.xml"
        raise table.error(None, f"nothing says which columns are the labels. Put {beside} beside it, or {_ways()}")
    return columns


def _ways() -> str:
    return spelled("give `xml=FILE`, `labels=N` (the first N, or -N for the last N) or `labels=NAME,NAME`")


def xml_beside(path: Path) -> Path | None:
    """NAME.xml, for a file called NAME, NAME-train or NAME-test."""
    stem = plain_name(path).stem
    for name in (stem, re.sub(r"[-_](train|test)$", "", stem, flags=re.IGNORECASE)):
        for suffix in (".xml", ".XML"):
            candidate = path.parent / (name + suffix)
            if candidate.is_file():
                return candidate
    return None


def _counted(table: Table, count: int) -> list[int]:
    width = len(table.attributes)
    if not 0 < abs(count) < width:
        raise table.error(None, f"has {width} columns, so {abs(count)} of them cannot be the labels")
    return list(range(count) if count > 0 else range(width + count, width))


def _named(table: Table, names: list[str], role: str) -> list[int]:
    index = NameIndex(table)
    return sorted({index.require(name, role) for name in names})


def _from_relation_or_folder(table: Table) -> list[int]:
    """A renamed file has lost its XML file, and its ``-C`` may be stale, so each is checked against the other."""
    option = _MEKA_COUNT.search(table.relation)
    by_relation = _counted(table, int(option[1])) if option else []
    rivals = {file: columns for file, columns in _fitting_xml_files(table).items() if columns - set(by_relation)}
    stem = plain_name(table.path).stem.lower()
    namesakes = [file for file in rivals if file.stem.lower() in stem]
    if namesakes:
        return sorted(rivals[max(namesakes, key=lambda file: len(file.stem))])
    if len(set(rivals.values())) + bool(option) > 1:
        sources = [file.name for file in rivals] + (["the relation's -C"] if option else [])
        raise table.error(None, f"{' and '.join(sources)} name different labels. To choose, {_ways()}")
    if rivals:
        return sorted(next(iter(rivals.values())))
    if option and _moves_first_columns(table.relation[option.end() :], int(option[1])):
        stale = f"a filter has moved the first columns since the relation said -C {option[1]}"
        raise table.error(None, f"{stale}. To say which are the labels, {_ways()}")
    return by_relation


def _moves_first_columns(filters: str, count: int) -> bool:
    """Whether one of Weka's filters took exactly the first ``count`` columns away, or put them last."""
    first_columns = rf"(1|first)-{count}(?!\d|-V)"
    return bool(re.search(rf"\.(Remove-R|Reorder-R{count + 1}-\w+,){first_columns}", filters))


def _fitting_xml_files(table: Table) -> dict[Path, frozenset[int]]:
    """The label files in the table's folder whose labels are all columns of it."""
    files = sorted(table.path.parent.glob("*.[xX][mM][lL]")) if table.path.is_file() else []
    if not files:
        return {}
    index = NameIndex(table)
    fitting = {}
    for file in filter(_starts_as_label_file, files):
        with suppress(LflcError):
            columns = [index.find(name) for name in read_label_names(file)]
            if None not in columns:
                fitting[file] = frozenset(column for column in columns if column is not None)
    return fitting


def _starts_as_label_file(path: Path) -> bool:
    if not path.is_file():
        return False
    with suppress(OSError), open(path, "rb") as stream:
        return b"labels" in stream.read(4096).lower()
    return False


def read_label_names(path: Path) -> list[str]:
    """The labels that one of MULAN's XML files lists, at any depth."""
    names = []
    depth = 0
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
