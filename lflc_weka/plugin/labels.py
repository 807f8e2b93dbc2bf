"""Which of Weka's attributes are the labels."""

from pathlib import Path

from lflc_weka.data.label_columns import label_columns, read_label_names
from lflc_weka.data.names import NameIndex
from lflc_weka.data.table import Table
from lflc_weka.errors import LflcError


def find_labels(table: Table, mode: str, *arguments: str) -> list[int]:
    """Java sends either "columns" and their indices, or "find", a count and an XML path, which may both be empty."""
    if mode == "columns":
        return sorted(map(int, arguments))
    count, xml = arguments
    if xml and not count:
        return label_columns(table, _label_file(table, Path(xml)), None)
    try:
        return label_columns(table, None, count or None)
    except LflcError as error:
        raise LflcError(f"{error}. In Weka, set the evaluator's labels or xml property") from None


def _label_file(table: Table, place: Path) -> Path:
    """The file itself, or the one in a folder whose labels are all attributes of the table."""
    if not place.is_dir():
        return place
    index = NameIndex(table)
    # Files that name the same labels are one choice.
    file_of_columns = {frozenset(map(index.find, read_label_names(file))): file for file in sorted(place.glob("*.xml"))}
    fitting = [file for columns, file in file_of_columns.items() if None not in columns]
    if len(fitting) != 1:
        found = " and ".join(file.name for file in fitting) or "none"
        raise LflcError(f"Exactly one XML file in {place} must name labels of {table.relation!r}, but {found} do")
    return fitting[0]
