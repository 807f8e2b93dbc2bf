"""Download MULAN's public data sets from one pinned commit. downloads.csv has each file's checksum."""

import csv
import logging
import os
from pathlib import Path

import pooch

from lflc_weka.data.output import atomic_file
from lflc_weka.errors import LflcError, suggestion

COMMIT = "43f6389095ad71984264db4387a8074b22bc7d4a"
BASE_URL = f"https://raw.githubusercontent.com/tsoumakas/mulan/{COMMIT}/data/multi-label"
TIMEOUT_SECONDS = 30

_MLDR = "in R form in github.com/fcharte/mldr.datasets, as {}; that package's write.mldr exports MULAN files"
_MULAN = "on MULAN's data page, mulan.sourceforge.net/datasets-mlc.html"
ELSEWHERE = {
    "languagelog": _MLDR.format("langlog"),
    "slashdot": _MLDR.format("slashdot"),
    "corel16k001": _MLDR.format("corel16k001"),
    "rcv1subset1": _MLDR.format("rcv1sub1"),
    "rcv1subset2": _MULAN,
    "eurlex-sm": _MULAN,
    "tmc2007": f"{_MULAN}; `lflc fetch tmc2007-500` gets its 500-feature version",
    "image": "from Min-Ling Zhang's page of resources at Southeast University, as a MATLAB file",
}


def catalogue() -> dict[str, list[dict[str, str]]]:
    files: dict[str, list[dict[str, str]]] = {}
    with open(Path(__file__).with_name("downloads.csv"), encoding="utf-8") as stream:
        for row in csv.DictReader(stream):
            files.setdefault(row["dataset"], []).append(row)
    return files


def cache_folder() -> Path:
    return Path(os.environ.get("LFLC_DATA_DIR") or pooch.os_cache("lflc-weka"))


def fetch(name: str, folder: Path | None = None, base_url: str = BASE_URL) -> Path:
    """Return the path of NAME.arff: in the cache or, if given, copied with its companions to ``folder``."""
    name, known, cache = name.lower(), catalogue(), cache_folder()
    if name in ELSEWHERE:
        raise LflcError(f"{name} cannot be fetched from here. It is {ELSEWHERE[name]}")
    if name not in known:
        raise LflcError(f"There is no data set {name!r}{suggestion(name, known)}. Choose from {', '.join(known)}")
    pooch.get_logger().setLevel(logging.WARNING)
    files = [
        _download(f"{base_url.rstrip('/')}/{row['remote']}", row["sha256"], cache / row["local"]) for row in known[name]
    ]
    if (whole := cache / f"{name}.arff") not in files:
        # Only the official split is there, so the whole is its two parts joined.
        train, test = ((cache / f"{name}-{part}.arff").read_bytes() for part in ("train", "test"))
        with atomic_file(whole, binary=True) as stream:
            stream.write(train.rstrip() + b"\n" + test[test.lower().index(b"@data") + len(b"@data") :].lstrip())
        files.append(whole)
    for file in files if folder else ():
        _copy(file, folder or cache)
    return (folder or cache) / whole.name


def _download(url: str, sha256: str, path: Path) -> Path:
    try:
        pooch.retrieve(
            url, f"sha256:{sha256}", path.name, path.parent, downloader=pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)
        )
    except OSError as error:
        raise LflcError(f"{url} could not be downloaded to {path.parent}: {error}") from None
    except ValueError:
        raise LflcError(f"{url} does not have the expected checksum, so it was not kept") from None
    return path


def _copy(file: Path, folder: Path) -> None:
    target, content = folder / file.name, file.read_bytes()
    if target.exists() and target.read_bytes() != content:
        raise LflcError(f"{target} exists with other content, and will not be overwritten")
    with atomic_file(target, binary=True) as stream:
        stream.write(content)
