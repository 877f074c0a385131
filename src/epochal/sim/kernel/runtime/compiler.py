"""Compiles the simulation's systems with Numba, and caches the machine code for each user.

Functions on the world are ordinary Python, and can still be run as such: commands call them directly, and a test plays
whole games uncompiled, where every index is checked. A `@system` is an entry point that Python calls to process many
entities. Loading one compiles private copies of it and of every function that it calls. Each is compiled for the one
signature that its annotations give, so nothing is compiled again for a narrower integer type.

Numba's cache notices an edit only in the cached function's own file, and would run the old code of the functions that
it calls. So each system is cached in a folder named by the hash of its module and of every module that this imports.
"""

import ctypes
import dis
import hashlib
import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from enum import IntEnum
from functools import cache
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from threading import Thread
from types import FunctionType, ModuleType
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np
from platformdirs import user_cache_path

from epochal.data.errors import GameError
from epochal.sim.kernel.runtime.cores import usable_cores
from epochal.sim.kernel.runtime.intrinsics import INTRINSICS, index_without_wrapping

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")
ReportProgress = Callable[[str, int, int], None]

HELPERS_MAX = 7
"""Each takes some 300 MB, and with more the largest system alone sets the time."""
POLL_S = 0.1
INLINED_BYTES_MAX = 900
"""A function with less bytecode is always inlined, as a call of Numba's costs more than LLVM reckons."""
COMPILING = "Compiling the simulation (once)"
# No system allocates, so there are no references to count; and none divides by zero, so that needs no check.
OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


