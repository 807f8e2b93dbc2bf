"""Checks of the numbers that say how to evaluate."""

from numbers import Integral, Real

from lflc_weka.errors import argument_error


def check_whole(name: str, value: object, least: int) -> None:
    """None, which leaves the default, passes."""
    if value is not None and not (isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= least):
        raise argument_error(f"`{name}` must be a whole number from {least}, not {value!r}")


def check_share(name: str, value: object) -> None:
    """None, which leaves the default, passes."""
    if value is not None and not (isinstance(value, Real) and 0 < float(value) < 1):
        raise argument_error(f"`{name}` must be a number between 0 and 1, not {value!r}")
