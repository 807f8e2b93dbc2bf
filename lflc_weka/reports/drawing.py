"""Matplotlib figures without a window, in which a user's names stay text."""

import io
import warnings
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure

from lflc_weka.data.output import atomic_file

DPI = 150


def new_figure(width: float, height: float, **grid: Any) -> tuple[Figure, Any]:
    figure = Figure(figsize=(width, height))
    return figure, figure.subplots(**grid)


def literal(text: str) -> str:
    """Two dollar signs would start mathematics."""
    return text.replace("$", r"\$")


def save_figure(figure: Figure, path: Path) -> bytes:
    content, kind = io.BytesIO(), path.suffix[1:]
    # TrueType fonts, because publishers refuse Type 3; no date, so that the same results give the same file.
    with rc_context({"pdf.fonttype": 42}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(
            content,
            format=kind,
            dpi=DPI,
            bbox_inches="tight",
            metadata={"CreationDate": None} if kind == "pdf" else None,
        )
    with atomic_file(path, binary=True) as stream:
        stream.write(content.getvalue())
    return content.getvalue()
