"""The file formats, and which of them a file has."""

import re
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from lflc_weka.data.choices import Choices
from lflc_weka.data.table import Table
from lflc_weka.data.text import Source, plain_name
from lflc_weka.errors import file_error, spelled


class Format(NamedTuple):
    """One format that can be read.

    Parameters
    ----------
    reader : str
        ``module:function``, which is imported when it is needed. It takes a Source and Choices, and gives a Table.
    suffixes : tuple of str
    magic : bytes
        The first bytes of a binary format. They count for more than the suffix.
    start : str
        A pattern for the start of a text format, for a pipe or a file whose suffix says nothing.
    """

    reader: str
    suffixes: tuple[str, ...]
    magic: bytes = b""
    start: str = ""


_COMMENTS = r"(#.*\n|\s*\n)*+"
_THREE_SIZES = r"\d+ \d+ \d+\s*\n"
_LABELS_AND_A_PAIR = r"([\d, ]*\n)*+[-+\d, ]*?(?<!\S)\d+:[-+.\deE]+(\s|$)"
_LIBSVM_START = f"{_COMMENTS}({_THREE_SIZES}|{_LABELS_AND_A_PAIR})"

FORMATS = {
    "ARFF": Format("lflc_weka.data.arff_reader:arff_table", (".arff",), start=r"\s*(%|@(?i:relation|attribute)\b)"),
    "LIBSVM": Format("lflc_weka.data.libsvm_reader:libsvm_table", (".svm", ".libsvm"), start=_LIBSVM_START),
    "JSON Lines": Format("lflc_weka.data.record_readers:json_lines_table", (".jsonl", ".ndjson"), start=r"\s*\{"),
    "CSV": Format("lflc_weka.data.csv_reader:csv_table", (".csv", ".tsv", ".tab")),
    "MATLAB": Format("lflc_weka.data.matrix_readers:matlab_table", (".mat",), magic=b"MATLAB 5"),
    "Parquet": Format("lflc_weka.data.record_readers:parquet_table", (".parquet", ".pq"), magic=b"PAR1"),
    "npz": Format("lflc_weka.data.matrix_readers:npz_table", (".npz",), magic=b"PK\3\4"),
    "xlsx": Format("lflc_weka.data.workbook_reader:workbook_table", (".xlsx", ".xlsm"), magic=b"PK\3\4"),
}


class _Unread(NamedTuple):
    name: str
    remedy: str
    magics: tuple[bytes, ...] = ()
    suffixes: tuple[str, ...] = ()


_AS_CSV = "save it as CSV or Parquet"
_UNREAD = (
    _Unread("a MATLAB 7.3 file", "save it again with -v7", (b"MATLAB 7.3",)),
    _Unread("Octave's text", "save it again with -v7", (b"# Created by Octave",)),
    _Unread("an HDF5 file", _AS_CSV, (b"\x89HDF",), (".h5", ".hdf5")),
    _Unread("an R data file", _AS_CSV, (b"RDX2\n", b"RDX3\n"), (".rda", ".rdata", ".rds")),
    _Unread("an old Excel workbook (xls)", "save it as xlsx or CSV", (b"\xd0\xcf\x11\xe0",), (".xls",)),
    _Unread("an OpenDocument spreadsheet", "save it as xlsx or CSV", (), (".ods",)),
    _Unread("a Python pickle", _AS_CSV, (b"\x80\4", b"\x80\5"), (".pkl", ".pickle")),
    _Unread("a single NumPy array", "save X and Y together with numpy.savez", (b"\x93NUMPY",), (".npy",)),
    _Unread("a Feather file", _AS_CSV, (b"ARROW1",), (".feather", ".arrow")),
    _Unread("an SQLite database", _AS_CSV, (b"SQLite format",)),
    _Unread("an SPSS, Stata or SAS file", _AS_CSV, (), (".sav", ".dta", ".sas7bdat")),
    _Unread("an XRFF file", "save it as ARFF", (), (".xrff",)),
    _Unread("XML", "give the data file, and its label file with `xml=FILE`", (b"<?xml",), (".xml",)),
    _Unread("a model", "give a data file", (), (".lflc",)),
    _Unread("a PDF document", "give a data file", (b"%PDF-",)),
    _Unread("an archive", "unpack it", (b"Rar!", b"7z\xbc\xaf", b"\x28\xb5\x2f\xfd"), (".zip", ".tar", ".tgz")),
    _Unread("a compressed stream", "end its name in .gz, .bz2 or .xz", (b"\x1f\x8b", b"BZh91AY", b"\xfd7zXZ")),
)
_JSON_ARRAY = re.compile(r"\s*\[\s*[\[{]")


def is_data_file(path: Path) -> bool:
    """Whether the name ends as one of the formats' names do."""
    suffix = plain_name(path).suffix.lower()
    return any(suffix in candidate.suffixes for candidate in FORMATS.values())


def open_table(path: Path, choices: Choices, encoding: str | None = None) -> Table:
    """Read a file of any format. Its rows may be read only as its blocks are asked for."""
    source = Source(path, encoding, any_size=choices.streamed)
    name = format_of(source)
    if encoding is not None and FORMATS[name].magic:
        raise file_error(source.path, None, f"is not text but {name}, so it has no encoding to name")
    module, _, function = FORMATS[name].reader.partition(":")
    return getattr(import_module(module), function)(source, choices)


def format_of(source: Source) -> str:
    """A binary format's first bytes decide; then the suffix; then how the text starts."""
    suffix = plain_name(source.path).suffix.lower()
    for unread in _UNREAD:
        if suffix in unread.suffixes or source.head.startswith(unread.magics):
            remedy = spelled(unread.remedy)
            raise file_error(source.path, None, f"is {unread.name}, which is not read as data; {remedy}")
    by_suffix = [name for name, known in FORMATS.items() if suffix in known.suffixes]
    by_magic = [name for name, known in FORMATS.items() if known.magic and source.head.startswith(known.magic)]
    if len(by_magic) == 1:
        return by_magic[0]
    if by_magic and not set(by_suffix) & set(by_magic):
        raise file_error(
            source.path, None, f"is a zip archive; unpack it or, if it is {' or '.join(by_magic)}, name it so"
        )
    return by_suffix[0] if by_suffix else _format_of_text(source)


def _format_of_text(source: Source) -> str:
    start = source.head_text
    if _JSON_ARRAY.match(start):
        raise file_error(source.path, None, "is one JSON array, which is not read; save it as JSON Lines, a row a line")
    for name, known in FORMATS.items():
        if known.start and re.match(known.start, start):
            return name
    return "CSV"
