"""Know a file again as our own output, unchanged.

A receipt is a hidden file beside the output, with the SHA-256 of what was written. So it does not cover a copy, an
edited file, or another file that has since taken the name.
"""

import hashlib
from contextlib import suppress
from pathlib import Path

from lflc_weka.data.output import write_text
from lflc_weka.errors import LflcError


def digest_of(path: Path) -> str:
    with open(path, "rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def write_receipt(output: Path) -> None:
    # The output is complete, and without a receipt it is only harder to replace.
    with suppress(LflcError, OSError):
        write_text(_receipt_path(output), digest_of(output))


def has_receipt(output: Path) -> bool:
    try:
        return _receipt_path(output).read_bytes() == digest_of(output).encode()
    except OSError:
        return False


def was_changed(output: Path) -> bool:
    """Whether it has a receipt, but for other bytes."""
    return _receipt_path(output).is_file() and not has_receipt(output)


def _receipt_path(output: Path) -> Path:
    target = output.resolve()
    return target.with_name(f".{target.name}.lflc-receipt")
