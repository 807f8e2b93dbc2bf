"""Answer the plugins' requests: fit, load, predict and measure."""

import shlex
import traceback
from collections import OrderedDict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lflc_weka.data.dataset import Dataset, schema_of
from lflc_weka.data.label_columns import NameIndex, label_columns, read_label_names
from lflc_weka.data.schema import Matcher, Schema
from lflc_weka.data.table import Attribute, Block, Table
from lflc_weka.errors import LflcError
from lflc_weka.evaluation.measures import measure
from lflc_weka.evaluation.recipe import parse_grid, single_recipe
from lflc_weka.learners import model_file
from lflc_weka.learners.base import MultiLabelLearner
from lflc_weka.plugin.request import Request

OK, FAILED, UNKNOWN_MODEL = b"\0", b"\1", b"\2"
CACHED_BYTES = 2**28


class Held(NamedTuple):
    learner: MultiLabelLearner
    matcher: Matcher
    size: int


class Worker:
    def __init__(self) -> None:
        self.models: OrderedDict[str, Held] = OrderedDict()

    def answer(self, content: bytes) -> bytes:
        request = Request(content)
        operation, key = request.text(), request.text()
        try:
            if operation in ("fit", "load"):
                return OK + (self._fit if operation == "fit" else self._load)(key, request)
            if key not in self.models:
                return UNKNOWN_MODEL
            self.models.move_to_end(key)
            return OK + (_predict if operation == "predict" else _measure)(self.models[key], request)
        except Exception as error:
            return FAILED + (str(error) if isinstance(error, LflcError) else traceback.format_exc()).encode()

    def _fit(self, key: str, request: Request) -> bytes:
        (algorithm, base, seed, parameters), (mode, *labels), relation = (
            request.texts(),
            request.texts(),
            request.text(),
        )
        table = _table(request.attributes(), relation)
        columns = sorted(map(int, labels)) if mode == "columns" else _find_labels(table, *labels)
        schema = schema_of(table, columns)
        matcher = Matcher(schema, table)
        # As a grid, a parameter given twice would be two values; here the later one counts.
        grid = {name: values for word in shlex.split(parameters) for name, values in parse_grid([word]).items()}
        recipe = single_recipe(algorithm, grid if base == "smo" else {"base": [base]} | grid, {})
        block = request.rows(len(table.attributes))
        learner = recipe.fit(_dataset(schema, matcher, block, block), int(seed) % 2**32, -1)
        content = model_file.dumps(learner)
        self._hold(key, Held(learner, matcher, len(content)))
        return np.array([len(columns), *columns], ">i4").tobytes() + content

    def _load(self, key: str, request: Request) -> bytes:
        table, content = _table(request.attributes()), bytes(request.blob())
        # The bytes came out of a Java object stream, which could already have run any code.
        learner = model_file.loads(content, trust=True)
        self._hold(key, Held(learner, Matcher(learner.schema_, table), len(content)))
        return b""

    def _hold(self, key: str, held: Held) -> None:
        self.models[key] = held
        while len(self.models) > 1 and sum(model.size for model in self.models.values()) > CACHED_BYTES:
            self.models.popitem(last=False)


def _table(attributes: list[Attribute], relation: str = "") -> Table:
    return Table(Path("the data"), relation, attributes, iter(()))


def _dataset(schema: Schema, matcher: Matcher, features: Block, labels: Block) -> Dataset:
    if not len(features.lines):
        raise LflcError("The data has no rows")
    data = Dataset(
        matcher.features(features), matcher.truth(labels), schema, matcher.path, labels.lines, labels.weights
    )
    data.require_complete()
    return data


def _find_labels(table: Table, count: str, xml: str) -> list[int]:
    if count or not xml:
        try:
            return label_columns(table, None, count or None)
        except LflcError as error:
            raise LflcError(f"{error}. In Weka, set the evaluator's labels or xml property") from None
    files, index = sorted(Path(xml).glob("*.xml")), NameIndex(table)
    if Path(xml).is_dir():
        choices = {frozenset(map(index.find, read_label_names(file))): file for file in files}
        files = [file for columns, file in choices.items() if None not in columns]
        if len(files) != 1:
            found = " and ".join(file.name for file in files) or "none"
            raise LflcError(f"Exactly one XML file in {xml} must name labels of {table.relation!r}, but {found} do")
    return label_columns(table, files[0] if files else Path(xml), None)


def _predict(held: Held, request: Request) -> bytes:
    prediction = held.learner.predict_checked(held.matcher.features(request.rows(len(held.matcher.attributes))))
    return np.hstack([prediction.probabilities, prediction.labels]).astype(">f8").tobytes()


def _measure(held: Held, request: Request) -> bytes:
    names, table, schema = (
        [name.lower() for name in request.texts()],
        _table(request.attributes()),
        held.learner.schema_,
    )
    assert schema is not None
    test = _dataset(
        schema, Matcher(schema, table), request.rows(len(table.attributes)), request.rows(len(table.attributes))
    )
    scores, _, labels = held.learner.predict_checked(test.X)
    return np.array(list(measure(test.Y, scores, labels, names=names).overall.values()), ">f8").tobytes()
