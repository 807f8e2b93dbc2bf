"""The results of experiments, from whichever tool, and measuring them anew from their stored scores."""

import warnings
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import nan
from pathlib import Path
from typing import Any, NamedTuple

lazy import pandas as pd

from lflc_weka.errors import LflcError
from lflc_weka.evaluation.assignments import options_text, value_text
from lflc_weka.evaluation.measures import measure_answers
from lflc_weka.evaluation.registry import Measure, MeasureChoice, choose_measures, require_per_label
from lflc_weka.experiments.scores import StoredScores
from lflc_weka.prediction import Prediction
from lflc_weka.rules import Rule, Threshold, fixed_rule


@dataclass(frozen=True)
class Result:
    """The measures of one learner on one split of one data set.

    Result files of Weka and MEKA fill only the attributes down to ``source``.

    Attributes
    ----------
    dataset, scheme, options : str
        The names of the data set and the algorithm, and the parameters as text.
    run, fold : int
        Both count from 1.
    train_size, test_size : number
        Rows.
    measures : dict of str to float
        NaN where undefined. It is empty if the trial failed or has not run.
    fit_seconds, predict_seconds, tune_seconds : float
        Training counts neither tuning nor starting up.
    source : str
        The convention of the measures, or the tool whose file they were read from.
    name, display_name : str
        The user's name for the learner, if any, and the algorithm's own.
    parameters, tune, tuned : dict
        The parameters that the user set, the values that tuning chose among, and those that it chose.
    protocol : str
        Such as ``5-fold, stratified``. Results can be compared if this, ``seed`` and ``source`` agree.
    train_fraction, hide_labels, flip_labels : float or None
        The protocol's numbers, for curves.
    data_checksum, split_checksum : str
        Results can be paired if both agree.
    data_changed : bool
        Whether the data file has changed since the trial.
    versions, statistics : dict
        The libraries that made the result, and the figures that describe its data set.
    per_label : dict
        For each measure, each label's value. ``remeasure`` fills it.
    scores : StoredScores or None
        The test rows' scores.

    Examples
    --------
    >>> Result("digits", "lift", "ratio=0.2", 1, 1, 899, 898, {"coverage": 0.3}).learner
    'lift ratio=0.2'
    """

    dataset: str
    scheme: str
    options: str
    run: int
    fold: int
    train_size: float
    test_size: float
    measures: dict[str, float] = field(default_factory=dict)
    fit_seconds: float = nan
    predict_seconds: float = nan
    source: str = "paper"
    tune_seconds: float = 0.0
    name: str = ""
    display_name: str = ""
    parameters: dict[str, Any] = field(default_factory=dict)
    tune: dict[str, list[Any]] = field(default_factory=dict)
    tuned: dict[str, Any] = field(default_factory=dict)
    protocol: str = ""
    seed: int | None = None
    train_fraction: float | None = None
    hide_labels: float | None = None
    flip_labels: float | None = None
    data_checksum: str = ""
    split_checksum: str = ""
    data_changed: bool = False
    versions: dict[str, str] = field(default_factory=dict)
    statistics: dict[str, Any] = field(default_factory=dict)
    per_label: dict[str, dict[str, float]] = field(default_factory=dict)
    scores: StoredScores | None = None

    @property
    def learner(self) -> str:
        """The learner in full, which tells it from every other."""
        return f"{self.scheme} {self.options}".strip()


class Failure(NamedTuple):
    result: Result
    reason: str


@dataclass(frozen=True, repr=False)
class Results(Sequence[Result]):
    """All that an experiment's folder holds: a sequence of ``Result``.

    Attributes
    ----------
    folder : Path
    ran, reused : int
        The trials that the last call ran, and those that it found done.
    failures : list of Failure
        The trials of the last call that failed, each with its reason.

    Examples
    --------
    >>> from lflc_weka import experiment
    >>> results = experiment("arff/digits.arff", "mlknn", repeats=2)
    >>> results.to_frame("coverage")[["learner", "run", "measure"]]
      learner  run   measure
    0  ML-kNN    1  coverage
    1  ML-kNN    2  coverage
    """

    results: list[Result]
    folder: Path
    ran: int = 0
    reused: int = 0
    failures: list[Failure] = field(default_factory=list)

    def __getitem__(self, index: Any) -> Any:
        return self.results[index]

    def __len__(self) -> int:
        return len(self.results)

    def __fspath__(self) -> str:
        return str(self.folder)

    def __repr__(self) -> str:
        return f"<{len(self):,} results in {self.folder}>"

    def to_frame(
        self, measures: MeasureChoice = "all", *, threshold: Threshold | None = None, per_label: bool = False
    ) -> pd.DataFrame:
        """A tidy pandas frame, with a row for each result and measure.

        Parameters
        ----------
        measures : str or list, default="all"
            Names and functions ``f(truth, scores, predicted)``. New ones are computed from the stored scores.
        threshold : float or str, optional
            Decide the label sets anew, by a number, ``top:K`` or ``f1``.
        per_label : bool, default=False
            Give each label's value instead, for the measures that average over labels.
        """
        chosen = choose_measures(measures)
        finished = [result for result in current_results(self) if result.measures]
        names = learner_names(self)
        records = []
        for result in remeasure(finished, chosen, threshold=threshold, per_label=per_label):
            columns = _describing_columns(result, names[result.learner])
            if per_label:
                for name, values in result.per_label.items():
                    records += [columns | {"measure": name, "label": label, "value": values[label]} for label in values]
            else:
                records += [columns | {"measure": name, "value": result.measures[name]} for name in chosen]
        return pd.DataFrame(records)


