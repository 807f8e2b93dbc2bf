"""The file formats, and which of them a file has."""

import re
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from lflc_weka.data.choices import Choices
from lflc_weka.data.table import Table
from lflc_weka.data.text import Source, plain_name
from lflc_weka.errors import file_error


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


_LIBSVM_START = r"(#.*\n|\s*\n)*+(\d+ \d+ \d+\s*\n|([\d, ]*\n)*+[-+\d, ]*?(?<![^\s])\d+:[-+.\deE]+(\s|$))"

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

_AS_CSV = "save it as CSV or Parquet"
_UNPACK = "unpack it first"
_UNREAD = (
    # What it is and what to do, its first bytes, and its suffixes.
    ("a MATLAB 7.3 file, which is not read; save it again with -v7", (b"MATLAB 7.3",), ()),
    ("Octave's text, which is not read; save it again with -v7", (b"# Created by Octave",), ()),
    (f"an HDF5 file, which is not read; {_AS_CSV}", (b"\x89HDF",), (".h5", ".hdf5")),
    (f"an R data file, which is not read; {_AS_CSV}", (b"RDX2\n", b"RDX3\n"), (".rda", ".rdata", ".rds")),
    ("an old Excel workbook (xls), which is not read; save it as xlsx or CSV", (b"\xd0\xcf\x11\xe0",), (".xls",)),
    ("an OpenDocument spreadsheet, which is not read; save it as xlsx or CSV", (), (".ods",)),
    (
        f"a Python pickle, which is not read since it can run code; {_AS_CSV}",
        (b"\x80\4", b"\x80\5"),
        (".pkl", ".pickle"),
    ),
    ("one NumPy array, which is not read; save X and Y together with numpy.savez", (b"\x93NUMPY",), (".npy",)),
    (f"a Feather file, which is not read; {_AS_CSV}", (b"ARROW1",), (".feather", ".arrow")),
    (f"an SQLite database, which is not read; {_AS_CSV}", (b"SQLite format",), ()),
    (f"an SPSS, Stata or SAS file, which is not read; {_AS_CSV}", (), (".sav", ".dta", ".sas7bdat")),
    ("an XRFF file, which is not read; save it as ARFF", (), (".xrff",)),
    ("XML, which is not read as data; give the data file, and this one with --xml", (b"<?xml",), (".xml",)),
    ("a model, and not a data file", (), (".lflc",)),
    ("a PDF document, and not a data file", (b"%PDF-",), ()),
    (f"an archive; {_UNPACK}", (b"Rar!", b"7z\xbc\xaf", b"\x28\xb5\x2f\xfd"), (".zip", ".tar", ".tgz", ".zst")),
    ("compressed, but its name does not end in .gz, .bz2 or .xz", (b"\x1f\x8b", b"BZh91AY", b"\xfd7zXZ"), ()),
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
    suffix = plain_name(source.path).suffix.lower()
    for description, magics, suffixes in _UNREAD:
        if suffix in suffixes or source.head.startswith(magics):
            raise file_error(source.path, None, f"is {description}")
    by_suffix = [name for name, candidate in FORMATS.items() if suffix in candidate.suffixes]
    by_magic = [
        name for name, candidate in FORMATS.items() if candidate.magic and source.head.startswith(candidate.magic)
    ]
    if len(by_magic) == 1:
        return by_magic[0]
    if by_magic and not set(by_suffix) & set(by_magic):
        raise file_error(source.path, None, f"is a zip archive; if it is {' or '.join(by_magic)}, end its name so")
    if by_suffix:
        return by_suffix[0]
    if _JSON_ARRAY.match(source.head_text):
        raise file_error(source.path, None, "is one JSON array, which is not read; save it as JSON Lines, a row a line")
    by_start = [
        name for name, candidate in FORMATS.items() if candidate.start and re.match(candidate.start, source.head_text)
    ]
    return by_start[0] if by_start else "CSV"
