"""Spread a batch over threads. numba's own thread pools do not survive `fork` or user threads."""

import contextlib
import functools
import itertools
import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

from ..components import _checks as check

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

MOST_THREADS = 256
_SLICE = 4096  # enough work to be worth handing to another thread
_HAS_THREADS = sys.platform not in ("emscripten", "wasi")


@functools.cache
def _pool() -> "ThreadPoolExecutor":
    from concurrent.futures import ThreadPoolExecutor  # small games never wait for this import

    return ThreadPoolExecutor(MOST_THREADS, "jostle")  # it starts threads only as they are needed


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)


def in_slices(work: Callable[[int, int], None], count: int, threads: int | None) -> None:
    """Call `work(start, stop)` to cover `range(count)`. By default, on every core."""
    threads = _cores() if threads is None else check.whole("threads", threads, 1, MOST_THREADS)
    threads = min(threads, count // _SLICE)
    if threads < 2 or not _HAS_THREADS:
        work(0, count)
        return
    work(0, 0)  # compile once, not once in each thread
    slices = iter(_shrinking_slices(count, threads))

    def take_slices() -> None:
        for start, stop in slices:
            work(start, stop)

    others = []
    with contextlib.suppress(RuntimeError):  # if no thread can be started, this one does it all
        for _ in range(threads - 1):
            others.append(_pool().submit(take_slices))
    take_slices()
    for other in others:
        other.result()


def _shrinking_slices(count: int, threads: int) -> list[tuple[int, int]]:
    """Return slices that cover `range(count)`, in the order in which threads should take them.

    Large ones come first, since threads that fill neighbouring places wait on each other's fresh
    memory pages. Small ones come last, so that all threads finish together.
    """
    bounds = [0]
    while left := count - bounds[-1]:
        bounds.append(bounds[-1] + min(max(left // (2 * threads), _SLICE), left))
    return list(itertools.pairwise(bounds))


def _cores() -> int:
    usable = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else None
    return min(len(usable) if usable else os.cpu_count() or 1, MOST_THREADS)
