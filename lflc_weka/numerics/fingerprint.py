"""A digest of everything that goes into a compiled function's machine code.

numba's own cache looks only at the file that defines a function, so it misses an edit to a subroutine or a constant
in another file. This follows the names that the function uses, and ignores line numbers and the rest of each file.
"""

import hashlib
import inspect
from collections.abc import Iterable
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba import types
from numba.core.dispatcher import Dispatcher


class _Fingerprint:
    def __init__(self, package: str) -> None:
        self.digest = hashlib.sha256()
        self._package = package
        self._visited: set[int] = set()

    def add(self, value: Any) -> None:
        if isinstance(value, Dispatcher):
            self._add_all([value.targetoptions, value.locals])
            self._add_function(value.py_func)
        elif isinstance(value, types.Type):
            self._add_type(value)
        elif isinstance(value, CodeType):
            self._add_all([value.co_code, value.co_consts, value.co_names, value.co_varnames])
        elif isinstance(value, np.ndarray):
            self._add_all([value.dtype, value.shape, value.tobytes()])
        elif isinstance(value, tuple | list):
            self._add_all([getattr(value, "_fields", None), *value])
        elif isinstance(value, dict):
            self._add_all(sorted(value.items()))
        elif isinstance(value, set | frozenset):
            self._add_all(sorted(value, key=repr))
        elif isinstance(value, ModuleType):
            self._add_text(value.__name__)
        elif callable(value):
            self._add_extension(inspect.unwrap(value))
        else:
            self._add_text(repr(value))

    def _add_text(self, text: str) -> None:
        self.digest.update(text.encode() + b"\0")

    def _add_all(self, values: Iterable[Any]) -> None:
        self._add_text("(")
        for value in values:
            self.add(value)
        self._add_text(")")

    def _add_type(self, kind: types.Type) -> None:
        """The name of a named tuple's type leaves out its fields, whose order decides what the code reads."""
        self._add_text(str(kind))
        if isinstance(kind, types.BaseTuple):
            self._add_all([getattr(kind, "fields", None), *kind.types])

    def _add_function(self, function: FunctionType) -> None:
        self._add_text(f"{function.__module__}.{function.__qualname__}")
        if id(function) in self._visited:
            return
        self._visited.add(id(function))
        enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
        self._add_all([function.__code__, function.__defaults__, enclosed])
        self._add_named(function.__globals__, sorted(_names_in(function.__code__)))

    def _add_named(self, namespace: dict[str, Any], names: list[str]) -> None:
        for name in names:
            value = namespace.get(name)
            self.add(value)
            if isinstance(value, ModuleType) and self._is_ours(value.__name__) and vars(value) is not namespace:
                self._add_named(vars(value), names)

    def _add_extension(self, value: Any) -> None:
        """A class, an intrinsic or an overload. Decorators register its code, so its whole file counts."""
        module = getattr(value, "__module__", None) or ""
        self._add_text(f"{module}.{getattr(value, '__name__', '')}")
        if not self._is_ours(module):
            return
        self.digest.update(Path(inspect.getfile(value)).read_bytes())
        if isinstance(value, FunctionType):
            self._add_function(value)

    def _is_ours(self, module: str) -> bool:
        return module.partition(".")[0] == self._package


def _names_in(code: CodeType) -> set[str]:
    names = set(code.co_names)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            names |= _names_in(constant)
    return names


def fingerprint(function: Dispatcher, *circumstances: Any) -> str:
    """Digest a compiled function with all that it calls, and whatever else its machine code depends on."""
    gathered = _Fingerprint(package=function.py_func.__module__.partition(".")[0])
    gathered.add(function)
    gathered.add(circumstances)
    return gathered.digest.hexdigest()
