"""Multi-label learning with label-specific features."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

__all__ = [
    "BR",
    "CC",
    "CLR",
    "LFLC",
    "LFLELC",
    "LIFT",
    "LIFTACE",
    "LIFTINSDIF",
    "LIFTMDDM",
    "LIFTMLF",
    "LLSF",
    "LP",
    "Dataset",
    "LFLCPlus",
    "LabelSpecific",
    "LflcError",
    "MLkNN",
    "RAkEL",
    "load",
    "load_dataset",
    "measure",
    "save",
    "scorer",
]

if TYPE_CHECKING:
    from lflc_weka.data.dataset import Dataset, load_dataset
    from lflc_weka.errors import LflcError
    from lflc_weka.evaluation.measures import measure, scorer
    from lflc_weka.learners.catalog import (
        BR,
        CC,
        CLR,
        LFLC,
        LFLELC,
        LIFT,
        LIFTACE,
        LIFTINSDIF,
        LIFTMDDM,
        LIFTMLF,
        LLSF,
        LP,
        LabelSpecific,
        LFLCPlus,
        MLkNN,
        RAkEL,
        load,
        save,
    )

_HOMES = {"Dataset": "data.dataset", "load_dataset": "data.dataset", "LflcError": "errors"}
_HOMES |= {"measure": "evaluation.measures", "scorer": "evaluation.measures"}


def __getattr__(name: str) -> Any:
    # Imported on first use: scikit-learn alone takes many times as long to load as `lflc --help` may.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'learners.catalog')}"), name)


def __dir__() -> list[str]:
    return __all__
