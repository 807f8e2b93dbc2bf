"""Random numbers that depend on the seed alone."""

from typing import Any

import numpy as np


def draw_seed(random_state: Any) -> int:
    """One seed from a ``random_state`` as scikit-learn reads it: None, a number, or a ``RandomState``."""
    if random_state is None:
        return int(np.random.randint(2**31 - 1))
    if not isinstance(random_state, np.random.RandomState):
        random_state = np.random.RandomState(random_state)
    return int(random_state.randint(2**31 - 1))


def generator(seed: int, *task: int) -> np.random.Generator:
    """A task's own random numbers, which do not depend on the order in which tasks run."""
    return np.random.default_rng([seed, *task])
