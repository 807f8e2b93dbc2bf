"""Any Weka classifier, named by its command line."""

from functools import lru_cache
from typing import Any

import numpy as np
from scipy import sparse

from lflc_weka.bridge import rows
from lflc_weka.bridge.jvm import java_class, java_errors, load_weka_packages
from lflc_weka.errors import LflcError
from lflc_weka.numerics.matrices import Array, Groups, Matrix, join_columns


@lru_cache(maxsize=32)
def template(command_line: str) -> Any:
    """The untrained classifier, as python-weka-wrapper3 wraps it."""
    with java_errors(f"reading the base learner {command_line!r}"):
        load_weka_packages()
        from weka.classifiers import Classifier

        utilities = java_class("weka.core.Utils")
        name, *options = map(str, utilities.splitOptions(command_line))
        # Weka blanks the options that it takes, which shows those it does not.
        remaining = java_class("java.lang.String")[:](options)
        try:
            classifier = utilities.forName(java_class("weka.classifiers.Classifier").class_, name, remaining)
        except java_class("java.lang.Exception") as error:
            is_missing = "Can't find" in str(error) or "ClassNotFoundException" in str(error)
            if not is_missing:
                raise
            raise LflcError(
                f"The base learner {name!r} is not smo, native or a Weka classifier such as weka.classifiers.trees.J48"
            ) from None
        utilities.checkForRemainingOptions(remaining)
        return Classifier(jobject=classifier)


class WekaClassifier:
    """A trained classifier. It pickles as Java's serialised bytes.

    Stored models name this class, its module and its three attributes, so none of them may be renamed.
    """

    def __init__(self, command_line: str, X: Matrix, classes: Array, nominal: Groups) -> None:
        self.nominal = nominal
        self.class_count = int(classes.max()) + 1
        with java_errors(f"training {command_line!r}"):
            untrained = template(command_line).jobject
            self.trained = java_class("weka.classifiers.AbstractClassifier").makeCopy(untrained)
            self.trained.buildClassifier(self._instances(X, classes))

    def predict_proba(self, X: Matrix) -> Array:
        with java_errors("predicting"):
            unlabelled = self._instances(X, np.full(X.shape[0], np.nan))
            flat = java_class("lflc.bridge.Rows").distributions(self.trained, unlabelled)
        return np.array(flat).reshape(-1, self.class_count)

    def _instances(self, X: Matrix, classes: Array) -> Any:
        codes, value_counts = nominal_codes(X, self.nominal)
        header = rows.header(np.append(value_counts, self.class_count).astype(np.int32).tobytes())
        with rows.shared(codes, classes) as memory:
            return java_class("lflc.bridge.Rows").read(header, memory.buffer)

    def __getstate__(self) -> dict[str, Any]:
        stream = java_class("java.io.ByteArrayOutputStream")()
        java_class("weka.core.SerializationHelper").write(stream, self.trained)
        return vars(self) | {"trained": bytes(stream.toByteArray())}

    def __setstate__(self, state: dict[str, Any]) -> None:
        with java_errors("loading a classifier"):
            load_weka_packages()
            stream = java_class("java.io.ByteArrayInputStream")(state["trained"])
            trained = java_class("weka.core.SerializationHelper").read(stream)
        vars(self).update(state, trained=trained)


def nominal_codes(X: Matrix, nominal: Groups) -> tuple[Matrix, Array]:
    """Fold each group of 0/1 columns back into one column of value indices, in the group's place.

    Also gives each new column's number of values, which is 0 for a numeric one.
    """
    value_counts = np.zeros(X.shape[1], int)
    for group in nominal:
        value_counts[group[0]] = max(len(group), 2)
    wide_groups = [list(group) for group in nominal if len(group) > 1]
    if not wide_groups:
        return X, value_counts
    plain_columns = np.setdiff1d(np.arange(X.shape[1]), np.concatenate(wide_groups))
    codes = np.column_stack([_value_indices(X[:, group]) for group in wide_groups])
    places = np.concatenate([plain_columns, [group[0] for group in wide_groups]])
    folded = join_columns([X[:, plain_columns], codes])[:, np.argsort(places)]
    if sparse.issparse(folded):
        folded = folded.sorted_indices()
    return folded, value_counts[np.sort(places)]


def _value_indices(indicators: Matrix) -> Array:
    """NaN where no column is set. A sparse feature may have thousands of values, so it stays sparse."""
    is_set = np.asarray((indicators != 0).sum(axis=1)).ravel() > 0
    return np.where(is_set, np.asarray(indicators.argmax(axis=1)).ravel(), np.nan)
