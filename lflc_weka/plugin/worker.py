"""Answer the plugins' requests. Each operation reads its fields in the order in which Model.java writes them."""

import shlex
import traceback
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from lflc_weka.data.assembly import dataset_of, matched_dataset
from lflc_weka.data.matching import Matcher
from lflc_weka.data.table import Block, Table
from lflc_weka.errors import LflcError
from lflc_weka.evaluation.assignments import parse_parameters
from lflc_weka.evaluation.measures import measure_model
from lflc_weka.learners import files
from lflc_weka.learners.core.learner import Learner
from lflc_weka.learners.resolver import resolve
from lflc_weka.model import Model
from lflc_weka.plugin.descriptions import describe, paper_of
from lflc_weka.plugin.labels import find_labels
from lflc_weka.plugin.request import Header, Request, encode_texts

OK = b"\0"
FAILED = b"\1"
UNKNOWN_MODEL = b"\2"
HELD_BYTES = 2**28
"""Past this size of their files, the models that were used longest ago are dropped. Java can send them again."""


class HeldModel:
    """A trained model, with the attributes of the rows that it will be asked about."""

    def __init__(self, learner: Learner, model: Model, header: Header, size: int) -> None:
        assert model.schema is not None
        self._learner = learner
        self._model = model
        self._schema = model.schema
        self._header = header
        self._matcher = Matcher(model.schema, _table(header))
        self.size = size

    def predict(self, request: Request) -> bytes:
        prediction = self._model.predict(self._matcher.dataset(request.rows(self._header)))
        return _doubles(np.hstack([prediction.probabilities, prediction.labels]))

    def measure(self, request: Request) -> bytes:
        names = [name.lower() for name in request.texts()]
        header = Header(request.attributes())
        features = matched_dataset(_table(header, request.rows(header)), self._schema)
        labels = matched_dataset(_table(header, request.rows(header)), self._schema)
        measured = measure_model(self._model, replace(features, Y=labels.Y), names)
        return _doubles([measured.overall[name] for name in names])

    def describe(self, request: Request) -> bytes:
        return encode_texts(describe(self._learner, self._model))


class Worker:
    """Holds models by the keys that Java gives them."""

    def __init__(self) -> None:
        self._models: OrderedDict[str, HeldModel] = OrderedDict()

    def answer(self, content: bytes) -> bytes:
        try:
            return self._answer(Request(content))
        except LflcError as error:
            return FAILED + str(error).encode(errors="replace")
        except Exception:
            return FAILED + traceback.format_exc().encode(errors="replace")

    def _answer(self, request: Request) -> bytes:
        operation = request.text()
        key = request.text()
        if operation == "cite":
            return OK + _cite(request.text())
        if operation == "fit":
            return OK + self._fit(key, request)
        if operation == "load":
            self._load(key, request)
            return OK
        if key not in self._models:
            return UNKNOWN_MODEL
        self._models.move_to_end(key)
        return OK + _QUESTIONS[operation](self._models[key], request)

    def _fit(self, key: str, request: Request) -> bytes:
        """The reply has the number of labels, their columns, and the model file."""
        learner = _learner(*request.texts())
        label_choice = request.texts()
        relation = request.text()
        header = Header(request.attributes())
        table = _table(header, request.rows(header), relation=relation)
        label_columns = find_labels(table, *label_choice)
        model = learner.train(dataset_of(table, label_columns))
        model_file = files.dumps(learner, model)
        self._hold(key, HeldModel(learner, model, header, len(model_file)))
        return np.array([len(label_columns), *label_columns], ">i4").tobytes() + model_file

    def _load(self, key: str, request: Request) -> None:
        header = Header(request.attributes())
        model_file = bytes(request.blob())
        # The bytes came out of a Java object stream, which could already have run any code.
        learner, model = files.loads(model_file, trust=True)
        self._hold(key, HeldModel(learner, model, header, len(model_file)))

    def _hold(self, key: str, held: HeldModel) -> None:
        self._models[key] = held
        while len(self._models) > 1 and sum(model.size for model in self._models.values()) > HELD_BYTES:
            self._models.popitem(last=False)


_QUESTIONS: dict[str, Callable[[HeldModel, Request], bytes]] = {
    "predict": HeldModel.predict,
    "measure": HeldModel.measure,
    "describe": HeldModel.describe,
}


def _cite(algorithm: str) -> bytes:
    paper = paper_of(resolve(algorithm))
    return encode_texts(paper.kind, *chain.from_iterable(paper.fields.items()))


def _learner(algorithm: str, base: str, seed: str, parameters: str) -> Learner:
    # Java's seeds may be negative, and its base is "smo" unless the user chose one.
    chosen: dict[str, Any] = {"random_state": int(seed) % 2**32}
    if base != "smo":
        chosen["base"] = base
    try:
        words = shlex.split(parameters)
    except ValueError as error:
        raise LflcError(f"The parameters cannot be read: {error}") from None
    return resolve(algorithm, chosen | parse_parameters(words))


def _table(header: Header, *blocks: Block, relation: str = "") -> Table:
    if any(not len(block.lines) for block in blocks):
        raise LflcError("The data has no rows")
    return Table(Path("the data"), relation, header.attributes, iter(blocks))


def _doubles(numbers: Any) -> bytes:
    return np.asarray(numbers, ">f8").tobytes()
