"""Each label's instances as an ARFF file for Weka's Explorer."""

from pathlib import Path

from lflc_weka.data.dataset import Dataset
from lflc_weka.data.output import atomic_folder
from lflc_weka.data.scaling import fit_scaler
from lflc_weka.data.table import Attribute
from lflc_weka.data.writers import distinct_names, file_stems, write_arff_matrix, write_csv_rows
from lflc_weka.features import IdentityMap
from lflc_weka.learners.label_specific import PerLabelLearner
from lflc_weka.numerics.matrices import join_columns
from lflc_weka.numerics.seeds import draw_seed


def write_label_files(folder: Path, learner: PerLabelLearner, train: Dataset, test: Dataset | None) -> None:
    """The features are those that fitting the learner would make. ``labels.csv`` says which file is whose."""
    with atomic_folder(folder) as staging:
        scaler = fit_scaler(train.X, train.nominal, learner.scale, learner.top_features)
        feature_map = learner.make_feature_map(draw_seed(learner.random_state)).fit(scaler.transform(train.X), train.Y)
        # The number keeps the labels' order, and keeps a name from being a device or another label's test file.
        digits = len(str(len(train.label_names)))
        stems = file_stems(f"{i:0{digits}}-{name}" for i, name in enumerate(train.label_names, 1))
        originals = train.feature_names if scaler.kept is None else [train.feature_names[i] for i in scaler.kept]
        for data, suffix in [(train, ".arff"), *([(test, ".test.arff")] if test else [])]:
            views = feature_map.views(scaler.transform(data.X), training=data is train)
            for label, (name, stem) in enumerate(zip(train.label_names, stems)):
                Z = views(label)
                own = (
                    originals if isinstance(feature_map, IdentityMap) else feature_map.feature_names(label, Z.shape[1])
                )
                attributes = [*map(Attribute, distinct_names([name, *own])[1:]), Attribute(name, "nominal", ("0", "1"))]
                with open(staging / (stem + suffix), "w", encoding="utf-8") as stream:
                    write_arff_matrix(
                        stream, f"{train.name} {name}", attributes, join_columns([Z, data.Y[:, [label]].astype(float)])
                    )
        with open(staging / "labels.csv", "w", encoding="utf-8", newline="") as stream:
            write_csv_rows(stream, [("label", "file"), *zip(train.label_names, (f"{stem}.arff" for stem in stems))])
