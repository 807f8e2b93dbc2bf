"""A report as Markdown, LaTeX and one self-contained HTML page, with a file for each table and figure."""

import base64
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

from lflc_weka.data.output import protect_others, write_text
from lflc_weka.data.writers import file_stems
from lflc_weka.reports.document import Best, Picture, Section, TextTable
from lflc_weka.reports.markup import latex, markdown, typeset_length
from lflc_weka.reports.terminal import plain_text
lazy from lflc_weka.reports.drawing import save_figure

MARK = "Written by lflc report"
FORMATS = ("md", "tex", "html")


@dataclass(repr=False)
class Report:
    """What `report` returns. Print it for the tables as text; a notebook shows it as a page.

    Attributes
    ----------
    title : str
    sections : list of Section
    folder : Path or None
        Where it was written.
    tables : dict of str to TextTable
        The tables, by the names of their files.

    Examples
    --------
    >>> table = TextTable("Coverage", ["Data set", "BR"], [["scene", "0.16"]], name="coverage")
    >>> list(Report("A comparison", [Section("Results", tables=[table])]).tables)
    ['coverage']
    """

    title: str
    sections: list[Section]
    folder: Path | None = None

    def __post_init__(self) -> None:
        _give_file_names(self._all_tables())
        _give_file_names(self._all_pictures())

    @property
    def tables(self) -> dict[str, TextTable]:
        return {table.name: table for table in self._all_tables()}

    def __str__(self) -> str:
        return plain_text(self.sections)

    def __repr__(self) -> str:
        return f"<Report of {len(self.tables)} tables, folder={self.folder}>"

    def _repr_html_(self) -> str:
        return self._render("body.html.j2")

    def markdown(self) -> str:
        """The report as Markdown. It shows the figures if they have been written."""
        return self._render("report.md.j2")

    def latex(self) -> str:
        """The report as a LaTeX document. It shows the figures if they have been written."""
        return self._render("report.tex.j2")

    def write(self, folder: str | Path) -> None:
        """Write report.html, report.md, report.tex, tables/ and figures/, in place of an earlier report."""
        folder = Path(folder)
        table_files = {folder / "tables" / f"{name}.tex": table for name, table in self.tables.items()}
        for path in [*(folder / f"report.{suffix}" for suffix in FORMATS), *table_files]:
            protect_others(path, MARK.encode())
        earlier = _files_of_report(folder)

        for picture in self._all_pictures():
            figure = picture.draw()
            for suffix in ("pdf", "png"):
                save_figure(figure, folder / "figures" / f"{picture.name}.{suffix}")
        for path, table in table_files.items():
            write_text(path, _templates().get_template("table.tex.j2").render(table=table, mark=MARK))
        self.folder = folder
        for suffix in FORMATS:
            write_text(folder / f"report.{suffix}", self._render(f"report.{suffix}.j2"))
        # A table that is left over from other results would pass for a current one.
        for path in earlier - _files_of_report(folder):
            path.unlink(missing_ok=True)

    def _render(self, template: str) -> str:
        has_figures = self.folder is not None
        sections = [section for section in self.sections if has_figures or section.tables or not section.pictures]
        images = self._images() if template.endswith(".html.j2") else {}
        values = {"title": self.title, "sections": sections, "has_figures": has_figures, "images": images}
        return _templates().get_template(template).render(values, mark=MARK)

    def _images(self) -> Mapping[str, str]:
        """The written figures, in the form that a page embeds."""
        if self.folder is None:
            return {}
        files = {picture.name: self.folder / "figures" / f"{picture.name}.png" for picture in self._all_pictures()}
        return {name: base64.b64encode(path.read_bytes()).decode() for name, path in files.items()}

    def _all_tables(self) -> Sequence[TextTable]:
        return [table for section in self.sections for table in section.tables]

    def _all_pictures(self) -> Sequence[Picture]:
        return [picture for section in self.sections for picture in section.pictures]


def _give_file_names(items: Sequence[TextTable | Picture]) -> None:
    """Their names hold users' names, which must become safe and distinct."""
    for item, stem in zip(items, file_stems(item.name for item in items)):
        item.name = stem


def _files_of_report(folder: Path) -> set[Path]:
    """The tables and figures that the folder's report.tex names, but for tables that a user has made their own."""
    document = folder / "report.tex"
    text = document.read_text("utf-8", errors="replace") if document.is_file() else ""
    tables = [folder / name for name in re.findall(r"^% (tables/[\w-]+\.tex)$", text, re.MULTILINE)]
    figures = re.findall(r"\{(figures/[\w-]+)\.pdf\}", text)
    files = {path for path in tables if path.is_file() and MARK.encode() in path.read_bytes()}
    return files | {folder / f"{name}.{suffix}" for name in figures for suffix in ("pdf", "png")}


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=select_autoescape(["html.j2"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        # Jinja's own "{#" occurs in LaTeX.
        comment_start_string="<#",
        comment_end_string="#>",
    )
    environment.filters |= {"latex": latex, "markdown": markdown}
    environment.globals["typeset_length"] = typeset_length
    environment.tests["best"] = lambda entry: isinstance(entry, Best)
    return environment
