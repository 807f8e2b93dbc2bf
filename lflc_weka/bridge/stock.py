"""Weka used the plain way, through python-weka-wrapper3's own classes: the yardstick of the cross-check."""

from pathlib import Path
from typing import Any

import numpy as np

from lflc_weka.bridge.classifier import WekaClassifier
from lflc_weka.bridge.jvm import java_errors, load_weka_packages
from lflc_weka.numerics.matrices import Array, Matrix

SMO = "weka.classifiers.functions.SMO"


def cold_smo(Z: Matrix, y: Array) -> tuple[Array, float]:
    """The weights and bias of stock ``SMO -N 2``, started from zero."""
    trained = WekaClassifier(f"{SMO} -N 2", Z, y.astype(int), ()).trained
    weights = np.zeros(Z.shape[1] + 1)
    weights[np.array(trained.sparseIndices()[0][1], dtype=int)] = np.array(trained.sparseWeights()[0][1])
    return weights[:-1], -float(trained.bias()[0][1])


def load(path: Path) -> Any:
    with java_errors(f"loading {path}"):
        load_weka_packages()
        from weka.core.converters import Loader

        return Loader(classname="weka.core.converters.ArffLoader").load_file(str(path))


def binary_relevance(data: Any, features: list[str], labels: list[str], train: Array, test: Array) -> Array:
    """Stock SMO's decisions for each label of Weka's own instances, behind its Remove filter."""
    from weka.classifiers import Classifier, FilteredClassifier
    from weka.core.dataset import Instances
    from weka.filters import Filter

    decisions = np.empty((len(test), len(labels)), dtype=object)
    with java_errors("running binary relevance"):
        parts = [Instances.template_instances(data) for _ in range(2)]
        for part, rows in zip(parts, (train, test)):
            for row in rows.tolist():
                part.jobject.add(data.jobject.get(row))
        kept = [data.jobject.attribute(name).index() + 1 for name in features]
        for label, name in enumerate(labels):
            attribute = data.jobject.attribute(name)
            classifier = FilteredClassifier()
            columns = ",".join(map(str, [*kept, attribute.index() + 1]))
            classifier.filter = Filter("weka.filters.unsupervised.attribute.Remove", options=["-V", "-R", columns])
            classifier.classifier = Classifier(SMO)
            parts[0].class_index = parts[1].class_index = attribute.index()
            classifier.build_classifier(parts[0])
            decisions[:, label] = [
                attribute.value(int(classifier.jobject.classifyInstance(row))) for row in parts[1].jobject
            ]
    return decisions
