"""The measures of one learner on one split, from whichever tool."""

from dataclasses import dataclass
from math import nan


@dataclass(frozen=True)
class Result:
    """An undefined measure is NaN, and a failed run has none. ``source`` tells whose splits and conventions apply."""

    dataset: str
    scheme: str
    options: str
    run: int
    fold: int
    train_size: float
    test_size: float
    measures: dict[str, float]
    fit_seconds: float = nan
    predict_seconds: float = nan
    source: str = "paper"

    @property
    def learner(self) -> str:
        return f"{self.scheme} {self.options}".strip()
