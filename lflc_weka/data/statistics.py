"""The figures by which the papers describe a data set."""

from typing import Any

import numpy as np
from scipy import sparse

from lflc_weka.data.dataset import Dataset


def describe(data: Dataset) -> dict[str, Any]:
    positive = data.Y == 1
    n, q = positive.shape
    counts = positive.sum(axis=0)
    kinds = {"nominal" if feature.kind == "nominal" else "numeric" for feature in data.schema.features}
    distinct = len({row.tobytes() for row in np.packbits(positive, axis=1)})
    imbalance = [float(counts.max() / count) if count else None for count in counts]
    defined = [ratio for ratio in imbalance if ratio is not None]
    missing = (
        np.bincount(data.X.indices[np.isnan(data.X.data)], minlength=data.X.shape[1])
        if sparse.issparse(data.X)
        else np.isnan(data.X).sum(axis=0)
    )
    return {
        "name": data.name,
        "instances": n,
        "features": len(data.schema.features),
        "feature_type": kinds.pop() if len(kinds) == 1 else "mixed",
        "sparse": bool(sparse.issparse(data.X)),
        "identifiers": [name or "(no name)" for name in data.identifiers],
        "labels": dict(zip(data.label_names, counts.tolist())),
        "cardinality": float(counts.sum() / n),
        "density": float(counts.sum() / n / q),
        "distinct_label_sets": distinct,
        "distinct_proportion": distinct / n,
        "rows_without_labels": int((~positive.any(axis=1)).sum()),
        "missing_feature_values": int(missing.sum() - sum(missing[group[1:]].sum() for group in data.nominal)),
        "unknown_label_values": int(np.isnan(data.Y).sum()),
        "imbalance": dict(zip(data.label_names, imbalance)),
        "mean_imbalance": float(np.mean(defined)) if defined else None,
    }
