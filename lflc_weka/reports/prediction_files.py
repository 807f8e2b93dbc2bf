"""Open the file for predictions, so that it replaces earlier predictions and nothing else."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from lflc_weka.data.output import atomic_file
from lflc_weka.data.receipts import digest_of, has_receipt, was_changed, write_receipt
from lflc_weka.data.row_files import RowFile
from lflc_weka.data.schema import Schema
from lflc_weka.errors import file_error

TITLE = "predictions"

_OWN_TITLE = re.compile(rf"{TITLE}(: -C -\d+)?")
_RANKED_COLUMN = re.compile(r"(label|probability)_\d+")
_OTHER_FILE = "does not hold earlier predictions of these labels, and will not be overwritten; move it first"
_DOUBTFUL_FILE = (
    "may hold true labels, since nothing shows that predict wrote it as it stands, and will not be overwritten; "
    "move it first"
)


@contextmanager
def prediction_file(
    output: Path, writer: type[RowFile], schema: Schema, labels: Sequence[str], written: Sequence[str]
) -> Iterator[IO[Any]]:
    """``written`` names the columns that are about to be written."""
    is_doubtful = _check_existing(output, writer, schema, labels, written)
    with atomic_file(output, writer.is_binary) as stream:
        yield stream
        stream.flush()
        if is_doubtful and digest_of(Path(stream.name)) != digest_of(output):
            raise file_error(output, None, _DOUBTFUL_FILE)
    # True labels may equal the predictions, so a doubtful file never gets a receipt.
    if not is_doubtful and output.is_file():
        write_receipt(output)


def _check_existing(
    output: Path, writer: type[RowFile], schema: Schema, labels: Sequence[str], written: Sequence[str]
) -> bool:
    """Refuse a file that is not predictions. Tell whether it may as well be true labels, and so must not change."""
    if not output.is_file() or not output.stat().st_size:
        return False
    title = writer.title_of(output)
    if title is not None:
        if not _OWN_TITLE.fullmatch(title):
            raise file_error(output, None, _OTHER_FILE)
        return was_changed(output)
    if has_receipt(output):
        return False
    names = _bare(writer.names_of(output))
    if not _could_be_predictions(names, schema, labels, written):
        raise file_error(output, None, _OTHER_FILE)
    return not _ranked_columns(names)


def _could_be_predictions(names: set[str], schema: Schema, labels: Sequence[str], written: Sequence[str]) -> bool:
    """Whether a file's columns are one form of answer, beside identifiers at most. A data file has features too."""
    if _bare(feature.name for feature in schema.features) <= names:
        return False
    identifiers = _bare([*schema.identifiers, *written, "id"])
    forms = (_ranked_columns(names), _bare(labels), _bare(schema.label_columns))
    return any(form and form <= names and names - form <= identifiers for form in forms)


def _ranked_columns(names: set[str]) -> set[str]:
    """Those that ``top_k`` writes, which no file of true labels has."""
    return {name for name in names if _RANKED_COLUMN.fullmatch(name)} if "probability_1" in names else set()


def _bare(names: Iterable[str]) -> set[str]:
    """CSV puts an apostrophe before a name that looks like a formula."""
    return {name.lstrip("'") for name in names}
