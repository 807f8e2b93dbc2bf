"""scikit-learn's conventions for parameters, without the half second that importing it takes."""

import copy
import inspect
from collections import defaultdict
from typing import Any, Self

lazy from sklearn.base import clone

from lflc_weka.errors import LflcError, suggestion


class Parameterised:
    """An object that keeps each argument of ``__init__`` in the attribute of the same name.

    scikit-learn's ``clone`` and its searches work on such an object, also inside an estimator.

    Examples
    --------
    >>> class Smoother(Parameterised):
    ...     def __init__(self, window=3, centred=True):
    ...         self.window = window
    ...         self.centred = centred
    >>> Smoother().set_params(window=5)
    Smoother(window=5)
    """

    @classmethod
    def _defaults(cls) -> dict[str, Any]:
        """Each parameter's default, or ``inspect.Parameter.empty``."""
        arguments = list(inspect.signature(cls.__init__).parameters.values())[1:]
        named = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)
        return {argument.name: argument.default for argument in arguments if argument.kind in named}

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters by name. With ``deep``, those of a parameter ``a`` follow as ``a__b``."""
        parameters = {}
        for name in sorted(self._defaults()):
            value = getattr(self, name)
            parameters[name] = value
            if deep and _has_parameters(value):
                parameters.update({f"{name}__{inner}": item for inner, item in value.get_params().items()})
        return parameters

    def set_params(self, **parameters: Any) -> Self:
        """Set parameters by name; ``a__b`` sets ``b`` on the parameter ``a``."""
        known = self._defaults()
        nested: dict[str, dict[str, Any]] = defaultdict(dict)
        for key, value in parameters.items():
            name, _, inner = key.partition("__")
            if name not in known:
                raise LflcError(f"{type(self).__name__} has no parameter {name!r}{suggestion(name, known)}")
            if inner:
                nested[name][inner] = value
            else:
                setattr(self, name, value)
        for name, inner_parameters in nested.items():
            holder = getattr(self, name)
            if not _has_parameters(holder):
                raise LflcError(f"{name} is {holder!r}, which has no parameter {next(iter(inner_parameters))!r}")
            holder.set_params(**inner_parameters)
        return self

    def copy_unfitted(self) -> Self:
        """A new object with copies of these parameters, and nothing that this one has learned."""
        parameters = self.get_params(deep=False)
        return type(self)(**{name: _copy_unfitted(value) for name, value in parameters.items()})

    def __repr__(self) -> str:
        defaults = self._defaults()
        shown = {name: repr(value) for name, value in self.get_params(deep=False).items()}
        changed = [f"{name}={text}" for name, text in shown.items() if text != repr(defaults.get(name))]
        return f"{type(self).__name__}({', '.join(changed)})"


def _has_parameters(value: Any) -> bool:
    return hasattr(value, "get_params") and not isinstance(value, type)


def _copy_unfitted(value: Any) -> Any:
    if isinstance(value, Parameterised):
        return value.copy_unfitted()
    if _has_parameters(value):
        return clone(value)
    return copy.deepcopy(value)