class System(Generic[Parameters, Result]):
    """A function that runs as machine code once `load_systems` has been called, and as plain Python until then."""

    releases_lock = False
    """Whether other Python threads may run meanwhile."""

    def __init__(self, function: Callable[Parameters, Result]) -> None:
        self.function: Any = function
        self.run = function
        self.dispatcher: Any = None
        """The Numba dispatcher, which owns the machine code and so must outlive `run`.

        It is never called, because it would inspect the type of the whole world on each call.
        """

    def __call__(self, *args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
        return self.run(*args, **kwargs)


SYSTEMS: list[System[..., Any]] = []


def system(function: Callable[Parameters, Result]) -> System[Parameters, Result]:
    """Decorator that registers a function as a system."""
    SYSTEMS.append(made := System(function))
    return made


def load_systems(
    report: ReportProgress | None = None, helper_module: str | None = None, *, lazily: bool = False
) -> None:
    """Load every system that has been imported, compiling those that the cache lacks.

    The other cores share that work by running `helper_module`, which must call `help_compile`. `lazily` loads each
    cached system when it is first run, which spares a short game most of them, and holds up that tick by a few ms.
    """
    import numba

    waiting = [each for each in SYSTEMS if each.run is each.function and not numba.config.DISABLE_JIT]
    missing = [each for each in waiting if not ((lazily and _defer(each)) or _load_cached(each))]
    if missing:
        _compile_with_helpers(missing, report, helper_module)


def _defer(each: System[..., Any]) -> bool:
    """Have a cached system loaded when it is first run. Not one that several threads could come to at once."""

    def load_and_run(*arguments: Any) -> Any:
        if not _load_cached(each):
            _compile_with_helpers([each], None, None)
        return each.run(*arguments)

    if each.releases_lock or not _done_marker(each).is_file():
        return False
    each.run = load_and_run
    return True


def _compile_with_helpers(
    missing: list[System[..., Any]], report: ReportProgress | None, helper_module: str | None
) -> None:
    try:
        cache_folder().mkdir(parents=True, exist_ok=True)
        with _helper_processes(helper_module, len(missing) - 1):
            _compile(missing, report or (lambda *_: None))
    except OSError as error:
        raise GameError(
            f"the compiled simulation cannot be kept in {cache_folder()} ({error.strerror}); "
            "set EPOCHAL_CACHE to a folder that can be written"
        ) from None


def cache_folder() -> Path:
    return Path(os.environ.get("EPOCHAL_CACHE") or user_cache_path("epochal", appauthor=False)) / "compiled"


def _load_cached(each: System[..., Any]) -> bool:
    marker = _done_marker(each)
    # The marker contains a digest of Numba's files, because loading damaged machine code can crash the process.
    if not (marker.is_file() and _has_cached_source(each) and marker.read_bytes() == _digest_of_cache(each)):
        return False
    dispatcher = _dispatcher(each)
    # Numba's public API first imports the whole compiler, which takes longer than a small game.
    loaded = dispatcher._cache._load_overload(_signature(each.function), dispatcher.targetctx)
    if loaded is not None:
        dispatcher.add_overload(loaded)
        each.run = loaded.entry_point
    return loaded is not None


def help_compile() -> None:
    """Compile the systems that no other process has taken, for as long as the process that started this one waits."""
    Thread(target=lambda: (os.read(0, 1), os._exit(0)), daemon=True).start()
    for each in _largest_first(SYSTEMS):
        _compile_unless_taken(each, lambda: None)


@contextmanager
def _helper_processes(module: str | None, count_max: int) -> Iterator[None]:
    """Of several processes that start together, only the first starts helpers."""
    from filelock import FileLock, Timeout

    with ExitStack() as stack:
        with suppress(Timeout):
            stack.enter_context(FileLock(cache_folder() / "helpers.lock", timeout=0))
            for _ in range(min(usable_cores() - 1, count_max, HELPERS_MAX) if module else 0):
                # A helper that fails leaves its system to this process, which then reports the cause.
                command = [sys.executable, "-P", "-m", str(module)]
                stack.enter_context(Popen(command, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL))
        yield


def _largest_first(systems: list[System[..., Any]]) -> list[System[..., Any]]:
    return sorted(systems, key=lambda each: -len(_callees(each.function)))


def _compile(systems: list[System[..., Any]], report: ReportProgress) -> None:
    sizes = {each: len(_callees(each.function)) + 1 for each in systems}
    total = sum(sizes.values())

    def report_progress() -> None:
        loaded = (size for each, size in sizes.items() if _done_marker(each).is_file())
        report(COMPILING, min(max(sum(loaded), _compile_helper.cache_info().currsize), total - 1), total)

    report(COMPILING, 0, total)
    waiting = _largest_first(systems)
    while waiting := [each for each in waiting if not _compile_unless_taken(each, report_progress)]:
        report_progress()
        time.sleep(POLL_S)
    report(COMPILING, total, total)


def _compile_unless_taken(each: System[..., Any], report_progress: Callable[[], None]) -> bool:
    """Load or compile a system. Returns False if another process is compiling it."""
    from filelock import FileLock, Timeout

    _done_marker(each).parent.mkdir(exist_ok=True)
    with suppress(Timeout), FileLock(_done_marker(each).with_suffix(".lock"), timeout=0):
        if _load_cached(each):
            return True
        index_without_wrapping()
        for callee in _callees(each.function):
            _compile_helper(callee)
            report_progress()
        for stale in _cache_files(each):
            stale.unlink()
        with FileLock(_cached_source(each).with_suffix(".lock")):
            if not _has_cached_source(each):
                _cached_source(each).write_bytes(_source(each.function.__module__))
        dispatcher = _dispatcher(each)
        _link(each.function, dispatcher.py_func)
        each.run = dispatcher.compile(_signature(each.function))
        _done_marker(each).write_bytes(_digest_of_cache(each))
        return True
    return False


def _dispatcher(each: System[..., Any]) -> Any:
    import numba

    function = _private_copy(each.function)
    function.__code__ = function.__code__.replace(co_filename=str(_cached_source(each)))
    usual_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_done_marker(each).parent)
    try:
        each.dispatcher = numba.njit(cache=True, nogil=each.releases_lock, **OPTIONS)(function)
    finally:
        numba.config.CACHE_DIR = usual_folder
    return each.dispatcher


