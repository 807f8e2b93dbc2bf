"""The figures by which the papers describe a data set."""

from typing import Any

import numpy as np
from scipy import sparse

from lflc_weka.data.dataset import Dataset
from lflc_weka.numerics.matrices import missing_counts
from lflc_weka.numerics.twins import row_keys


def describe(data: Dataset) -> dict[str, Any]:
    """What ``lflc info`` prints.

    Parameters
    ----------
    data : Dataset

    Examples
    --------
    >>> from lflc_weka import load_dataset
    >>> facts = describe(load_dataset("arff/digits.arff"))
    >>> facts["instances"], facts["distinct_label_sets"], facts["duplicate_rows"]
    (1797, 10, 0)
    """
    rows, label_count = data.Y.shape
    positive = sparse.csr_matrix(data.Y == 1, dtype=float)
    counts = positive.getnnz(axis=0)
    label_sets = len(np.unique(row_keys(positive)))
    imbalance = [float(ratio) if count else None for ratio, count in zip(counts.max() / counts.clip(1), counts)]
    defined = [ratio for ratio in imbalance if ratio is not None]
    kinds = {"numeric" if feature.kind == "date" else feature.kind for feature in data.schema.features}
    return {
        "name": data.name,
        "instances": rows,
        "features": len(data.schema.features),
        "feature_type": kinds.pop() if len(kinds) == 1 else "mixed",
        "sparse": bool(sparse.issparse(data.X)),
        "identifiers": [name or "(no name)" for name in data.identifiers],
        "labels": dict(zip(data.label_names, counts.tolist())),
        "cardinality": float(counts.sum() / rows),
        "density": float(counts.sum() / rows / label_count),
        "distinct_label_sets": label_sets,
        "distinct_proportion": label_sets / rows,
        "rows_without_labels": int((positive.getnnz(axis=1) == 0).sum()),
        "missing_feature_values": _missing_feature_values(data),
        "unknown_label_values": int(np.isnan(data.Y.data if sparse.issparse(data.Y) else data.Y).sum()),
        "imbalance": dict(zip(data.label_names, imbalance)),
        "mean_imbalance": float(np.mean(defined)) if defined else None,
        "duplicate_rows": rows - len(np.unique(data.row_keys())),
        "text_columns": data.schema.text_names,
        "date_columns": [feature.name for feature in data.schema.features if feature.kind == "date"],
        "given_training_rows": data.given_train,
        "category_columns": {feature.name: len(feature.values) for feature in data.schema.features if feature.values},
    }


def _missing_feature_values(data: Dataset) -> int:
    """A missing category counts once, however many columns it fills."""
    gaps = missing_counts(data.X)
    missing = sum(text == "" for texts in data.texts.values() for text in texts)
    for feature, span in zip(data.schema.features, data.schema.spans):
        if feature.sparse:
            missing += len(data.lines) - data.X[:, span.start : span.stop].nnz
        elif span:
            missing += int(gaps[span.start])
    return missing
