"""A report's content, apart from any format."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Best(str):
    """A cell to set in bold."""


@dataclass
class Table:
    """The first ``text_columns`` are set to the left, and the rest, which hold figures, to the right."""

    caption: str
    header: list[str]
    rows: list[list[str]]
    text_columns: int = 1


@dataclass
class Picture:
    stem: str
    caption: str
    figure: "Figure"


@dataclass
class Section:
    title: str
    notes: list[str] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)


def number(value: float | None, digits: int = 3) -> str:
    return "undefined" if value is None or value != value else f"{value:.{digits}f}"


def with_spread(mean: float, std: float, digits: int = 3) -> str:
    return number(mean, digits) + ("" if std != std else f" ± {std:.{digits}f}")
