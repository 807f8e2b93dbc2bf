"""A user's function ``f(truth, scores, predicted)`` as a measure."""

from collections.abc import Callable
from dataclasses import dataclass
from types import FunctionType

import numpy as np

from lflc_weka import user_code
from lflc_weka.errors import LflcError
from lflc_weka.evaluation.answers import Answers
from lflc_weka.numerics.matrices import to_dense


@dataclass(frozen=True)
class UserFunction:
    name: str
    function: Callable[..., float]

    def __call__(self, answers: Answers) -> float:
        """The function gets whole arrays, and copies, which it may change. An unknown label is NaN."""
        counted = answers.counted_rows()
        given = to_dense(answers.truth)[counted]
        truth = (given == 1).astype(int)
        if np.isnan(given).any():
            truth = np.where(np.isnan(given), np.nan, truth)
        scores = np.array(answers.scores[counted], dtype=float)
        predicted = (to_dense(answers.labels)[counted] == 1).astype(int)
        try:
            return float(self.function(truth, scores, predicted))
        except Exception as error:
            raise LflcError(
                f"The measure {self.name}(truth, scores, predicted) must return a number, "
                f"but failed with {user_code.explain(error)}"
            ) from error

    def fingerprint(self) -> str:
        return user_code.fingerprint(self.function if isinstance(self.function, FunctionType) else type(self.function))
