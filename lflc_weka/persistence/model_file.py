"""What a model file holds: the learner's name and parameters, and the model."""

import pickle
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from lflc_weka.errors import LflcError
from lflc_weka.model import Model
from lflc_weka.persistence import container
from lflc_weka.persistence.contents import Contents, Named
from lflc_weka.persistence.decode import TreeReader
from lflc_weka.persistence.encode import TreeWriter
from lflc_weka.persistence.unrecorded_units import without_known_units
from lflc_weka.persistence.version1.reader import Version1Reader
from lflc_weka.state import InvalidState, expect
from lflc_weka.version import __version__

FORMAT = "lflc-weka model"
VERSION = 2


def dumps(contents: Contents) -> bytes:
    writer = TreeWriter()
    if isinstance(contents.learner, Named):
        parameters = {name: writer.write_parameter(value) for name, value in contents.learner.parameters.items()}
        learner = {"name": contents.learner.name, "parameters": parameters}
    else:
        learner = writer.write(contents.learner)
    heading = {"format": FORMAT, "version": VERSION, "written_by": __version__, "units": True}
    manifest = heading | {"learner": learner, "model": writer.write(contents.model)}
    return container.pack(manifest, writer.entries())


def loads(content: bytes, trust: bool, declare: Callable[[str], None]) -> Contents:
    manifest, archive = container.unpack(content)
    version = manifest["version"]
    expect(manifest["format"] == FORMAT and type(version) is int and version > 0, "it names its format and version")
    if version > VERSION:
        raise LflcError(f"has format version {version}, which needs a newer lflc-weka than {__version__}")
    if version == 1:
        contents = Version1Reader(archive, trust, declare).contents(manifest["learner"])
    else:
        contents = _read_contents(manifest, TreeReader(archive, trust, declare))
    return contents if manifest.get("units") else without_known_units(contents)


def _read_contents(manifest: dict[str, Any], reader: TreeReader) -> Contents:
    model = reader.read(manifest["model"])
    expect(isinstance(model, Model), "the file holds a model")
    learner: Any = manifest["learner"]
    if "name" in learner:
        return Contents(Named(learner["name"], reader.read_fields(learner["parameters"])), model)
    return Contents(reader.read(learner), model)


@contextmanager
def refusing_invalid() -> Iterator[None]:
    """Whatever is wrong inside a file whose seal is whole becomes one clear refusal."""
    try:
        yield
    except LflcError:
        raise
    except InvalidState as error:
        raise LflcError(f"is not a valid model file; in a valid one, {error}") from error
    except (
        zipfile.BadZipFile,
        pickle.UnpicklingError,
        ArithmeticError,
        AttributeError,
        EOFError,
        LookupError,
        RecursionError,
        TypeError,
        ValueError,
    ) as error:
        raise LflcError(f"is not a valid model file ({type(error).__name__}: {error})") from error
