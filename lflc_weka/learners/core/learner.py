"""The base of every learner: it describes itself, and turns training rows into a ``Model``."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np

from lflc_weka import user_code
from lflc_weka.data.dataset import Dataset
from lflc_weka.encoding.encoder import SCALES, Encoder, fit_encoder
from lflc_weka.errors import LflcError, suggestion
from lflc_weka.learners.core import footprint
from lflc_weka.learners.core.cutoffs import learn_cutoffs
from lflc_weka.learners.core.identity import as_data
from lflc_weka.learners.core.parameters import (
    FRACTION,
    GROUPS,
    JOBS,
    SEED,
    Allowed,
    Parameter,
    declared_parameters,
    learner,
    one_of,
    optional,
    parameter,
)
from lflc_weka.learners.core.training import Examples, Training
from lflc_weka.learners.registry import name_of
from lflc_weka.model import Model, TrainingSummary
from lflc_weka.numerics import memory
from lflc_weka.numerics.matrices import Groups
from lflc_weka.numerics.parameterised import Parameterised
from lflc_weka.numerics.seeds import draw_seed, generator
from lflc_weka.numerics.threads import serial_blas, thread_count
from lflc_weka.numerics.twins import grouped_folds, twin_groups
from lflc_weka.prediction import Prediction, Predictor
from lflc_weka.rules import THRESHOLDS, OwnRule, Rule, checked_threshold, fixed_rule, is_threshold
from lflc_weka.trees import cooccurrence

PREDICTING_METHODS = ("predict", "predict_proba", "decision_function", "predict_all")
THRESHOLD_FOLDS = 5
FEATURE_SHARES = (0.5, 0.2, 0.1, 0.02)
"""The values of ``top_features`` that are tried as the last remedy for a lack of memory."""
SHARED_REVISION = 2
"""Raised when a change to the encoder, the rules or the loop over labels changes results."""


@learner
class Learner(Parameterised, ABC):
    """A method with its parameters. A subclass declares its own, and implements ``_learn`` and ``_memory``."""

    scale: str = parameter(
        "robust",
        one_of(*SCALES),
        "How the features are scaled. range is MULAN's setting, and none the papers'.",
    )
    top_features: float | None = parameter(
        None, optional(FRACTION), "Keep this share of the features, by document frequency."
    )
    nominal: Groups | None = parameter(
        None, optional(GROUPS), "Each nominal feature's 0/1 columns. A data set or a frame supplies them."
    )
    threshold: float | str | None = parameter(
        None, optional(Allowed(THRESHOLDS, is_threshold)), "Replaces the learner's own decision rule."
    )
    random_state: Any = parameter(None, optional(SEED), "The seed.")
    n_jobs: int | None = parameter(-1, optional(JOBS), "Threads; -1 is every core. The result does not depend on it.")

    display_name: ClassVar[str] = ""
    citation: ClassVar[str] = ""
    revision: ClassVar[int] = 1
    """Raised whenever the method or one of its defaults changes, so that stored results are made again."""
    accepts_unknown: ClassVar[bool] = False

    @abstractmethod
    def _learn(self, training: Training) -> Predictor: ...

    def _memory(self, training: Training) -> float:
        """The peak bytes of ``_learn``, beyond the training rows."""
        return 0.0

    def _leaner(self, training: Training) -> Iterator[dict[str, Any]]:
        """Settings that need less memory, the mildest first."""
        return iter(())

    def _own_rule(self, training: Training) -> Rule:
        return OwnRule()

    def _check(self) -> None:
        """Refuse what the parameters' own checks cannot, such as a base learner that does not exist."""

    def takes_unknown(self) -> bool:
        return self.accepts_unknown

    def uses_java(self) -> bool:
        """Whether training starts a JVM in this process."""
        return False

    @property
    def name(self) -> str:
        """As ``-a`` takes it."""
        return name_of(type(self)) or user_code.name_of(type(self))

    def overridden(self, methods: Iterable[str]) -> list[str]:
        """Those of the scikit-learn methods that a user's subclass defines. ``train`` and a model go around them."""
        users_classes = [cls for cls in type(self).__mro__ if not user_code.is_ours(cls)]
        return [method for method in methods if any(method in vars(cls) for cls in users_classes)]

    @classmethod
    def declared(cls) -> dict[str, Parameter]:
        return declared_parameters(cls)

    def settings(self) -> dict[str, Any]:
        """Every name that ``configure`` takes, with its value."""
        return self.get_params(deep=True)

    def configure(self, parameters: Mapping[str, Any]) -> Self:
        """Set parameters as a user types them: words in any case, and None for the word none."""
        declared = self.declared()
        # A nested name such as base__C can be looked up only once its holder is set.
        for name in sorted(parameters, key=lambda name: "__" in name):
            known = self.settings()
            if name not in known:
                raise LflcError(
                    f"{self.name} has no parameter {name!r}{suggestion(name, known)}. It has {', '.join(known)}"
                )
            self._set(name, parameters[name], declared.get(name))
        return self

    def _set(self, name: str, value: Any, declared: Parameter | None) -> None:
        if declared and not declared.allowed.accepts(value) and (value is None or isinstance(value, str)):
            word = str(value).lower()
            value = word if declared.allowed.accepts(word) else value
        self.set_params(**{name: value})

    def check_parameters(self) -> None:
        for name, declared in self.declared().items():
            value = getattr(self, name, declared.default)
            if not declared.allowed.accepts(value):
                raise LflcError(f"{name} must be {declared.allowed.text}, not {value!r}")

    def check(self) -> None:
        """Refuse now, and not in the middle of a run, a learner that cannot train."""
        self.check_parameters()
        self._check()

    def identity(self) -> dict[str, Any]:
        """All that a result depends on. Defaults are left out, so that a new parameter does not outdate results."""
        defaults = self._defaults()
        declared = self.declared()
        parameters = {}
        for name, value in self.get_params(deep=False).items():
            own = as_data(value, is_ours=name in declared)
            if name != "n_jobs" and own != as_data(defaults[name], is_ours=name in declared):
                parameters[name] = own
        revision = f"{SHARED_REVISION}.{self.revision}"
        if not user_code.is_ours(type(self)):
            revision += f".{user_code.fingerprint(type(self))}"
        return {"algorithm": self.name, "revision": revision, "parameters": parameters}

    def train(self, data: Dataset | Examples) -> Model:
        """Fit the encoder, the predictor and the rule on all the rows."""
        self.check()
        examples = self._prepared(data)
        seed = draw_seed(self.random_state)
        model = self._train_with_own_rule(examples, seed)
        if self.threshold is None:
            return model
        threshold = checked_threshold(self.threshold)
        rule = fixed_rule(threshold)
        if rule is None:
            known = np.ones(examples.Y.shape, bool) if examples.known is None else examples.known
            held_out = self._held_out(examples, model, seed)
            rule = learn_cutoffs(str(threshold), held_out, examples.Y, known, model.rule)
        return replace(model, rule=rule)

    def encode(self, data: Dataset | Examples) -> tuple[Encoder, Training]:
        """The encoder that ``train`` would fit, and what the method would learn from."""
        return self._encoded(self._prepared(data), draw_seed(self.random_state))

    def _prepared(self, data: Dataset | Examples) -> Examples:
        examples = data if isinstance(data, Examples) else Examples.of(data)
        if self.nominal is not None:
            examples = replace(examples, nominal=[[int(column) for column in group] for group in self.nominal])
        if any(max(group) >= examples.X.shape[1] for group in examples.nominal):
            raise LflcError(f"nominal names a column past the {examples.X.shape[1]} that X has")
        if examples.known is not None:
            if not examples.known.any():
                raise LflcError("No row has a known label, so there is nothing to learn from")
            examples = examples.take(np.flatnonzero(examples.known.any(axis=1)))
        if examples.known is not None and examples.known.all():
            examples = replace(examples, known=None)
        if examples.known is not None and not self.takes_unknown():
            raise LflcError(
                f"{self.name} cannot learn from labels that are unknown (?, empty or NaN), and the training rows have "
                f"{np.count_nonzero(~examples.known):,}. Use a learner that can, such as lflc, br or lflc-plus"
            )
        return examples.without_uniform_repeats()

    def _encoded(self, examples: Examples, seed: int) -> tuple[Encoder, Training]:
        encoder, X = fit_encoder(examples.X, examples.texts, examples.nominal, self.scale, self.top_features)
        return encoder, Training(X, examples.Y, examples.known, encoder.groups(examples.nominal), seed, twin_groups(X))

    def _train_with_own_rule(self, examples: Examples, seed: int) -> Model:
        encoder, training = self._encoded(examples, seed)
        self._require_memory(examples, training)
        with serial_blas():
            predictor = self._learn(training)
        rule = self._own_rule(training)
        summary = TrainingSummary(len(training.Y), cooccurrence(training.Y), examples.label_names, rule)
        return Model(examples.schema, encoder, predictor, rule, summary)

    def _held_out(self, examples: Examples, model: Model, seed: int) -> Prediction:
        """Each training row's prediction from a model that saw neither the row nor its copies."""
        twins = twin_groups(model.encoder.transform(examples.X, examples.texts))
        if len(np.unique(twins)) < THRESHOLD_FOLDS:
            raise LflcError(f"threshold={self.threshold} needs at least {THRESHOLD_FOLDS} different training rows")
        folds = grouped_folds(twins, THRESHOLD_FOLDS, generator(seed))
        held_out = Prediction.empty(examples.Y.shape)
        for fold in range(THRESHOLD_FOLDS):
            fold_model = self._train_with_own_rule(examples.take(np.flatnonzero(folds != fold)), seed)
            left_out = np.flatnonzero(folds == fold)
            held_out.put(left_out, fold_model.predict(examples.take(left_out), self.n_jobs))
        return held_out

    def _peak_memory(self, examples: Examples, training: Training) -> float:
        return footprint.peak_bytes(examples, training, self._memory(training), self.uses_java())

    def _require_memory(self, examples: Examples, training: Training) -> None:
        needed = self._peak_memory(examples, training)
        available = memory.budget()
        if needed <= available:
            return
        remedy = "Use fewer rows, features or labels."
        for settings in self._remedies(examples, training):
            leaner = copy.copy(self).set_params(**settings)
            own_training = leaner._encoded(examples, training.seed)[1] if "top_features" in settings else training
            if leaner._peak_memory(examples, own_training) <= available:
                remedy = f"It would fit with {' and '.join(f'{name}={value}' for name, value in settings.items())}."
                break
        rows, labels = training.Y.shape
        memory.require(needed, f"Learning {labels:,} labels from {rows:,} rows", remedy)

    def _remedies(self, examples: Examples, training: Training) -> Iterator[dict[str, Any]]:
        yield from self._leaner(training)
        if thread_count(self.n_jobs) > 1:
            yield {"n_jobs": 1}
            for settings in self._leaner(training):
                yield settings | {"n_jobs": 1}
        if footprint.peak_bytes(examples, training, 0, uses_java=False) > memory.budget():
            return  # trying top_features encodes the rows again, which would itself pass the limit
        for share in FEATURE_SHARES:
            if share < (self.top_features or 1):
                yield {"top_features": share}
