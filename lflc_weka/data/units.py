"""What a column's numbers measure, as far as its cells show that. It ends the column's ``spelling``."""

import numpy as np

from lflc_weka.numerics.matrices import Array

PERCENT = "%"
TIME = "time"
UNRECORDED = "?"
"""In a model from a file that records no units."""


def unit_of(spelling: str) -> str:
    return next((unit for unit in (PERCENT, TIME, UNRECORDED) if spelling.endswith(unit)), "")


def change_of_unit(trained: str, found: str, values: Array) -> str | None:
    """Why the values may be on another scale than in training. That is never certain: 0.12 may stand for 12%."""
    if trained in (found, UNRECORDED) or np.isnan(values).all():
        return None
    if found == PERCENT:
        return "has % signs, which the training data lacked. 12% is read as 0.12, and not as 12"
    if found == TIME:
        return "holds times or durations, which the training data lacked. They are read as milliseconds"
    if trained == TIME:
        return "held times or durations in training, so its plain numbers are read as milliseconds"
    if (abs(values) > 1).any():
        return "had % signs in training and has numbers without one here, so 12 is read as 1200%. Write 12% or 0.12"
    return None
