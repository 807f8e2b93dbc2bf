"""The model file: a zip of JSON and NumPy arrays, sealed by a checksum. docs/formats.md describes it."""

import hashlib
import io
import json
import math
import pickle
import zipfile
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator

from lflc_weka import __version__
from lflc_weka.data.output import atomic_file
from lflc_weka.errors import LflcError, file_error
from lflc_weka.state import KINDS

FORMAT = "lflc-weka model"
VERSION = 1
_DIGEST_LENGTH = 64
_NUMBER_KINDS = "biuf"


def save(learner: BaseEstimator, path: str | PathLike[str]) -> None:
    content = dumps(learner)
    with atomic_file(Path(path), binary=True) as stream:
        stream.write(content)


def read(path: str | PathLike[str], trust: bool) -> Any:
    try:
        with open(path, "rb") as stream:
            return loads(stream.read() if stream.peek(2)[:2] == b"PK" else b"", trust)
    except OSError as error:
        raise file_error(path, None, f"cannot be read: {error.strerror}") from None
    except LflcError as error:
        raise file_error(path, None, str(error)) from None


def dumps(learner: BaseEstimator) -> bytes:
    writer, content = _Writer(), io.BytesIO()
    manifest = {"format": FORMAT, "version": VERSION, "written_by": __version__, "learner": writer.encode(learner)}
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(zipfile.ZipInfo("model.json"), json.dumps(manifest, allow_nan=False))
        archive.writestr(zipfile.ZipInfo("arrays.bin"), writer.arrays.getbuffer())
        for number, pickled in enumerate(writer.pickles):
            archive.writestr(zipfile.ZipInfo(f"foreign/{number}.pickle"), pickled)
        archive.comment = bytes(_DIGEST_LENGTH)
    sealed = content.getbuffer()[:-_DIGEST_LENGTH]
    return b"".join([sealed, hashlib.sha256(sealed).hexdigest().encode()])


def loads(content: bytes, trust: bool) -> Any:
    if not content.startswith(b"PK"):
        raise LflcError("is not an lflc-weka model file")
    if hashlib.sha256(memoryview(content)[:-_DIGEST_LENGTH]).hexdigest().encode() != content[-_DIGEST_LENGTH:]:
        raise LflcError("is cut short, altered, or not an lflc-weka model file: its checksum does not match")
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        if any(entry.compress_type != zipfile.ZIP_STORED for entry in archive.infolist()):
            raise ValueError("an entry is compressed")
        manifest = json.loads(archive.read("model.json"))
        if manifest["format"] != FORMAT or manifest["version"] > VERSION:
            raise LflcError(
                f"has format version {manifest['version']}, which needs a newer lflc-weka than {__version__}"
            )
        return _Reader(archive, trust).decode(manifest["learner"])
    except LflcError:
        raise
    except (zipfile.BadZipFile, LookupError, ValueError, TypeError, RecursionError) as error:
        raise LflcError(f"is not a valid model file ({type(error).__name__}: {error})") from error
    except (ImportError, AttributeError) as error:
        raise LflcError(f"needs code that this program has not loaded: {error}") from error


class _Writer:
    def __init__(self) -> None:
        self.arrays, self.pickles = io.BytesIO(), list[bytes]()
        self.kinds = {kind.cls: name for name, kind in KINDS.items()}

    def encode(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, float) and not math.isfinite(value):
            return {"float": repr(value)}
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if type(value) in (list, tuple):
            items = list(map(self.encode, value))
            return items if isinstance(value, list) else {"tuple": items}
        if isinstance(value, np.ndarray) and value.dtype.kind in _NUMBER_KINDS:
            return self._array(value)
        if isinstance(value, np.ndarray) and all(isinstance(item, str) for item in value.flat):
            return {"strings": value.tolist()}
        if sparse.issparse(value):
            value = value.tocsr()
            return {"csr": self.encode([value.data, value.indices, value.indptr]), "shape": list(value.shape)}
        if type(value) in self.kinds:
            # Neither setting changes what a fitted model predicts, and neither suits another machine.
            fields = vars(value) | {k: -1 for k in ["n_jobs"] if k in vars(value)}
            if isinstance(fields.get("random_state"), np.random.RandomState):
                fields["random_state"] = None
            public = {name: self.encode(field) for name, field in fields.items() if not name.startswith("_")}
            return {"kind": self.kinds[type(value)], "fields": public}
        self.pickles.append(pickle.dumps(value))
        return {"foreign": len(self.pickles) - 1}

    def _array(self, array: Any) -> dict[str, Any]:
        dtype = array.dtype.newbyteorder("<")
        self.arrays.write(bytes(-self.arrays.tell() % 8))
        offset = self.arrays.tell()
        self.arrays.write(array.astype(dtype, copy=False).tobytes())
        return {"array": offset, "dtype": dtype.str, "shape": list(array.shape)}


class _Reader:
    def __init__(self, archive: zipfile.ZipFile, trust: bool) -> None:
        self.archive, self.trust, self.arrays = archive, trust, bytearray(archive.read("arrays.bin"))

    def decode(self, node: Any) -> Any:
        match node:
            case list():
                return list(map(self.decode, node))
            case {"tuple": items}:
                return tuple(map(self.decode, items))
            case {"float": text}:
                return float(text)
            case {"strings": texts}:
                return np.array(texts, dtype=object)
            case {"array": offset, "dtype": dtype, "shape": shape} if np.dtype(dtype).kind in _NUMBER_KINDS:
                return np.frombuffer(self.arrays, dtype, math.prod(shape), offset).reshape(shape)
            case {"csr": parts, "shape": shape}:
                matrix = sparse.csr_matrix(tuple(self.decode(parts)), shape=tuple(shape))
                matrix.check_format()
                return matrix
            case {"kind": kind, "fields": dict(fields)}:
                record: Any = object.__new__(KINDS[kind].cls)
                vars(record).update({name: self.decode(field) for name, field in fields.items()})
                return record
            case {"foreign": number}:
                if not self.trust:
                    raise LflcError(
                        "holds a Weka, scikit-learn or custom object, and loading such an object can run code. "
                        "If you trust the file's source, give --trust (in Python, trust=True)"
                    )
                return pickle.loads(self.archive.read(f"foreign/{number}.pickle"))
            case dict():
                raise ValueError(f"unknown entry with the keys {list(node)}")
        return node