def _describing_columns(result: Result, learner_name: str) -> dict[str, Any]:
    columns: dict[str, Any] = {"dataset": result.dataset, "learner": learner_name, "algorithm": result.scheme}
    for name in (
        *("protocol", "seed", "train_fraction", "hide_labels", "flip_labels", "run", "fold"),
        *("train_size", "test_size", "tune_seconds", "fit_seconds", "predict_seconds"),
    ):
        columns[name] = getattr(result, name)
    columns["convention"] = result.source
    columns |= {f"param_{name}": value for name, value in result.parameters.items()}
    columns |= {f"tuned_{name}": value for name, value in result.tuned.items()}
    return columns


def current_results(results: Sequence[Result]) -> list[Result]:
    """Leave out, with a warning, the results of data that has changed."""
    changed = dict.fromkeys(result.dataset for result in results if result.data_changed)
    for dataset in changed:
        warnings.warn(f"The results on {dataset} are left out: its file has changed since they were made", stacklevel=3)
    return [result for result in results if not result.data_changed]


def learner_names(results: Iterable[Result]) -> dict[str, str]:
    """The name to show for each ``Result.learner``: its own, and the parameters that tell it from its namesakes."""
    namesakes: dict[str, dict[str, Result]] = defaultdict(dict)
    for result in results:
        namesakes[result.name or result.display_name or result.scheme][result.learner] = result
    names = {}
    for shared_name, examples in namesakes.items():
        settings = {learner: _settings(result, examples.values()) for learner, result in examples.items()}
        for learner, own in settings.items():
            telling = {key: text for key, text in own.items() if any(o.get(key) != text for o in settings.values())}
            names[learner] = f"{shared_name} {options_text(telling)}".strip()
    shown = list(names.values())
    return {learner: name if shown.count(name) == 1 else learner for learner, name in names.items()}


def _settings(result: Result, namesakes: Collection[Result]) -> dict[str, str]:
    """A tuned parameter shows its values only if a namesake is tuned among others."""
    settings = {name: value_text(value) for name, value in result.parameters.items()}
    for name, values in result.tune.items():
        are_shared = all(other.tune.get(name, values) == values for other in namesakes)
        settings[name] = "tuned" if are_shared else f"tuned:{','.join(map(value_text, values))}"
    return settings


def remeasure(
    results: Iterable[Result], measures: MeasureChoice, *, threshold: Threshold | None = None, per_label: bool = False
) -> list[Result]:
    """The results with the measures that they lack, computed from their stored scores.

    With a ``threshold`` the label sets are decided anew, and only the chosen measures are kept. With ``per_label``
    each label's values are added. An unfinished result stays as it is.
    """
    chosen = choose_measures(measures)
    rule = None if threshold is None else fixed_rule(threshold)
    if threshold is not None and rule is None:
        raise LflcError(f"The threshold {threshold} is learned from the training rows, so run the experiment with it")
    if per_label:
        require_per_label(chosen)
    return [_remeasured(result, chosen, rule, per_label) if result.measures else result for result in results]


def _remeasured(result: Result, chosen: Mapping[str, Measure], rule: Rule | None, per_label: bool) -> Result:
    kept = result.measures
    if rule:
        kept = {name: kept[name] for name, measure in chosen.items() if name in kept and measure.needs != "labels"}
    wanted = {
        name: measure for name, measure in chosen.items() if name not in kept or (per_label and measure.over_labels)
    }
    if not wanted:
        return result
    if result.scores is None:
        raise LflcError(
            f"The result of {result.learner} on {result.dataset} has no stored scores to compute {next(iter(wanted))} "
            "from; run that learner again"
        )
    answers, label_names = result.scores.read(result.source)
    if rule:
        answers = replace(answers, labels=rule.apply(Prediction(answers.scores, answers.probabilities, answers.labels)))
    measured = measure_answers(answers, wanted)
    by_label = {name: dict(zip(label_names, values.tolist())) for name, values in measured.per_label.items()}
    return replace(result, measures=measured.overall | kept, per_label=by_label if per_label else {})
