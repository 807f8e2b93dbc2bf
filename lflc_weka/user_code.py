"""Classes of other people's code: finding them by name, and telling when their source has changed."""

import ast
import dis
import hashlib
import importlib
import linecache
import marshal
import sys
import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import suppress
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import find_spec, module_from_spec, resolve_name
from numbers import Number
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from lflc_weka.errors import LflcError, file_error, suggestion

MODULE_PREFIX = "lflc_user_"

_sources: dict[str, bytes] = {}
"""The source of each module that was loaded from a file, by the module's name."""
_first_read: dict[str, tuple[object, bytes]] = {}
"""By an imported module's name: its spec, which a reload replaces, and its source when that was first read."""


def is_ours(code: type | FunctionType) -> bool:
    return code.__module__.partition(".")[0] == __package__


def is_reference(text: str) -> bool:
    """Whether the text has the form ``module:Name`` or ``file.py:Name``."""
    place, _, name = text.rpartition(":")
    is_module = all(part.isidentifier() for part in place.split("."))
    return name.isidentifier() and (place.endswith(".py") or is_module)


def find(reference: str) -> Any:
    """Import what ``module:Name`` or ``file.py:Name`` names. That runs the module."""
    place, _, name = reference.rpartition(":")
    try:
        module = _load_file(Path(place).expanduser()) if place.endswith(".py") else _import(place)
    except LflcError:
        raise
    except Exception as error:
        raise LflcError(f"{place} cannot be imported: {explain(error)}") from error
    if not hasattr(module, name):
        raise LflcError(f"{place} has no {name!r}{suggestion(name, vars(module))}")
    return getattr(module, name)


def explain(error: Exception) -> str:
    """An error of other people's code in one line, with the last place in the user's own files."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if is_users_file(frame.filename)]
    place = f" ({frames[-1].filename}, line {frames[-1].lineno})" if frames else ""
    return f"{type(error).__name__}: {error}{place}"


def search_also(folder: Path) -> None:
    """Let modules in the folder be imported, but never in the place of an installed one."""
    if str(folder.resolve()) not in sys.path:
        sys.path.append(str(folder.resolve()))
        importlib.invalidate_caches()


def _import(name: str) -> ModuleType:
    search_also(Path.cwd())
    return importlib.import_module(name)


def _load_file(path: Path) -> ModuleType:
    try:
        source = path.read_bytes()
    except OSError as error:
        raise file_error(path, None, f"cannot be read: {error.strerror}") from None
    search_also(path.parent)
    return install(source, str(path))


def install(source: bytes, file_name: str) -> ModuleType:
    """Run the source as a module. It is named by its content, so an edited file is another module."""
    name = MODULE_PREFIX + hashlib.sha256(source).hexdigest()[:16]
    if name not in _sources:
        spec = ModuleSpec(name, SourceFileLoader(name, file_name), origin=file_name)
        module = module_from_spec(spec)
        module.__file__ = file_name
        sys.modules[name] = module
        linecache.checkcache(file_name)
        exec(compile(source, file_name, "exec"), vars(module))
        _sources[name] = source
    return sys.modules[name]


def sources_named_in(pickled: bytes) -> dict[str, bytes]:
    return {name: source for name, source in _sources.items() if name.encode() in pickled}


def name_of(code: type | FunctionType) -> str:
    """``module:Name``, or ``file.py:Name`` without the file's folder."""
    place = code.__module__
    if place in _sources:
        place = Path(str(sys.modules[place].__file__)).name
    return f"{place}:{code.__qualname__}"


def fingerprint(code: type | FunctionType) -> str:
    """A digest of the user's files behind a class or function, and of the versions of the packages that define it."""
    digest = hashlib.sha256()
    seen: set[str] = set()
    for part in code.__mro__ if isinstance(code, type) else [code]:
        module = sys.modules.get(part.__module__)
        package = sys.modules.get(part.__module__.partition(".")[0])
        if is_ours(part) or part.__module__.partition(".")[0] in sys.stdlib_module_names:
            continue
        if module is None or not (module.__name__ in _sources or Path(vars(module).get("__file__") or "").is_file()):
            digest.update(_bytecode(part))
        elif is_users_file(str(module.__file__)):
            digest.update(b"".join(_sources_behind(module.__name__, str(module.__file__), seen)))
        else:
            digest.update(str(getattr(package, "__version__", "")).encode())
    # A file and a name do not tell apart two lambdas, or two closures that one function made.
    if isinstance(code, FunctionType) and "<" in code.__qualname__:
        digest.update(_bytecode(code))
    return digest.hexdigest()[:16]


