"""Every learner by its name. A learner's module is imported only when it is asked for."""

from collections.abc import Iterator, Mapping
from importlib import import_module

from lflc_weka.errors import LflcError, suggestion
lazy from lflc_weka.learners.core.learner import Learner

PLACES = {
    "lflc": "lflc:LFLC",
    "lflc-plus": "plus.learner:LFLCPlus",
    "lift": "lift:LIFT",
    "liftace": "lift:LIFTACE",
    "lf-lelc": "lift:LFLELC",
    "lift-mddm": "lift_variants:LIFTMDDM",
    "lift-insdif": "lift_variants:LIFTINSDIF",
    "lift-mlf": "lift_variants:LIFTMLF",
    "label-specific": "binary_relevance:LabelSpecific",
    "br": "binary_relevance:BR",
    "cc": "binary_relevance:CC",
    "ecc": "ecc:ECC",
    "lp": "powerset:LP",
    "clr": "clr:CLR",
    "rakel": "rakel:RAkEL",
    "mlknn": "mlknn:MLkNN",
    "ml-dt": "mldt:MLDT",
    "rank-svm": "rank_svm:RankSVM",
    "llsf": "proximal.learners:LLSF",
    "llsf-dl": "proximal.learners:LLSFDL",
    "lsml": "proximal.learners:LSML",
    "clml": "proximal.learners:CLML",
    "mlsf": "mlsf:MLSF",
    "reel": "reel:REEL",
    "lsf-cc": "lsfcc:LSFCC",
}
"""Each name with its module in this package and its class. Model files hold these names."""

ADAPTERS = {"outside": "core.outside:OutsideLearner", "java": "java_learner:JavaLearner"}
"""The learners that stand for other people's, and so are not asked for by name."""


def class_at(place: str) -> type[Learner]:
    module, _, name = place.partition(":")
    return getattr(import_module(f"{__package__}.{module}"), name)


class _Learners(Mapping[str, type["Learner"]]):
    def __getitem__(self, name: str) -> type[Learner]:
        return class_at(PLACES[name])

    def __iter__(self) -> Iterator[str]:
        return iter(PLACES)

    def __len__(self) -> int:
        return len(PLACES)


LEARNERS = _Learners()


def learner_class(name: str) -> type[Learner]:
    if name not in PLACES:
        raise LflcError(
            f"There is no algorithm {name!r}{suggestion(name, PLACES)}. Choose from {', '.join(PLACES)}, "
            "or name your own as file.py:Class or module:Class"
        )
    return LEARNERS[name]


def name_of(cls: type) -> str | None:
    """The name of one of our classes or of its scikit-learn front, and None for any other."""
    if cls.__module__.partition(".")[0] != "lflc_weka":
        return None
    return next((name for name, place in (PLACES | ADAPTERS).items() if place.endswith(f":{cls.__name__}")), None)
