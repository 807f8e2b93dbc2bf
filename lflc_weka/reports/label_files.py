"""Each label's instances as an ARFF file for Weka's Explorer."""

from pathlib import Path

from lflc_weka.data.dataset import Dataset
from lflc_weka.data.output import atomic_folder
from lflc_weka.data.table import Attribute
from lflc_weka.data.writers import distinct_names, file_stems, write_arff_matrix, write_csv_rows
from lflc_weka.errors import LflcError
from lflc_weka.features import FeatureMap, IdentityMap
from lflc_weka.features.subset import SubsetMap
from lflc_weka.learners.core.learner import Learner
from lflc_weka.learners.core.network import label_features
from lflc_weka.learners.core.per_label import PerLabelLearner
from lflc_weka.numerics.matrices import Array, Matrix, join_columns, to_dense

AFTER_FEATURES = ("base", "C", "threshold", "hard", "order", "ancestors", "n_trees", "correlation")


def write_label_files(folder: Path, learner: Learner, train: Dataset, test: Dataset | None = None) -> None:
    """The features are those that training the learner would make. ``labels.csv`` says which file is whose."""
    if not isinstance(learner, PerLabelLearner):
        raise LflcError(f"{learner.name} has no one set of features for each label; try lflc, lift or a LIFT variant")
    unused = [name for name in AFTER_FEATURES if name in learner.identity()["parameters"]]
    if unused:
        raise LflcError(f"{unused[0]} does not change the features, and no classifier is fitted here")
    with atomic_folder(folder) as staging:
        encoder, training = learner.encode(train)
        feature_map = learner.make_feature_map(training.seed)
        feature_map.fit(training.X, training.labels_for_map())
        parts = {".arff": (feature_map.views(training.X, training=True), training.labels_for_map())}
        if test is not None:
            parts[".test.arff"] = (feature_map.views(encoder.transform(test.X, test.texts)), to_dense(test.Y))

        # The number keeps the labels' order, and keeps a name from being a device or another label's test file.
        digits = len(str(len(train.label_names)))
        stems = file_stems(f"{number:0{digits}}-{name}" for number, name in enumerate(train.label_names, 1))
        originals = encoder.names(train.feature_names)
        for suffix, (views, Y) in parts.items():
            for label, (name, stem) in enumerate(zip(train.label_names, stems)):
                Z = label_features(views, label, len(Y))
                features = feature_names(feature_map, label, Z.shape[1], originals)
                _write_label(staging / (stem + suffix), f"{train.name} {name}", [*features, name], Z, Y[:, [label]])

        with open(staging / "labels.csv", "w", encoding="utf-8", newline="") as stream:
            files = [f"{stem}.arff" for stem in stems]
            write_csv_rows(stream, [("label", "file"), *zip(train.label_names, files)])


def feature_names(feature_map: FeatureMap, label: int, count: int, columns: list[str]) -> list[str]:
    """Names for a label's ``count`` features. Those that are encoded columns keep the names of the ``columns``."""
    if isinstance(feature_map, IdentityMap):
        return columns
    if isinstance(feature_map, SubsetMap):
        return [columns[column] for column in feature_map.columns(label)]
    return feature_map.feature_names(label, count)


def _write_label(path: Path, relation: str, names: list[str], Z: Matrix, y: Array) -> None:
    """The last of the names is the label's, which a feature of the same name gives way to."""
    label, *features = distinct_names([names[-1], *names[:-1]])
    attributes = [*map(Attribute, features), Attribute(label, "nominal", ("0", "1"))]
    with open(path, "w", encoding="utf-8") as stream:
        write_arff_matrix(stream, relation, attributes, join_columns([Z, y.astype(float)]))
