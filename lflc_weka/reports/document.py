"""A report's content, apart from any format."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from math import ceil, isnan

lazy import pandas
lazy from matplotlib.figure import Figure

type Drawing = Callable[[], Figure]
"""A dataclass evaluates its annotations, and without the alias that would import matplotlib."""

FEWEST_DECIMALS = 3
MOST_DECIMALS = 8
# The space between two columns, in characters.
COLUMN_GAP = 2


class Best(str):
    """A table's entry to set in bold."""


@dataclass
class TextTable:
    """A table of texts.

    Parameters
    ----------
    caption : str
    header : list of str
    rows : list of list of str
    text_columns : int
        So many columns name the row and are set to the left. The rest hold figures.
    footer : list of list of str
        Rows that sum up the others, below a rule.
    name : str
        In a report, its key in ``Report.tables``, its file's name and its LaTeX label.

    Examples
    --------
    >>> TextTable("Coverage", ["Data set", "BR"], [["scene", "0.16"]]).to_frame().loc["scene", "BR"]
    '0.16'
    """

    caption: str
    header: list[str]
    rows: list[list[str]]
    text_columns: int = 1
    footer: list[list[str]] = field(default_factory=list)
    name: str = ""

    def to_frame(self) -> pandas.DataFrame:
        """The entries as they are printed, in a pandas data frame."""
        frame = pandas.DataFrame([list(map(str, row)) for row in self.rows + self.footer], columns=self.header)
        return frame.set_index(self.header[: self.text_columns])

    @property
    def figure_side(self) -> str:
        """Figures are set to the right, "r", unless their decimal points line up only from the left, "l"."""
        columns = [set(column) - {"-"} for column in list(zip(*self.rows))[self.text_columns :]]
        is_ragged = any(len({len(entry) for entry in column}) > 1 for column in columns)
        lines_up = all(len({len(entry.partition(".")[0]) for entry in column}) <= 1 for column in columns)
        return "l" if is_ragged and lines_up else "r"

    def column_blocks(self, width: int, length: Callable[[str], float] = len) -> list[TextTable]:
        """Cut into the fewest even blocks of columns that fit ``width`` characters. Each repeats the text columns."""
        columns = zip(self.header, *self.rows, *self.footer)
        widths = [COLUMN_GAP + max(map(length, column)) for column in columns]
        room = width - sum(widths[: self.text_columns])
        figures = list(range(self.text_columns, len(self.header)))
        # If the names alone fill the width, cutting gains nothing.
        if not figures or room < max(widths[self.text_columns :]):
            return [self]
        for count in range(1, len(figures) + 1):
            size = ceil(len(figures) / count)
            blocks = [figures[start : start + size] for start in range(0, len(figures), size)]
            if all(sum(widths[column] for column in block) <= room for block in blocks):
                break
        return [self._with_columns([*range(self.text_columns), *block]) for block in blocks]

    def row_blocks(self, height: int) -> list[TextTable]:
        """Cut into blocks of at most ``height`` rows. The last one has the footer."""
        starts = range(0, max(len(self.rows), 1), height)
        blocks = [replace(self, rows=self.rows[start : start + height], footer=[]) for start in starts]
        blocks[-1].footer = self.footer
        return blocks

    def _with_columns(self, columns: list[int]) -> TextTable:
        return replace(
            self,
            header=[self.header[column] for column in columns],
            rows=[[row[column] for column in columns] for row in self.rows],
            footer=[[row[column] for column in columns] for row in self.footer],
        )


@dataclass
class Picture:
    """A figure, which is drawn only if the report is written. ``name`` is that of its files."""

    name: str
    caption: str
    draw: Drawing


@dataclass
class Section:
    title: str
    notes: list[str] = field(default_factory=list)
    tables: list[TextTable] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)

    def qualify(self, qualifier: str) -> None:
        """Tell this section, and all in it, from others of its kind."""
        self.title = f"{self.title}: {qualifier}"
        items: list[TextTable | Picture] = [*self.tables, *self.pictures]
        for item in items:
            item.name = f"{item.name}-{qualifier}"
            item.caption = f"{item.caption} [{qualifier}]"


def number(value: float | None, digits: int = 3) -> str:
    if value is None or isnan(value):
        return "undefined"
    return f"{value:.{digits}f}"


def with_spread(mean: float, std: float, digits: int = 3) -> str:
    if isnan(std):
        return number(mean, digits)
    return f"{number(mean, digits)} ± {number(std, digits)}"


def decimals_to_part(values: Iterable[float]) -> int:
    """The fewest decimals with which values that differ also print differently."""
    distinct = {round(float(value), MOST_DECIMALS) for value in values if not isnan(value)}
    for digits in range(FEWEST_DECIMALS, MOST_DECIMALS):
        if len({number(value, digits) for value in distinct}) == len(distinct):
            return digits
    return MOST_DECIMALS


def bold_if(condition: bool, text: str) -> str:
    return Best(text) if condition else text


def mean_entries(means: Sequence[float], lower_is_better: bool) -> list[str]:
    """Means that are compared with each other: with enough decimals, and the best in bold."""
    digits = decimals_to_part(means)
    defined = [mean for mean in means if not isnan(mean)]
    best = number(min(defined, default=None) if lower_is_better else max(defined, default=None), digits)
    texts = ["-" if isnan(mean) else number(mean, digits) for mean in means]
    return [bold_if(text == best, text) for text in texts]


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def p_value_text(p_value: float) -> str:
    if isnan(p_value):
        return "-"
    return "<0.0001" if p_value < 0.0001 else number(p_value, 4)
