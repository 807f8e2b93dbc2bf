"""Why a row got its labels: how far each of its columns and words moves each label's score.

A column's effect is the score less what it would be if that one value were missing, and so replaced by the typical
one. A word's is the score less what it would be without the word. That asks nothing of the model but predictions.
"""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

import numpy as np

from lflc_weka.data.dataset import Dataset
from lflc_weka.errors import LflcError
from lflc_weka.model import Model
from lflc_weka.numerics.matrices import Array, in_storage, to_dense
from lflc_weka.numerics.threads import blocks
from lflc_weka.rules import ranking

BLOCK_CELLS = 2**22


class Reason(NamedTuple):
    """``effect`` is in the units of the model's scores, which for most learners are log-odds."""

    column: str
    value: str
    effect: float


class LabelReasons(NamedTuple):
    label: str
    probability: float
    is_predicted: bool
    reasons: list[Reason]


class _Part(NamedTuple):
    """One value or word of the row, with the encoded columns that it fills."""

    column: str
    value: str
    places: list[int]


def explain_row(model: Any, data: Dataset, row: int, top: int = 8, label: str | None = None) -> list[LabelReasons]:
    """The columns and words that raised each label predicted for a row, the strongest first.

    Parameters
    ----------
    model : a fitted learner, or its ``Model``
    data : Dataset
        With the model's columns, as ``load_dataset(path, like=model.schema_)`` gives them.
    row : int
        The row's index, from 0. If it gets no label, its best one is explained.
    top : int
        How many reasons to keep for a label.
    label : str, optional
        Explain this label, whether or not it is predicted.

    Examples
    --------
    >>> from lflc_weka import BR, load_dataset
    >>> data = load_dataset("arff/digits.arff")
    >>> found = explain_row(BR(base="native", random_state=0).fit(data), data, row=1, top=3)
    >>> sorted((each.label, len(each.reasons)) for each in found)
    [('lower_right', 3), ('upper_right', 3)]
    """
    model = model if isinstance(model, Model) else model.current_model()
    if not 0 <= row < data.X.shape[0]:
        raise LflcError(f"{data.name} has only {data.X.shape[0]:,} rows")
    if data.X.shape[1] != model.feature_count or (model.schema and model.schema.features != data.schema.features):
        raise LflcError(f"{data.name} has other columns than the training data")
    one = data.take(np.array([row]))
    encoded = model.encode(one)
    prediction = model.predict_encoded(encoded)
    best_first = ranking(prediction.scores)[0].tolist()
    chosen = [index for index in best_first if prediction.labels[0, index]] or best_first[:1]
    if label is not None:
        chosen = [model.label_index(label)]

    values = to_dense(encoded)[0]
    parts = list(_untypical_parts(model, one, values))
    effects = prediction.scores[0, chosen] - _scores_without(model, values, parts, chosen)
    explained = []
    for index, own_effects in zip(chosen, effects.T):
        strongest = [place for place in np.argsort(-own_effects, kind="stable")[:top] if own_effects[place] > 1e-6]
        reasons = [Reason(parts[place].column, parts[place].value, float(own_effects[place])) for place in strongest]
        probability = float(prediction.probabilities[0, index])
        explained.append(
            LabelReasons(model.label_names[index], probability, bool(prediction.labels[0, index]), reasons)
        )
    return explained


def _untypical_parts(model: Model, one: Dataset, values: Array) -> Iterator[_Part]:
    sources = list(_sources(model, one))
    kept = range(len(sources)) if model.encoder.kept is None else model.encoder.kept
    places = defaultdict(list)
    for place in np.flatnonzero(values != model.encoder.typical_row()).tolist():
        places[sources[kept[place]]].append(place)
    for (column, value), own_places in places.items():
        yield _Part(column, value, own_places)


def _sources(model: Model, one: Dataset) -> Iterator[tuple[str, str]]:
    """For each column that the encoder makes: the column that it comes from, and the row's value or word there."""
    numbers = to_dense(one.X)[0]
    groups = iter(one.nominal)
    place = 0
    for feature in one.schema.features:
        if feature.kind == "text":
            continue
        width = len(next(groups)) if feature.kind == "nominal" else 1
        yield from [(feature.name, _shown(feature.kind, feature.values, numbers[place : place + width]))] * width
        place += width
    for vocabulary in model.encoder.vocabularies:
        yield from ((vocabulary.column, term) for term in vocabulary.terms)


def _shown(kind: str, categories: tuple[str, ...], numbers: Array) -> str:
    if np.isnan(numbers).any() or (len(numbers) > 1 and not numbers.any()):
        return "?"
    if kind == "nominal":
        return categories[int(numbers.argmax() if len(numbers) > 1 else numbers[0])]
    if kind == "date":
        moment = datetime.fromtimestamp(0, UTC) + timedelta(milliseconds=numbers[0])
        return moment.strftime("%Y-%m-%d %H:%M:%S").removesuffix(" 00:00:00")
    return f"{numbers[0]:.10g}"


def _scores_without(model: Model, values: Array, parts: list[_Part], labels: list[int]) -> Array:
    """The labels' scores with each part, in turn, set to what is typical."""
    typical = model.encoder.typical_row()
    scores = np.empty((len(parts), len(labels)))
    for block in blocks(len(parts), BLOCK_CELLS // len(values)):
        variants = np.tile(values, (len(parts[block]), 1))
        for variant, part in zip(variants, parts[block]):
            variant[part.places] = typical[part.places]
        scores[block] = model.predict_encoded(in_storage(variants, model.encoder.is_sparse)).scores[:, labels]
    return scores
