"""Every learner by its command-line name, and loading one from a model file."""

from os import PathLike

from lflc_weka.errors import LflcError, suggestion
from lflc_weka.learners import model_file
from lflc_weka.learners.base import MultiLabelLearner
from lflc_weka.learners.clr import CLR
from lflc_weka.learners.label_specific import (
    BR,
    CC,
    LFLC,
    LFLELC,
    LIFT,
    LIFTACE,
    LIFTINSDIF,
    LIFTMDDM,
    LIFTMLF,
    LabelSpecific,
)
from lflc_weka.learners.llsf import LLSF
from lflc_weka.learners.mlknn import MLkNN
from lflc_weka.learners.plus import LFLCPlus
from lflc_weka.learners.powerset import LP, RAkEL

__all__ = ["BR", "CC", "CLR", "LFLC", "LFLELC", "LIFT", "LIFTACE", "LIFTINSDIF", "LIFTMDDM", "LIFTMLF", "LLSF", "LP"]
__all__ += ["LFLCPlus", "LabelSpecific", "MLkNN", "RAkEL", "load", "save"]

LEARNERS: dict[str, type[MultiLabelLearner]] = {
    "lflc": LFLC,
    "lflc-plus": LFLCPlus,
    "lift": LIFT,
    "liftace": LIFTACE,
    "lf-lelc": LFLELC,
    "lift-mddm": LIFTMDDM,
    "lift-insdif": LIFTINSDIF,
    "lift-mlf": LIFTMLF,
    "br": BR,
    "cc": CC,
    "lp": LP,
    "clr": CLR,
    "rakel": RAkEL,
    "mlknn": MLkNN,
    "llsf": LLSF,
}


def learner_class(name: str) -> type[MultiLabelLearner]:
    if name not in LEARNERS:
        raise LflcError(
            f"There is no algorithm {name!r}{suggestion(name, LEARNERS)}. Choose from {', '.join(LEARNERS)}"
        )
    return LEARNERS[name]


def save(model: MultiLabelLearner, path: str | PathLike[str]) -> None:
    """Write a fitted learner to a model file."""
    if not isinstance(model, MultiLabelLearner):
        raise LflcError(
            f"save takes one of our learners, not a {type(model).__name__}; of a search, save best_estimator_"
        )
    model.save(path)


def load(path: str | PathLike[str], trust: bool = False) -> MultiLabelLearner:
    """Read a model file. That runs no code, unless ``trust`` admits a Weka, scikit-learn or custom object."""
    return model_file.read(path, trust)