@cache
def _compile_helper(function: FunctionType) -> Any:
    import numba

    if function in INTRINSICS:
        return INTRINSICS[function]()
    copy = _private_copy(function)
    _link(function, copy)
    is_small = len(function.__code__.co_code) < INLINED_BYTES_MAX
    return numba.njit([_signature(function)], no_cpython_wrapper=True, forceinline=is_small, **OPTIONS)(copy)


def _private_copy(function: FunctionType) -> FunctionType:
    return FunctionType(function.__code__, dict(function.__globals__), function.__name__)


def _link(function: FunctionType, copy: FunctionType) -> None:
    """Point the copy at compiled callees, and at plain integers in place of enumerations."""
    for name, value in _globals_used(function).items():
        if isinstance(value, FunctionType):
            copy.__globals__[name] = _compile_helper(value)
        elif isinstance(value, type) and issubclass(value, IntEnum):
            constants = copy.__globals__[name] = ModuleType(name)
            vars(constants).update({member.name: member.value for member in value})


def _globals_used(function: FunctionType) -> dict[str, Any]:
    names = [step.argval for step in dis.get_instructions(function) if step.opname == "LOAD_GLOBAL"]
    return {name: function.__globals__[name] for name in names if name in function.__globals__}


@cache
def _callees(function: FunctionType) -> tuple[FunctionType, ...]:
    """Every function that this one calls, directly or not, each after its own callees."""
    direct = [value for value in _globals_used(function).values() if isinstance(value, FunctionType)]
    return tuple(dict.fromkeys(each for callee in direct for each in (*_callees(callee), callee)))


def _signature(function: FunctionType) -> tuple[Any, ...]:
    return tuple(_numba_type(hint) for name, hint in function.__annotations__.items() if name != "return")


@cache
def _numba_type(hint: type) -> Any:
    import numba

    return numba.from_dtype(np.dtype(hint if issubclass(hint, ctypes.Structure) else {int: np.int64, bool: bool}[hint]))


def _cache_files(each: System[..., Any]) -> list[Path]:
    return sorted(_done_marker(each).parent.glob(f"*/*.{each.function.__name__}-*.nb[ci]"))


def _digest_of_cache(each: System[..., Any]) -> bytes:
    digests = b""
    for path in _cache_files(each):
        with path.open("rb") as file:
            digests += hashlib.file_digest(file, "sha256").digest()
    return digests


def _cached_source(each: System[..., Any]) -> Path:
    """A copy of the system's source file, which Numba is told is the original.

    Numba ties its cache to a file's path and date, so the copy lets all checkouts share one compile.
    """
    return _done_marker(each).with_name("source.py")


def _has_cached_source(each: System[..., Any]) -> bool:
    path = _cached_source(each)
    return path.is_file() and path.read_bytes() == _source(each.function.__module__)


def _done_marker(each: System[..., Any]) -> Path:
    module = each.function.__module__
    return cache_folder() / f"{module.rpartition('.')[2]}-{_source_hash(module)}" / f"{each.function.__name__}.done"


@cache
def _source_hash(module: str) -> str:
    import numba
    from llvmlite.binding import get_host_cpu_features

    # Numba caches separate code for each Python and processor, so each needs a marker of its own.
    platform = f"{sys.version} {numba.__version__} {get_host_cpu_features().flatten()}"
    digest = hashlib.sha256(platform.encode())
    modules = [module]
    for name in modules:
        digest.update(source := _source(name))
        imported = re.findall(r"^from (epochal\.[\w.]+) import", source.decode(), re.MULTILINE)
        modules += [each for each in dict.fromkeys(imported) if each not in modules]
    return digest.hexdigest()[:16]


@cache
def _source(module: str) -> bytes:
    return Path(str(sys.modules[module].__file__)).read_bytes()
