"""Tables on the terminal."""

import re

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from lflc_weka.reports.document import Best, Section, Table


def printable(text: str) -> str:
    """A name from a file must not be able to move the cursor or recolour the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def print_table(table: Table) -> None:
    drawn = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
    for column, name in enumerate(table.header):
        drawn.add_column(Text(printable(name)), justify="left" if column < table.text_columns else "right")
    for row in table.rows:
        drawn.add_row(*(Text(printable(cell), style="bold" if isinstance(cell, Best) else "") for cell in row))
    console = Console()
    # In a pipe a row stays on one line. On a narrow terminal cells wrap, and nothing is cut.
    console.width = console.width if console.is_terminal else 10_000
    for drawn_column in drawn.columns:
        drawn_column.overflow = "fold"
    if table.caption:
        console.print(Text(printable(table.caption), style="bold"))
    console.print(drawn)


def print_sections(sections: list[Section]) -> None:
    for section in sections:
        if section.tables or not section.pictures:
            print(f"== {section.title} ==", *map(printable, section.notes), "", sep="\n")
        for table in section.tables:
            print_table(table)
            print()
