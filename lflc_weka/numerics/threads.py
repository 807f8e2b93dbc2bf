"""Threads over labels. The heavy loops, BLAS and Java all release the GIL."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any, TypeVar

from joblib import cpu_count
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

_lock = threading.Lock()
_blas_limit = ExitStack()
_holders = 0


@cache
def _cores() -> int:
    return int(cpu_count())


def thread_count(n_jobs: int | None) -> int:
    """Read ``n_jobs`` as scikit-learn does: None is 1, -1 every core, -2 all but one."""
    n_jobs = n_jobs or 1
    return n_jobs if n_jobs > 0 else max(1, _cores() + 1 + n_jobs)


@cache
def _blas() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  (SciPy's own BLAS must be loaded to be found)

    return ThreadpoolController()


@contextmanager
def serial_blas() -> Iterator[None]:
    """Hold BLAS to one thread, so that it leaves the cores to the labels and rounds alike for any ``n_jobs``."""
    global _holders
    with _lock:
        if not _holders:
            _blas_limit.enter_context(_blas().limit(limits=1, user_api="blas"))
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                _blas_limit.close()


def thread_map(
    function: Callable[[Item], Result], items: Iterable[Item], n_jobs: int | None, cost: Any = None
) -> list[Result]:
    """Map, keeping the order. Items start by falling ``cost``; without it in order, so one may wait for an earlier."""
    items = list(items)
    threads = min(thread_count(n_jobs), len(items))
    with serial_blas():
        if threads <= 1:
            return [function(item) for item in items]
        pool = ThreadPoolExecutor(threads)
        try:
            order = range(len(items)) if cost is None else sorted(range(len(items)), key=lambda i: -cost[i])
            futures = {i: pool.submit(function, items[i]) for i in order}
            wait(futures.values(), return_when=FIRST_EXCEPTION)
            for future in futures.values():
                if future.done() and (error := future.exception()):
                    raise error
            return [futures[i].result() for i in range(len(items))]
        finally:
            pool.shutdown(wait=False, cancel_futures=True)


def blocks(length: int, size: int) -> list[slice]:
    size = max(size, 1)
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]
