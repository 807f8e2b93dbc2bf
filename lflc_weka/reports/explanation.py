"""What a fitted model relies on, as tables: for all labels, for one label, and for one row."""

from collections import defaultdict

import numpy as np

from lflc_weka.errors import LflcError
from lflc_weka.features import LIFTMap
from lflc_weka.learners.core.binary import Constant, Hard, Linear
from lflc_weka.learners.core.network import Network
from lflc_weka.model import Model
from lflc_weka.numerics.matrices import Array
from lflc_weka.reports.document import TextTable
from lflc_weka.reports.label_files import feature_names
from lflc_weka.reports.reasons import LabelReasons
from lflc_weka.rules import Cutoff

MARKS = 5
FALLBACKS = {
    "ridge": "ridge regression, since its SVM gave the features no weight",
    "prior": "its prior, since nothing parted its classes out of fold; the weights only order the rows",
}


def labels_table(model: Model, labels: list[int] | None = None) -> TextTable:
    """Each label's training rows and cutoff, and what scores it where that is not the method's own classifier."""
    cutoffs = _cutoffs(model)
    fallbacks = model.fallbacks
    counts = model.summary.cooccurrence.diagonal()
    names = model.label_names
    table = TextTable(f"The model predicts {model.rule.describe()}.", ["Label", "Training rows", "Cutoff"], [])
    for label in range(model.label_count) if labels is None else labels:
        table.rows.append([names[label], str(counts[label]), cutoffs[label]])
        if fallbacks:
            table.rows[-1].insert(1, FALLBACKS[fallbacks[label]] if label in fallbacks else "its SVM")
    if fallbacks:
        table.header.insert(1, "Scored by")
        table.text_columns = 2
    return table


def _cutoffs(model: Model) -> list[str]:
    """A dash where no one probability decides, as with a count of labels or a vote against a virtual label."""
    if isinstance(model.rule, Cutoff):
        cutoffs = np.broadcast_to(model.rule.cutoffs, model.label_count)
        return ["never" if cutoff > 1 else f"{cutoff:.3f}" for cutoff in cutoffs]
    has_own_cutoff = model.rule == model.summary.own_rule and getattr(model.predictor, "cuts_at_half", True)
    return ["0.500" if has_own_cutoff else "-"] * model.label_count


def reason_tables(explained: list[LabelReasons]) -> list[TextTable]:
    tables = []
    for label, probability, is_predicted, reasons in explained:
        caption = f"{label}: probability {probability:.3f}" + ("" if is_predicted else ", not predicted")
        rows = [[reason.column, reason.value, f"{reason.effect:+.3g}"] for reason in reasons]
        nothing = [["No one value raises it", "", ""]]
        tables.append(TextTable(caption, ["Column", "Value or word", "Raises the score by"], rows or nothing, 2))
    return tables


def label_tables(model: Model, label: int, top: int) -> list[TextTable]:
    """The label's own columns, or its weightiest features and ancestors."""
    name = model.label_names[label]
    if hasattr(model.predictor, "own_columns"):
        columns, importances = model.predictor.own_columns(label)
        names = model.encoded_names
        rows = [[names[columns[i]], f"{importances[i]:.3g}"] for i in _strongest(importances, top)]
        return [TextTable(f"{name}: its own columns", ["Column", "Importance"], rows or [["None", ""]])]
    if not isinstance(model.predictor, Network):
        raise LflcError("This learner has no weights or columns for one label. Explain a row instead")
    weights, ancestors = _mean_weights(model.predictor, label, name)
    tables = [_weights_table(model, model.predictor, label, weights, top)]
    if ancestors:
        by_weight = sorted(ancestors, key=lambda other: -abs(ancestors[other]))[:top]
        rows = [[model.label_names[other], f"{ancestors[other]:+.3g}"] for other in by_weight]
        tables.append(TextTable(f"{name}: its ancestors", ["Ancestor", "Weight"], rows))
    return tables


def _strongest(values: Array, count: int) -> list[int]:
    return np.argsort(-abs(values), kind="stable")[:count].tolist()


def _weights_table(model: Model, network: Network, label: int, weights: Array, top: int) -> TextTable:
    """Weights are in log-odds for a unit of the encoded input, averaged over the trees."""
    feature_map = network.feature_map
    columns = model.encoded_names
    name = model.label_names[label]
    features = feature_names(feature_map, label, len(weights), columns)
    strongest = _strongest(weights, top)
    if not isinstance(feature_map, LIFTMap):
        rows = [[features[i], f"{weights[i]:+.3g}"] for i in strongest]
        return TextTable(f"{name}: the weightiest features", ["Feature", "Weight"], rows)
    # The centres are kept relative to the map's origin.
    offsets = feature_map.centre_columns(label) + (feature_map.origin_ - model.encoder.typical_row())[:, None]
    rows = []
    for i in strongest:
        marks = [f"{columns[j]} {offsets[j, i]:+.2g}" for j in _strongest(offsets[:, i], MARKS)]
        rows.append([features[i], ", ".join(marks), f"{weights[i]:+.3g}"])
    caption = f"{name}: the weightiest centres (under a negative weight, nearness raises the odds)"
    return TextTable(caption, ["Centre", "Marked by (difference from the typical row)", "Weight"], rows, 2)


def _mean_weights(network: Network, label: int, name: str) -> tuple[Array, dict[int, float]]:
    own = []
    ancestors: dict[int, float] = defaultdict(float)
    for index in network.outputs[:, label]:
        step = network.steps[index]
        classifier = step.model.model if isinstance(step.model, Hard) else step.model
        if isinstance(classifier, Constant):
            raise LflcError(f"{name!r} was {int(classifier.positive)} in every training row, so it has no classifier")
        if not isinstance(classifier, Linear):
            raise LflcError("The weights can be shown only for the base learners smo and native. Explain a row instead")
        weights = classifier.slope * classifier.weights
        own_count = len(weights) - len(step.inputs)
        own.append(weights[:own_count])
        for above, weight in zip(step.inputs, weights[own_count:]):
            ancestors[network.steps[above].label] += weight / len(network.outputs)
    return np.mean(own, axis=0), ancestors
