"""A report as Markdown, LaTeX and one self-contained HTML page, with its figures as PDF and PNG."""

import base64
import re
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from lflc_weka.data.output import protect_others, write_text
from lflc_weka.reports.document import Best, Section
from lflc_weka.reports.terminal import printable

_LATEX = {character: f"\\{character}" for character in "&%$#_{}"}
_LATEX |= {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}", '"': r"\textquotedbl{}"}
_LATEX |= {
    "`": r"\textasciigrave{}",
    "±": r"$\pm$",
    "↓": r"$\downarrow$",
    "↑": r"$\uparrow$",
    "χ": r"$\chi$",
    "²": "$^2$",
}
_LATIN_END = 0x180


def latex(text: str) -> str:
    def escape(character: str) -> str:
        # pdfLaTeX stops at a letter that it has no glyph for; the template's macro shows its code there.
        foreign = ord(character) >= _LATIN_END
        return _LATEX.get(character, f"\\unicodechar{{{ord(character):04X}}}" if foreign else character)

    escaped = re.sub("-(?=-)", "-{}", "".join(map(escape, printable(text))))
    return f"\\textbf{{{escaped}}}" if isinstance(text, Best) else escaped


def markdown(text: str) -> str:
    escaped = re.sub(r"[][\\`*_|~$#]", r"\\\g<0>", printable(text).replace("&", "&amp;"))
    escaped = escaped.replace("<", "&lt;").replace(">", "&gt;")
    return f"**{escaped}**" if isinstance(text, Best) else escaped


def render(suffix: str, title: str, sections: list[Section], images: dict[str, str] | None = None) -> str:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=suffix == "html",
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        comment_start_string="<#",
        comment_end_string="#>",
    )
    environment.filters |= {"latex": latex, "markdown": markdown}
    environment.tests["best"] = lambda cell: isinstance(cell, Best)
    return environment.get_template(f"report.{suffix}.j2").render(title=title, sections=sections, images=images)


def write_report(folder: Path, title: str, sections: list[Section]) -> None:
    from lflc_weka.reports.drawing import save_figure

    images = {}
    for suffix in ("md", "tex", "html"):
        protect_others(folder / f"report.{suffix}", b"Written by lflc report")
    for picture in (picture for section in sections for picture in section.pictures):
        save_figure(picture.figure, folder / "figures" / f"{picture.stem}.pdf")
        images[picture.stem] = base64.b64encode(
            save_figure(picture.figure, folder / "figures" / f"{picture.stem}.png")
        ).decode()
    for suffix in ("md", "tex", "html"):
        write_text(folder / f"report.{suffix}", render(suffix, title, sections, images))
