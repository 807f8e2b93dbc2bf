"""Tables on the terminal."""

import io
import re
from collections.abc import Sequence

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from lflc_weka.reports.document import Best, Section, TextTable

# In a pipe or a file, a row stays on one line.
UNBOUNDED_WIDTH = 100_000


def printable(text: str) -> str:
    """A name from a file must not be able to move the cursor or recolour the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def print_table(table: TextTable) -> None:
    _draw_table(_standard_output(), table)


def print_sections(sections: Sequence[Section]) -> None:
    _draw_sections(_standard_output(), sections)


def plain_text(sections: Sequence[Section]) -> str:
    stream = io.StringIO()
    _draw_sections(Console(file=stream, width=UNBOUNDED_WIDTH, color_system=None, force_jupyter=False), sections)
    return stream.getvalue()


def _standard_output() -> Console:
    console = Console()
    if not console.is_terminal:
        console.width = UNBOUNDED_WIDTH
    return console


def _draw_sections(console: Console, sections: Sequence[Section]) -> None:
    for section in sections:
        if section.pictures and not section.tables:
            continue
        for line in (f"== {section.title} ==", *section.notes, ""):
            console.print(_text(line))
        for table in section.tables:
            _draw_table(console, table)
            console.print()


def _draw_table(console: Console, table: TextTable) -> None:
    if table.caption:
        console.print(_text(Best(table.caption)))
    for place, block in enumerate(table.column_blocks(console.width, cell_len)):
        if place:
            console.print()
        drawn = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
        for column, name in enumerate(block.header):
            # What still does not fit wraps, and nothing is cut.
            drawn.add_column(_text(name), justify="left" if column < block.text_columns else "right", overflow="fold")
        for row in block.rows + block.footer:
            drawn.add_row(*map(_text, row))
        console.print(drawn)


def _text(entry: str) -> Text:
    return Text(printable(entry), style="bold" if isinstance(entry, Best) else "")