def is_users_file(file_name: str) -> bool:
    """Whether this is Python source that is not installed, and so may be edited, or absent on another machine."""
    path = Path(file_name).resolve()
    is_installed = "site-packages" in path.parts or "dist-packages" in path.parts
    is_ours = path.is_relative_to(Path(__file__).resolve().parent)
    is_pythons = path.is_relative_to(Path(sysconfig.get_path("stdlib")).resolve())
    return path.suffix == ".py" and not (is_installed or is_ours or is_pythons)


def _sources_behind(name: str, file_name: str, seen: set[str]) -> Iterator[bytes]:
    """A module's source, and that of the user's other modules which it imports."""
    if file_name in seen:
        return
    seen.add(file_name)
    source = _sources.get(name) or Path(file_name).read_bytes()
    yield source
    yield _outdated_source(name, source)
    package = name if Path(file_name).name == "__init__.py" else name.rpartition(".")[0]
    for imported in _imports_of(source, package):
        other_file = _users_file_of(imported)
        if other_file:
            yield from _sources_behind(imported, other_file, seen)


def _outdated_source(name: str, source: bytes) -> bytes:
    """What this process still runs of a module that was edited after its import; else nothing.

    The old code's results must not be stored as the new code's, which a later process would reuse.
    """
    if name not in sys.modules:
        return b""
    spec = sys.modules[name].__spec__
    if name not in _first_read or _first_read[name][0] is not spec:
        _first_read[name] = (spec, source)
    first_source = _first_read[name][1]
    return b"" if first_source == source else first_source


def _imports_of(source: bytes, package: str) -> Iterator[str]:
    """Every name that may be an imported module, also inside a function."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            origin = resolve_name("." * node.level + (node.module or ""), package)
            yield origin
            yield from (f"{origin}.{alias.name}" for alias in node.names)


def _users_file_of(name: str) -> str | None:
    """Looking a module up imports the packages above it, so an installed package is not looked into."""
    try:
        top = find_spec(name.partition(".")[0])
        if top is None or (top.origin and not is_users_file(top.origin)):
            return None
        found = find_spec(name)
    except ImportError, ValueError:
        return None
    return found.origin if found and found.origin and is_users_file(found.origin) else None


def _bytecode(code: type | FunctionType) -> bytes:
    """For code that no file stands for, as in a notebook: its instructions, and the constants and code that it uses."""
    reached: list[Any] = [code]
    content: list[Any] = []
    for current in reached:
        if isinstance(current, FunctionType):
            content.append(_instructions(current.__code__))
        for value in _used_by(current):
            if _is_constant(value):
                content.append(repr(value))
            elif isinstance(value, type | FunctionType) and value.__module__ == code.__module__:
                reached += [] if value in reached else [value]
    return marshal.dumps(content, 2)


def _used_by(code: type | FunctionType) -> Iterator[Any]:
    """A class's members, or a function's defaults and the variables that it reads from outside."""
    if isinstance(code, type):
        for name, member in vars(code).items():
            # Python adds entries of its own, some of them only once an object has been copied.
            if callable(member) or not name.startswith("__"):
                yield member.fget if isinstance(member, property) else getattr(member, "__func__", member)
        return
    yield from code.__defaults__ or ()
    yield from (code.__kwdefaults__ or {}).values()
    for cell in code.__closure__ or ():
        with suppress(ValueError):  # a variable that has no value yet
            yield cell.cell_contents
    yield from (code.__globals__[name] for name in _names_in(code.__code__) if name in code.__globals__)


def _names_in(code: CodeType) -> Iterator[str]:
    """The global names that the instructions read."""
    yield from (step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL")
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names_in(inner)


def _is_constant(value: Any) -> bool:
    if isinstance(value, dict):
        return _is_constant(list(value.items()))
    if isinstance(value, list | tuple):
        return all(map(_is_constant, value))
    return isinstance(value, Number | str | bytes | None)


def _instructions(code: CodeType) -> list[Any]:
    constants = [_instructions(item) if isinstance(item, CodeType) else repr(item) for item in code.co_consts]
    return [code.co_code, code.co_names, constants]
