"""The JSON files of an experiment's folder. Each names its format and version, and ends with its own checksum."""

import hashlib
import json
from math import isfinite
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from lflc_weka.data.output import write_text

FORMAT = "lflc-weka experiment"
VERSION = 2

Json = dict[str, Any]


class JsonFile(NamedTuple):
    """``is_intact`` says that the checksum is right. It leaves out the version, which the reader judges apart."""

    version: Any
    content: Json
    is_intact: bool


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


def json_ready(value: Any) -> Any:
    """The value in JSON's types. JSON has no NaN, so an undefined number is null; an object is its text."""
    if isinstance(value, dict):
        return {str(key): json_ready(item) for key, item in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return json_ready(value.tolist())
    if isinstance(value, list | tuple):
        return [json_ready(item) for item in value]
    if isinstance(value, float) and not isfinite(value):
        return None if value != value else str(value)
    return value if isinstance(value, str | int | float | None) else str(value)


def write_json(path: Path, content: Json) -> None:
    content = json_ready(content)
    whole = {"format": FORMAT, "version": VERSION, **content, "checksum": digest(content)}
    write_text(path, json.dumps(whole, indent=1) + "\n")


def read_json(path: Path) -> JsonFile | None:
    """None if the file is absent, is not JSON, or is not ours."""
    try:
        content = json.loads(path.read_bytes())
    except FileNotFoundError, NotADirectoryError, ValueError, RecursionError:
        return None
    if not isinstance(content, dict) or content.pop("format", None) != FORMAT:
        return None
    version = content.pop("version", None)
    checksum = content.pop("checksum", None)
    return JsonFile(version, content, checksum == digest(content))
