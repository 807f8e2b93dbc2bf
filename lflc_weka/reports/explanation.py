"""What a fitted model relies on for one label."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from lflc_weka.errors import LflcError
from lflc_weka.features import IdentityMap, LIFTMap
from lflc_weka.learners.base import MultiLabelLearner
from lflc_weka.learners.binary import Constant, Hard, Linear
from lflc_weka.learners.network import Network
from lflc_weka.numerics.matrices import Array
from lflc_weka.reports.document import Table

MARKS = 5


def explain_label(
    learner: MultiLabelLearner, label: int, labels: Sequence[str], features: Sequence[str], top: int
) -> list[Table]:
    """Weights are in log-odds for a unit of the (scaled) input, averaged over the trees."""
    network, scaler, name = learner.model_, learner.scaler_, labels[label]
    if not isinstance(network, Network):
        raise LflcError(
            "Only a learner with one linear classifier for each label, such as lflc, lift or br, has weights to show"
        )
    weights, ancestors = _mean_weights(network, label, name)
    kept = slice(None) if scaler.kept is None else scaler.kept
    feature_map, features = network.feature_map, np.array(features, object)[kept].tolist()
    names = features if isinstance(feature_map, IdentityMap) else feature_map.feature_names(label, len(weights))
    strongest = np.argsort(-abs(weights), kind="stable")[:top]
    table = Table(
        f"{name}: the weightiest features", ["Feature", "Weight"], [[names[i], f"{weights[i]:+.3g}"] for i in strongest]
    )
    if isinstance(feature_map, LIFTMap):
        # The centres are kept relative to the map's origin; a mark is a difference from the typical training row.
        offsets = (
            feature_map.centre_columns(label) + (feature_map.origin_ - (scaler.fill * scaler.factor)[kept])[:, None]
        )
        table.caption = f"{name}: the weightiest centres (under a negative weight, nearness raises the odds)"
        table.header, table.text_columns = ["Centre", "Marked by (difference from the typical row)", "Weight"], 2
        for row, i in zip(table.rows, strongest):
            marks = np.argsort(-abs(offsets[:, i]), kind="stable")[:MARKS]
            row.insert(1, ", ".join(f"{features[j]} {offsets[j, i]:+.2g}" for j in marks))
    rows = [
        [labels[other], f"{weight:+.3g}"] for other, weight in sorted(ancestors.items(), key=lambda item: -abs(item[1]))
    ]
    return [table, *([Table(f"{name}: its ancestors", ["Ancestor", "Weight"], rows[:top])] if rows else [])]


def _mean_weights(network: Network, label: int, name: str) -> tuple[Array, dict[int, float]]:
    own, ancestors = [], defaultdict[int, float](float)
    for step in (network.steps[index] for index in network.outputs[:, label]):
        model = step.model.model if isinstance(step.model, Hard) else step.model
        if isinstance(model, Constant):
            raise LflcError(f"{name!r} was {int(model.positive)} in every training row, so it has no classifier")
        if not isinstance(model, Linear):
            raise LflcError("The weights can be shown only for the base learners smo and native")
        features, inputs = np.split(model.slope * model.weights, [len(model.weights) - len(step.inputs)])
        own.append(features)
        for above, weight in zip(step.inputs, inputs):
            ancestors[network.steps[above].label] += weight / len(network.outputs)
    return np.mean(own, axis=0), ancestors
