"""A learner and its model, to and from a model file."""

import copy
from os import PathLike
from pathlib import Path
from typing import IO, Any

import numpy as np

from lflc_weka.data.output import atomic_file
from lflc_weka.errors import LflcError, file_error
from lflc_weka.learners.core.learner import PREDICTING_METHODS, Learner
from lflc_weka.learners.registry import ADAPTERS, PLACES, class_at, name_of
from lflc_weka.model import Model
from lflc_weka.persistence import model_file
from lflc_weka.persistence.contents import Contents, Named
from lflc_weka.state import KINDS, InvalidState, expect


def save_model(target: IO[bytes] | str | PathLike[str], learner: Learner, model: Model) -> None:
    content = dumps(learner, model)
    if not isinstance(target, str | PathLike):
        target.write(content)
        return
    with atomic_file(Path(target), binary=True) as stream:
        stream.write(content)


def read_model(path: str | PathLike[str], trust: bool = False) -> tuple[Learner, Model]:
    """For callers that predict with the model alone, which would go around a subclass's own way to predict."""
    learner, model = read_file(path, trust)
    own_methods = learner.overridden(PREDICTING_METHODS)
    if own_methods:
        message = f"holds a {type(learner).__name__} with its own {own_methods[0]}, so use it through lflc_weka.load"
        raise file_error(path, None, message)
    return learner, model


def read_file(path: str | PathLike[str], trust: bool = False) -> tuple[Learner, Model]:
    try:
        with open(path, "rb") as stream:
            # A large file of another kind is refused without being read.
            content = stream.read() if stream.peek(2)[:2] == b"PK" else b""
        return loads(content, trust)
    except OSError as error:
        raise file_error(path, None, f"cannot be read: {error.strerror}") from None
    except LflcError as error:
        raise file_error(path, None, str(error)) from None


def dumps(learner: Learner, model: Model) -> bytes:
    # Neither setting changes what a fitted model predicts, and neither suits another machine.
    portable = copy.copy(learner)
    portable.n_jobs = -1
    if isinstance(portable.random_state, np.random.RandomState):
        portable.random_state = None
    vars(portable).pop("model_", None)
    name = name_of(type(learner))
    return model_file.dumps(Contents(Named(name, portable.get_params(deep=False)) if name else portable, model))


def loads(content: bytes, trust: bool = False) -> tuple[Learner, Model]:
    with model_file.refusing_invalid():
        contents = model_file.loads(content, trust, _declare_kind)
        learner = contents.learner
        if isinstance(learner, Named):
            learner = _unfitted(learner)
        expect(isinstance(learner, Learner), "the file names its learner")
    return learner, contents.model


def _unfitted(named: Named) -> Learner:
    learner = class_at((PLACES | ADAPTERS)[named.name])(**named.parameters)
    try:
        learner.check_parameters()
    except LflcError as error:
        raise InvalidState(str(error)) from None
    return learner


def _declare_kind(kind: Any) -> None:
    """A kind of record is declared by its learner's module, which may not have been imported yet."""
    for place in (PLACES | ADAPTERS).values():
        if kind in KINDS:
            return
        class_at(place)
