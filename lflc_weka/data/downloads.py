"""Download public data sets from pinned commits. downloads.csv has each file's place and digest."""

import csv
import hashlib
import io
import os
from pathlib import Path

import pooch

from lflc_weka.data.output import atomic_file
from lflc_weka.errors import LflcError, suggestion

_GITHUB = "https://raw.githubusercontent.com"
BASE_URLS = {
    "mulan": f"{_GITHUB}/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label",
    "lstc": f"{_GITHUB}/FanSmale/LSTC/1a640a33b0b56ba2550d2859453d90d4c8375dfe",
    "clml": f"{_GITHUB}/SaltedPerson/CLML/9a275b6785c1aba2909a037c4c155eb31e7f33ad",
}
TIMEOUT_SECONDS = 30

ELSEWHERE = {
    "slashdot": "in R form in github.com/fcharte/mldr.datasets; that package's write.mldr exports MULAN files",
    "eurlex-sm": "on MULAN's data page, mulan.sourceforge.net/datasets-mlc.html",
}


def catalogue() -> dict[str, list[dict[str, str]]]:
    """Each data set's files."""
    files: dict[str, list[dict[str, str]]] = {}
    with open(Path(__file__).with_name("downloads.csv"), encoding="utf-8") as stream:
        for row in csv.DictReader(stream):
            files.setdefault(row["dataset"], []).append(row)
    return files


def cache_folder() -> Path:
    return Path(os.environ.get("LFLC_DATA_DIR") or pooch.os_cache("lflc-weka"))


def fetch(name: str, folder: Path | None = None, base_url: str | None = None) -> Path:
    """Download a data set, unless the cache has it, and return the path of its data file.

    Parameters
    ----------
    name : str
        One of ``catalogue()``.
    folder : Path, optional
        Where to copy its files. By default they stay in the cache.
    base_url : str, optional
        A mirror, which holds each file under its ``remote`` path in the catalogue.

    Examples
    --------
    ``fetch("yeast").name``
    'yeast.arff'
    """
    name = name.lower()
    known = catalogue()
    if name in ELSEWHERE:
        raise LflcError(f"{name} cannot be fetched from here. It is {ELSEWHERE[name]}")
    if name not in known:
        raise LflcError(f"There is no data set {name!r}{suggestion(name, known)}. Choose from {', '.join(known)}")
    cache = cache_folder()
    files = []
    for entry in known[name]:
        url = f"{(base_url or BASE_URLS[entry['source']]).rstrip('/')}/{entry['remote']}"
        files.append(_download(url, entry["digest"], cache / entry["local"]))
    whole = next((file for file in files if file.stem == name and file.suffix != ".xml"), None)
    if whole is None:
        whole = _join_parts(cache, name)
        files.append(whole)
    if folder is None:
        return whole
    for file in files:
        _copy(file, folder)
    return folder / whole.name


def has_digest(content: bytes, digest: str) -> bool:
    """``digest`` is sha256:HEX, or git-blob:HEX for the id that Git gives a file."""
    kind, _, expected = digest.partition(":")
    if kind == "git-blob":
        return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest() == expected
    return hashlib.sha256(content).hexdigest() == expected


def _download(url: str, digest: str, path: Path) -> Path:
    if path.is_file() and has_digest(path.read_bytes(), digest):
        return path
    content = io.BytesIO()
    try:
        pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS, chunk_size=2**20)(url, content, None)
    except OSError as error:
        raise LflcError(f"{url} could not be downloaded to {path.parent}: {error}") from None
    if not has_digest(content.getvalue(), digest):
        raise LflcError(f"{url} does not have the expected checksum, so it was not kept")
    with atomic_file(path, binary=True) as stream:
        stream.write(content.getvalue())
    return path


def _join_parts(cache: Path, name: str) -> Path:
    """Where only the official split is published, the whole is its two parts."""
    train = (cache / f"{name}-train.arff").read_bytes()
    test = (cache / f"{name}-test.arff").read_bytes()
    test_rows = test[test.lower().index(b"@data") + len(b"@data") :]
    whole = cache / f"{name}.arff"
    with atomic_file(whole, binary=True) as stream:
        stream.write(train.rstrip() + b"\n" + test_rows.lstrip())
    return whole


def _copy(file: Path, folder: Path) -> None:
    target = folder / file.name
    content = file.read_bytes()
    if target.exists() and target.read_bytes() != content:
        raise LflcError(f"{target} exists with other content, and will not be overwritten")
    with atomic_file(target, binary=True) as stream:
        stream.write(content)
