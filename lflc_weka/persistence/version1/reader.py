"""Read a version 1 file, in which the fitted estimator itself was the one record at the top."""

import io
import pickle
from dataclasses import replace
from typing import Any

import numpy as np

from lflc_weka.data.schema import Schema, numbered_labels
from lflc_weka.data.table import Attribute
from lflc_weka.persistence.contents import Contents, Named
from lflc_weka.persistence.decode import TreeReader
from lflc_weka.persistence.version1.converter import Fields
from lflc_weka.persistence.version1.records import CONVERTERS, PARAMETERS, PICKLED_KINDS
from lflc_weka.rules import OwnRule

_FITTED = ("scaler_", "model_", "rule_", "classes_", "n_samples_", "cooccurrence_", "schema_")
_CHECKED_INPUT = ("n_features_in_", "feature_names_in_")
_JAVA_LEARNER = "learners.java_learner.JavaLearner"


class _Pickled:
    """Stands for one of our classes in a pickle. Unpickling gives it the fields, and the subclass has the kind."""

    _kind: str


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        place = f"{module}.{name}".removeprefix("lflc_weka.")
        kind = "java" if place == _JAVA_LEARNER else PICKLED_KINDS.get(place)
        if module.startswith("lflc_weka.") and kind:
            return type(name, (_Pickled,), {"_kind": kind})
        return super().find_class(module, name)


class Version1Reader(TreeReader):
    def contents(self, node: Any) -> Contents:
        if "kind" in node:
            named, model = self._split(node["kind"], self.read_fields(node["fields"]))
            # Version 1 also saved any attribute that a user had put on the estimator.
            parameters = {name: value for name, value in named.parameters.items() if name in PARAMETERS}
            return Contents(Named(named.name, parameters), model)
        estimator = self.read(node)
        fields = {name: self._converted(value) for name, value in vars(estimator).items()}
        if isinstance(estimator, _Pickled):
            return self._split(estimator._kind, fields)
        named, model = self._split("", fields)
        vars(estimator).clear()
        vars(estimator).update(named.parameters)
        return Contents(estimator, model)

    def _split(self, name: str, fields: Fields) -> Contents:
        """The estimator's attributes, parted into its parameters and its model."""
        own_rule = OwnRule()
        counts = {"rows": fields["n_samples_"], "cooccurrence": fields["cooccurrence_"]}
        parts = {
            "schema": _schema(fields),
            "encoder": fields["scaler_"],
            "predictor": fields["model_"],
            "rule": fields["rule_"] or own_rule,
            "summary": self._build("training-summary", counts | {"label_names": None, "own_rule": own_rule}),
        }
        parameters = {key: value for key, value in fields.items() if key not in (*_FITTED, *_CHECKED_INPUT)}
        return Contents(Named(name, parameters), self._build("model", parts))

    def read(self, node: Any) -> Any:
        if isinstance(node, dict) and "strings" in node:
            return np.array(node["strings"], dtype=object)
        return super().read(node)

    def record(self, kind: str, fields: Fields) -> Any:
        if kind in CONVERTERS:
            return CONVERTERS[kind](fields, self._build)
        if not kind.endswith("-map"):
            return self._build(kind, fields)
        if "n_features_in_" not in fields:
            return self.unfitted(kind, fields)
        learned = {name: value for name, value in fields.items() if name not in ("n_jobs", "random_state")}
        return self._build(kind, learned)

    def _build(self, kind: str, fields: Fields) -> Any:
        return super().record(kind, fields)

    def unpickle(self, content: bytes) -> Any:
        return _Unpickler(io.BytesIO(content)).load()

    def _converted(self, value: Any) -> Any:
        if type(value) in (list, tuple):
            return type(value)(self._converted(item) for item in value)
        if isinstance(value, _Pickled):
            # Attributes with an underscore were caches.
            fields = {name: self._converted(item) for name, item in vars(value).items() if not name.startswith("_")}
            return self.record(value._kind, fields)
        return value.item() if isinstance(value, np.generic) else value


def _schema(fields: Fields) -> Schema | None:
    schema = fields["schema_"]
    numbered = numbered_labels(fields["cooccurrence_"].shape[0])
    if schema:
        # A model that was fitted on a data set and a y of another width kept the data set's label names.
        return schema if len(schema.labels) == len(numbered) else replace(schema, labels=numbered)
    if "feature_names_in_" not in fields:
        return None
    # A model that was fitted on a frame knew its columns' names, though not its labels'.
    return Schema(tuple(Attribute(str(name)) for name in fields["feature_names_in_"]), numbered)
