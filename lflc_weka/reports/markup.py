"""A user's text as LaTeX or Markdown, in which it stays text."""

import re
import unicodedata

from lflc_weka.reports.document import Best
from lflc_weka.reports.terminal import printable

# These need no package and no font encoding, so that a table compiles inside any paper.
_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "|": r"\textbar{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    '"': r"\texttt{\char34}",
    "`": r"\textasciigrave{}",
    "±": r"$\pm$",
    "↓": r"$\downarrow$",
    "↑": r"$\uparrow$",
    "•": r"$\bullet$",
    "◦": r"$\circ$",
    "²": "$^2$",
}
_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau phi chi psi omega"
_LATEX |= {letter: f"$\\{name}$" for letter, name in zip("αβγδεζηθικλμνξπρστφχψω", _GREEK.split())}

_LATIN_END = 0x180
_OGONEK = "\u0328"


def latex(text: str) -> str:
    escaped = "".join(map(_latex_character, printable(text)))
    # Two hyphens would become a dash.
    escaped = re.sub("-(?=-)", "-{}", escaped)
    return f"\\textbf{{{escaped}}}" if isinstance(text, Best) else escaped


def _latex_character(character: str) -> str:
    if character in _LATEX:
        return _LATEX[character]
    if _pdflatex_knows(character):
        return character
    # pdfLaTeX stops at a character that it has no glyph for. The table's macro shows its code there.
    return f"\\unicodechar{{{ord(character):04X}}}{{{character}}}"


def _pdflatex_knows(character: str) -> bool:
    parts = unicodedata.normalize("NFD", character)
    is_plain_or_accented = parts[0].isascii() and _OGONEK not in parts and ord(character) < _LATIN_END
    return is_plain_or_accented or character in "ßæÆøØłŁœŒ"


def typeset_length(text: str) -> float:
    """About how many digits wide the text is in a proportional font."""
    narrow = sum(character in " .,:()/" for character in text)
    wide = sum(unicodedata.east_asian_width(character) == "W" for character in text)
    return len(text) - narrow / 2 + wide


def markdown(text: str) -> str:
    escaped = printable(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    escaped = re.sub(r"[][\\`*_|~$#]", r"\\\g<0>", escaped)
    return f"**{escaped}**" if isinstance(text, Best) else escaped
