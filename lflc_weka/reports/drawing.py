"""Matplotlib figures without a window, in which a user's names stay text."""

import io
import logging
import warnings
from functools import cache
from pathlib import Path
from typing import Any

from matplotlib import font_manager, rc_context
from matplotlib.figure import Figure
from matplotlib.text import Text

from lflc_weka.data.output import atomic_file

DPI = 150
# Matplotlib ships this one, so figures look alike everywhere.
MAIN_FONT = "DejaVu Sans"


def new_figure(width: float, height: float, **grid: Any) -> tuple[Figure, Any]:
    """A figure of this size in inches, and its axes."""
    figure = Figure(figsize=(width, height))
    return figure, figure.subplots(**grid)


def literal(text: str) -> str:
    """Two dollar signs would start mathematics."""
    return text.replace("$", r"\$")


def save_figure(figure: Figure, path: Path, mark: str | None = None) -> bytes:
    """Write the figure in the format that the suffix names, with any mark as its creator. Returns the content."""
    _set_fonts(figure)
    kind = path.suffix[1:]
    # No date, so that the same results give the same file.
    metadata: dict[str, str | None] = {"CreationDate": None} if kind == "pdf" else {}
    if mark:
        metadata["Creator"] = mark
    content = io.BytesIO()
    # TrueType fonts, because publishers refuse Type 3.
    with rc_context({"pdf.fonttype": 42}), warnings.catch_warnings():
        # `_set_fonts` has said it once, and Matplotlib would for each character.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(content, format=kind, dpi=DPI, bbox_inches="tight", metadata=metadata)
    with atomic_file(path, binary=True) as stream:
        stream.write(content.getvalue())
    return content.getvalue()


def _set_fonts(figure: Figure) -> None:
    """Draw the characters that the main font lacks, such as Chinese ones, with installed fonts that have them."""
    texts = figure.findobj(Text)
    characters = {character for text in texts for character in text.get_text() if character.isprintable()}
    missing = frozenset(characters - _drawable(font_manager.findfont(MAIN_FONT), characters))
    if not missing:
        return
    families, still_missing = _fallback_fonts(missing)
    # Matplotlib would log that a fallback font has no bold, and then rightly use its regular weight.
    logging.getLogger(font_manager.__name__).setLevel(logging.ERROR)
    for text in texts:
        text.set_fontfamily([MAIN_FONT, *families])
    if still_missing:
        warnings.warn(
            f"No installed font has the characters {''.join(sorted(still_missing)[:10])}, so figures show boxes for "
            "them. Install one, such as Noto Sans CJK for Chinese",
            stacklevel=2,
        )


@cache
def _fallback_fonts(missing: frozenset[str]) -> tuple[list[str], set[str]]:
    """The families to fall back on, and the characters that none has."""
    # The system is searched afresh, since Matplotlib's cached list lacks a font that was installed after it was made.
    paths = sorted(font_manager.findSystemFonts(), key=lambda path: ("regular" not in path.lower(), path))
    families = []
    remaining = set(missing)
    for path in paths:
        found = _drawable(path, remaining)
        if found:
            font_manager.fontManager.addfont(path)
            families.append(font_manager.get_font(path).family_name)
            remaining -= found
        if not remaining:
            break
    return families, remaining


def _drawable(font_path: str, characters: set[str]) -> set[str]:
    try:
        font = font_manager.get_font(font_path)
    except OSError, RuntimeError:
        # A damaged font, or one of bitmaps.
        return set()
    return {character for character in characters if font.scalable and font.get_char_index(ord(character))}
