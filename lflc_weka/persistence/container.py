"""A model file's container: a zip of JSON, arrays and pickles, sealed by a checksum. docs/formats.md describes it."""

import hashlib
import io
import json
import zipfile
from collections.abc import Mapping
from typing import Any

from lflc_weka.errors import LflcError
from lflc_weka.state import expect

DIGEST_LENGTH = 64


def pack(manifest: dict[str, Any], entries: Mapping[str, bytes | memoryview]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(zipfile.ZipInfo("model.json"), json.dumps(manifest, allow_nan=False))
        for name, entry in entries.items():
            archive.writestr(zipfile.ZipInfo(name), entry)
        archive.comment = bytes(DIGEST_LENGTH)
    sealed = content.getbuffer()[:-DIGEST_LENGTH]
    return b"".join([sealed, _digest(sealed)])


def unpack(content: bytes) -> tuple[Any, zipfile.ZipFile]:
    """The manifest, and the archive with the other entries."""
    if not content.startswith(b"PK"):
        raise LflcError("is not an lflc-weka model file")
    if _digest(memoryview(content)[:-DIGEST_LENGTH]) != content[-DIGEST_LENGTH:]:
        raise LflcError("is cut short, altered, or not an lflc-weka model file: its checksum does not match")
    archive = zipfile.ZipFile(io.BytesIO(content))
    # A compressed entry could unpack to any size.
    expect(all(entry.compress_type == zipfile.ZIP_STORED for entry in archive.infolist()), "no entry is compressed")
    return json.loads(archive.read("model.json")), archive


def _digest(content: memoryview) -> bytes:
    return hashlib.sha256(content).hexdigest().encode()
