"""How each record of version 1 becomes one of today's. A kind that is not listed here has not changed."""

from typing import Any

from lflc_weka.persistence.version1 import plus
from lflc_weka.persistence.version1.converter import Build, Converter, Fields


def _scaler(fields: Fields, build: Build) -> Any:
    scaler = build("linear-scaler", {"fill": fields["fill"], "factor": fields["factor"]})
    storage = {"kept": fields["kept"], "is_sparse": fields["is_sparse"]}
    return build("encoder", {"scaler": scaler, "vocabularies": [], **storage})


def _step(fields: Fields, build: Build) -> Any:
    """A step read every ancestor that was not constant, so the last of them is its parent."""
    return build("step", fields | {"parent": fields["inputs"][-1] if fields["inputs"] else -1})


def _adding(kind: str, **added: Any) -> Converter:
    return lambda fields, build: build(kind, fields | added)


CONVERTERS: dict[str, Converter] = {
    "attribute": _adding("attribute", spelling="", sparse=False),
    "schema": _adding("schema", tag_column=None),
    "scaler": _scaler,
    "linear": _adding("linear", source="svm"),
    "cutoff-rule": _adding("cutoff-rule", at_least_one=False),
    "step": _step,
    "network": _adding("network", settings=1),
    **plus.CONVERTERS,
}

PARAMETERS = {
    *("scale", "top_features", "nominal", "threshold", "random_state", "n_jobs", "base", "C", "feature_map"),
    *("ratio", "max_centres", "n_trees", "ancestors", "correlation", "n_related", "dependence", "n_neighbours"),
    *("own_neighbour", "hard", "order", "max_label_sets", "subset_size", "n_subsets", "subsets", "smoothing"),
    *("alpha", "beta", "gamma", "max_iter", "distance", "kernel", "label_stage", "row_stage", "block_rows"),
}
"""Every parameter that a learner had."""

PICKLED_KINDS = {
    "data.scaling.Scaler": "scaler",
    "data.schema.Schema": "schema",
    "data.table.Attribute": "attribute",
    "learners.binary.Constant": "constant",
    "learners.binary.Foreign": "foreign",
    "learners.binary.Hard": "hard",
    "learners.binary.Linear": "linear",
    "learners.clr.CLRModel": "clr-model",
    "learners.java_learner.JavaModel": "java-model",
    "learners.kernel_ridge.KernelRidge": "kernel-ridge",
    "learners.kernel_ridge.Space": "space",
    "learners.llsf.LLSFModel": "llsf-model",
    "learners.mlknn.MLkNNModel": "mlknn-model",
    "learners.network.Network": "network",
    "learners.network.Step": "step",
    "learners.pairs.LinearBank": "linear-bank",
    "learners.pairs.ModelBank": "model-bank",
    "learners.pairs.Pairs": "pairs",
    "learners.plus.PlusModel": "plus-model",
    "learners.powerset.Powerset": "powerset",
    "learners.powerset.RAkELModel": "rakel-model",
    "learners.stacking.Stack": "stack",
    "learners.thresholds.Cutoff": "cutoff-rule",
    "learners.thresholds.Top": "top-rule",
}
"""A subclass of a learner was pickled whole, with our records inside it under the names that their classes had."""
