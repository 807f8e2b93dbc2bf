"""The header of an ARFF file, with the additions of KEEL and Clus."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from lflc_weka.data import dates, limits
from lflc_weka.data.arff_syntax import QUOTED, has_more_values, split_values
from lflc_weka.data.names import check_names
from lflc_weka.data.table import Attribute
from lflc_weka.data.text import Lines
from lflc_weka.errors import excerpt, file_error

_DECLARATION = re.compile(rf"@attribute\s+({QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)


@dataclass
class ArffHeader:
    relation: str = ""
    attributes: list[Attribute] = field(default_factory=list)
    date_formats: dict[int, str] = field(default_factory=dict)
    inputs: tuple[str, ...] = ()
    """KEEL's features."""
    outputs: tuple[str, ...] = ()
    """KEEL's labels."""
    hierarchy: tuple[int, str] | None = None
    """The column of Clus's labels, and its declared nodes."""

    def unused(self) -> tuple[str, ...]:
        listed = {*self.inputs, *self.outputs}
        return tuple(attribute.name for attribute in self.attributes if self.inputs and attribute.name not in listed)

    def add_line(self, keyword: str, text: str) -> None:
        rest = text[len(keyword) :].strip()
        declaration = _DECLARATION.fullmatch(text)
        if keyword == "@relation":
            self.relation = _unquote(rest)
        elif declaration:
            self.attributes.append(self._attribute(_unquote(declaration[1]), declaration[2]))
        elif keyword in ("@inputs", "@input"):
            self.inputs = _values(rest)
        elif keyword in ("@outputs", "@output"):
            self.outputs = _values(rest)
        else:
            raise ValueError(f"expected @relation, @attribute or @data, in that order, but found {excerpt(text)}")

    def _attribute(self, name: str, declared: str) -> Attribute:
        if declared.startswith("{") and declared.endswith("}"):
            values = _values(declared[1:-1])
            if not values or len(set(values)) < len(values):
                raise ValueError(f"the values of {excerpt(name)} must be one or more, all different")
            return Attribute(name, "nominal", values)
        kind = re.split(r"[^a-z]", declared.lower(), maxsplit=1)[0]
        details = declared[len(kind) :].strip()
        if kind in ("numeric", "real", "integer"):
            return Attribute(name)
        if kind in ("string", "key"):
            return Attribute(name, "string")
        if kind == "date":
            self.date_formats[len(self.attributes)] = dates.strptime_format(_unquote(details))
            return Attribute(name, "date")
        if kind == "hierarchical" and details and self.hierarchy is None:
            self.hierarchy = (len(self.attributes), details)
            return Attribute(name, "string")
        raise ValueError(
            f"{excerpt(name)} has the type {excerpt(declared)}, not numeric, string, date or {{a,list}}; "
            "a name with spaces needs quotes"
        )


def read_header(path: Path, lines: Lines) -> ArffHeader:
    """Take the lines up to and including ``@data``."""
    header = ArffHeader()
    declared_at: list[int] = []
    for number, text in lines:
        if text.lower() == "@data" and header.attributes:
            check_names(path, [attribute.name for attribute in header.attributes], declared_at)
            return header
        try:
            header.add_line(text.split(maxsplit=1)[0].lower(), text)
        except ValueError as error:
            raise file_error(path, number, str(error)) from None
        if len(header.attributes) > len(declared_at):
            declared_at.append(number)
            limits.check_columns(path, number, len(declared_at))
    raise file_error(path, None, "has no @data line, so no rows" if header.attributes else "is empty")


def _values(text: str) -> tuple[str, ...]:
    if len(text) > limits.MAX_COLUMNS and has_more_values(text, limits.MAX_COLUMNS):
        raise ValueError(f"the list passes the limit of {limits.MAX_COLUMNS:,} values")
    return tuple("?" if value is None else value for value in split_values(text.strip(", \t")))


def _unquote(text: str) -> str:
    return (split_values(text)[0] or "") if re.fullmatch(QUOTED, text) else text
