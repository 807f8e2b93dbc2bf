"""Weka used the plain way, through python-weka-wrapper3's own classes: the yardstick of the cross-check."""

from pathlib import Path
from typing import Any

import numpy as np

from lflc_weka.bridge.classifier import WekaClassifier
from lflc_weka.bridge.hosts import STOCK_SMO
from lflc_weka.bridge.jvm import java_errors, load_weka_packages
from lflc_weka.numerics.matrices import Array, Matrix


def cold_smo(Z: Matrix, y: Array) -> tuple[Array, float]:
    """The weights and bias of stock ``SMO -N 2``, started from zero."""
    trained = WekaClassifier(f"{STOCK_SMO} -N 2", Z, y.astype(int), ()).trained
    # [0][1] is the machine between the two classes, and its indices may include the class attribute's.
    columns = np.array(trained.sparseIndices()[0][1], dtype=int)
    weights = np.zeros(Z.shape[1] + 1)
    weights[columns] = np.array(trained.sparseWeights()[0][1])
    return weights[:-1], -float(trained.bias()[0][1])


class BinaryRelevance:
    """Stock SMO for each label, behind Weka's Remove filter, on a file as Weka's own loader reads it."""

    def __init__(self, path: Path, features: list[str], labels: list[str]) -> None:
        with java_errors(f"loading {path}"):
            load_weka_packages()
            from weka.core.converters import Loader

            self._data = Loader(classname="weka.core.converters.ArffLoader").load_file(str(path))
        self._features = [self._data.jobject.attribute(name) for name in features]
        self._labels = [self._data.jobject.attribute(name) for name in labels]

    def decisions(self, train_rows: Array, test_rows: Array) -> Array:
        """Each test row's predicted value of each label, as the file spells it."""
        decisions = np.empty((len(test_rows), len(self._labels)), dtype=object)
        with java_errors("running binary relevance"):
            train = self._subset(train_rows)
            test = self._subset(test_rows)
            for place, label in enumerate(self._labels):
                train.class_index = label.index()
                test.class_index = label.index()
                classifier = self._untrained(label)
                classifier.build_classifier(train)
                classes = [int(classifier.jobject.classifyInstance(row)) for row in test.jobject]
                decisions[:, place] = [label.value(index) for index in classes]
        return decisions

    def _subset(self, rows: Array) -> Any:
        from weka.core.dataset import Instances

        subset = Instances.template_instances(self._data)
        for row in rows.tolist():
            subset.jobject.add(self._data.jobject.get(row))
        return subset

    def _untrained(self, label: Any) -> Any:
        from weka.classifiers import Classifier, FilteredClassifier
        from weka.filters import Filter

        kept = ",".join(str(attribute.index() + 1) for attribute in [*self._features, label])
        classifier = FilteredClassifier()
        classifier.filter = Filter("weka.filters.unsupervised.attribute.Remove", options=["-V", "-R", kept])
        classifier.classifier = Classifier(STOCK_SMO)
        return classifier
