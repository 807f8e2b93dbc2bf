"""What any version of the model file is read as."""

from typing import Any, NamedTuple

from lflc_weka.model import Model


class Named(NamedTuple):
    """One of our learners, by its name in the registry."""

    name: str
    parameters: dict[str, Any]


class Contents(NamedTuple):
    """``learner`` is ``Named``, or an unfitted object of a user's own subclass."""

    learner: Any
    model: Model
