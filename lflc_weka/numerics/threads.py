"""Threads over labels. The heavy loops, BLAS and Java all release the GIL."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cache, partial
from typing import Any

from threadpoolctl import LibController, ThreadpoolController
lazy from joblib import cpu_count  # it knows containers' quotas

_this_thread = threading.local()
"""In a thread of ``thread_map``, its ``pool``."""


@cache
def _cores() -> int:
    return int(cpu_count())


def thread_count(n_jobs: int | None) -> int:
    """Read ``n_jobs`` as scikit-learn does: None is 1, -1 every core, -2 all but one."""
    n_jobs = n_jobs or 1
    return n_jobs if n_jobs > 0 else max(1, _cores() + 1 + n_jobs)


@cache
def _blas_libraries() -> list[LibController]:
    if os.environ.get("OPENBLAS_NUM_THREADS") != "1":
        import scipy.linalg  # noqa: F401  (SciPy's own OpenBLAS must be loaded to be found)

    return ThreadpoolController().select(user_api="blas").lib_controllers


def _set_threads(library: LibController, count: int) -> None:
    library.set_num_threads(count)
    # threadpoolctl ignores every thread but the one that last set OpenBLAS, until that one lets go.
    if hasattr(library, "clear_controlling_thread"):
        library.clear_controlling_thread()


class _BlasLimit:
    """The limit is the whole process's, so the first thread to come sets it and the last to leave lifts it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._holders = 0
        self._usual_counts: dict[LibController, int] = {}

    def hold(self) -> None:
        with self._lock:
            if not self._holders:
                counts = {library: library.get_num_threads() for library in _blas_libraries()}
                self._usual_counts = {library: count for library, count in counts.items() if count != 1}
                for library in self._usual_counts:
                    _set_threads(library, 1)
            self._holders += 1

    def release(self) -> None:
        with self._lock:
            self._holders -= 1
            if not self._holders:
                for library, count in self._usual_counts.items():
                    _set_threads(library, count)

    def renew_lock(self) -> None:
        """In a forked child, the thread that held the lock is gone."""
        self._lock = threading.Lock()


_blas_limit = _BlasLimit()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_blas_limit.renew_lock)


@contextmanager
def serial_blas() -> Iterator[None]:
    """Hold BLAS to one thread, so that it leaves the cores to the labels and rounds alike for any ``n_jobs``."""
    _blas_limit.hold()
    try:
        yield
    finally:
        _blas_limit.release()


def thread_map[Item, Output](
    function: Callable[[Item], Output], items: Iterable[Item], n_jobs: int | None, cost: Any = None
) -> list[Output]:
    """Apply a function to each item on several threads, keeping the order. The first error ends the work.

    Parameters
    ----------
    function : callable
        Takes one item.
    items : iterable
        The items.
    n_jobs : int or None
        The number of threads, as `thread_count` reads it.
    cost : sequence of numbers, optional
        How long each item takes. The longest start first, so that none is left to run alone at the end.

    Examples
    --------
    >>> thread_map(abs, [-1, 2, -3], n_jobs=2)
    [1, 2, 3]
    """
    items = list(items)
    threads = min(thread_count(n_jobs), len(items)) if len(items) > 1 else 1
    with serial_blas():
        if threads == 1:
            return [function(item) for item in items]
        places = range(len(items))
        starting_order = places if cost is None else sorted(places, key=lambda place: -cost[place])
        pool = ThreadPoolExecutor(threads)
        try:
            futures = {place: pool.submit(_run_in, pool, function, items[place]) for place in starting_order}
            wait(futures.values(), return_when=FIRST_EXCEPTION)
            for future in futures.values():
                if future.done():
                    future.result()  # raises an error now, not after the items before it have finished
            # The allocator keeps freed memory for each thread, and gives it to a new one only once the old has ended.
            pool.shutdown()
            return [futures[place].result() for place in places]
        finally:
            pool.shutdown(wait=False, cancel_futures=True)


def _run_in[Item, Output](pool: ThreadPoolExecutor, function: Callable[[Item], Output], item: Item) -> Output:
    _this_thread.pool = pool
    return function(item)


def share_out[Item, Output](function: Callable[[Item], Output], items: Iterable[Item]) -> list[Output]:
    """Apply a function to each item, with the help of those threads of the enclosing `thread_map` that are idle.

    One label can be half of the work, and would otherwise leave every other core waiting.

    Examples
    --------
    >>> thread_map(lambda n: share_out(abs, [-n, n]), [1, 2], n_jobs=2)
    [[1, 1], [2, 2]]
    """
    waiting = deque((place, partial(function, item)) for place, item in enumerate(items))
    outputs: dict[int, Output] = {}
    pool = getattr(_this_thread, "pool", None)
    # Calls for help stand in line behind the pool's own items, so only a thread without one takes them.
    helpers = [pool.submit(_work_off, waiting, outputs) for _ in range(len(waiting) - 1)] if pool else []
    _work_off(waiting, outputs)
    for helper in helpers:
        if not helper.cancel():
            helper.result()
    return [outputs[place] for place in sorted(outputs)]


def _work_off[Output](waiting: deque[tuple[int, partial[Output]]], outputs: dict[int, Output]) -> None:
    while True:
        try:
            place, task = waiting.popleft()
        except IndexError:
            return
        outputs[place] = task()


def blocks(length: int, size: int) -> list[slice]:
    """Cut ``range(length)`` into slices of at most ``size`` items."""
    size = max(size, 1)
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]
