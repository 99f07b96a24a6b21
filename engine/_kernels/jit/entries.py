"""The kernels that Python calls, and when each changes over from plain Python to compiled code.

Results are the same either way, so this is only a matter of time. Waiting for the compiler pays
once plain kernels have cost about as much as the wait would, or one call is about to. A call is
taken to cost as much as its kernel's last one, or more if its largest argument says so.
"""

import contextlib
import functools
import gc
import importlib.util
import os
import sys
import warnings
from collections.abc import Callable, Iterator
from time import perf_counter
from typing import TYPE_CHECKING, Any, TypeVar, cast

from . import cache
from .jobs import Job
from .plain import forget_bundles, run_plain
from .signatures import samples_of, type_checked

if TYPE_CHECKING:
    from .beside import Beside

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Each is in seconds of plain Python.
WORTH_COMPILING = 3.0
WORTH_LOADING = 0.4  # which is mostly the import of numba
WORTH_A_PAUSE = 0.25  # for one call, in a window
TOLERATED_SHARE = 0.2  # a program that spends less of its time in plain kernels never waits
SECONDS_AN_ITEM = 1e-5  # of a call's largest argument; most kernels are within ten times of this
_LEAST_SLICE = 16

MODE = os.environ.get("JOSTLE_KERNELS") or "auto"
if MODE not in ("auto", "compiled", "plain"):
    raise ValueError(f"JOSTLE_KERNELS must be auto, compiled or plain, not {MODE!r}")


class _Changeover:
    """This is what all the entries of a process decide by."""

    def __init__(self) -> None:
        self.possible = MODE != "plain" and os.environ.get("NUMBA_DISABLE_JIT", "0") in ("", "0")
        self.noted: dict[Job, None] | None = None
        """During a rehearsal, the job of each kernel that has been called."""
        self.is_asked = MODE == "compiled"
        """Whether the program has asked for compiling, so that a wait needs no explanation."""
        self.beside: Beside | None = None
        self.has_compiled = False
        self._said: set[str] = set()
        self._debt = 0.0
        self._reckoned_at = perf_counter()

    def debt(self, spent: float = 0.0) -> float:
        """Add time spent in plain kernels, and return the total beyond the tolerated share."""
        now = perf_counter()
        owed = self._debt + spent - TOLERATED_SHARE * (now - self._reckoned_at)
        self._debt = min(max(owed, 0.0), 2 * WORTH_COMPILING)
        self._reckoned_at = now
        return self._debt

    def excuse(self) -> None:
        """Leave the time since the last reckoning, which went in waiting, out of the account."""
        self._reckoned_at = perf_counter()

    def say_once(self, message: str) -> None:
        """Tell a person at a terminal why there is a wait."""
        if message not in self._said and sys.stderr and sys.stderr.isatty():
            self._said.add(message)
            print(f"jostle: {message}", file=sys.stderr, flush=True)

    def give_up(self, error: Exception) -> None:
        """Run uncompiled from now on. Only a numba that is there and fails is worth a warning."""
        if MODE == "compiled":
            raise error
        was_possible, self.possible = self.possible, False
        if was_possible and _is_numba_installed():
            cause = f"{type(error).__name__}: {str(error).strip()[:200]}"
            warnings.warn(f"Jostle runs uncompiled, since numba failed: {cause}", RuntimeWarning, 1)


_changeover = _Changeover()


class _Entry:
    """An entry holds one kernel. `call` runs its compiled form once there is one."""

    def __init__(self, function: Callable[..., Any], is_sliced: bool) -> None:
        # A `partial` can be pointed elsewhere, and unlike a wrapper in Python it costs no frame.
        self._uncompiled = self._run_uncompiled  # a call under way needs this to stay alive
        self.call: Any = functools.update_wrapper(functools.partial(self._uncompiled), function)
        self._function = function
        self._last_seconds = 0.0
        self._is_sliced = is_sliced
        self._job: Job | None = None
        self._is_in_cache: bool | None = None

    def _run_uncompiled(self, *args: Any) -> Any:
        if _changeover.possible and not Job.are_barred:
            self._consider_compiling(args)
            if self.call.func is not self._uncompiled:
                return self.call(*args)
        if self._is_sliced and args[-1] - args[-2] > _LEAST_SLICE:
            *shared, start, stop = args
            middle = (start + stop) // 2
            self.call(*shared, start, middle)
            return self.call(*shared, middle, stop)
        began = perf_counter()
        result = run_plain(self._function, args)
        self._last_seconds = perf_counter() - began
        if _changeover.debt(self._last_seconds) > WORTH_COMPILING and not _changeover.possible:
            why = "" if _is_numba_installed() else ", which need numba"
            _changeover.say_once(f"this much work is slow without compiled kernels{why}")
        return result

    def _consider_compiling(self, args: tuple[Any, ...]) -> None:
        items = args[-1] - args[-2] if self._is_sliced else _items_in(args)
        expected = max(self._last_seconds, SECONDS_AN_ITEM * items)
        if (noted := _changeover.noted) is not None:
            noted[self._job_for(args)] = None
        elif (beside := _changeover.beside) and MODE == "auto":
            beside.ask_for(self._job_for(args), at_once=expected > WORTH_A_PAUSE)
        elif MODE == "compiled" or self._is_worth(_changeover.debt() + expected, args):
            _changeover.debt(expected)  # so that the other kernels of the same work follow
            self._job_for(args).finish()
            _changeover.excuse()

    def _is_worth(self, seconds: float, args: tuple[Any, ...]) -> bool:
        if seconds > WORTH_COMPILING:
            return True
        if seconds <= WORTH_LOADING and not _changeover.has_compiled:
            return False
        if self._is_in_cache is None:
            self._is_in_cache = _is_cached(self._job_for(args))
            _changeover.excuse()
        return self._is_in_cache

    def _job_for(self, args: tuple[Any, ...]) -> Job:
        if self._job is None:
            self._job = Job(self._function, samples_of(args), self._change_over)
        return self._job

    def _change_over(self, samples: tuple[Any, ...]) -> None:
        try:
            from . import compiler

            if compiler.is_disabled():
                _changeover.possible = False
            elif _changeover.possible:
                compiled = compiler.compiled(self._function, samples, _announce_compiling)
                self.call.__setstate__((compiled, (), None, vars(self.call)))
                _changeover.has_compiled = True
                forget_bundles()
        except Exception as error:
            _changeover.give_up(error)


def _items_in(args: tuple[Any, ...]) -> int:
    """Return the largest `size`. Arrays have one, and so does a bundle made for one call's work."""
    return max(_items_in(x) if type(x) is tuple else getattr(x, "size", 0) for x in (0, *args))


def _is_cached(job: Job) -> bool:
    """Tell whether a job would only have to load. numba is imported only if there is any file."""
    answers = []

    def ask(samples: tuple[Any, ...]) -> None:
        with contextlib.suppress(Exception):  # the job itself will report a numba that fails
            from . import compiler

            answers.append(compiler.is_cached(job.function, samples))

    if _is_numba_installed() and cache.has(job.function):
        Job(job.function, job.samples, ask).finish()
    return any(answers)


def _announce_compiling() -> None:
    if not (_changeover.is_asked or _changeover.beside):
        _changeover.say_once("compiling kernels for this much work; later runs need not")


def entry(function: _Function, is_sliced: bool = False) -> _Function:
    """Mark a kernel that Python calls.

    The kernel is compiled for the types of one call, and later ones skip numba's dispatch, which
    would cost 1.5 µs each. So callers must always pass the same types. The tests set
    `JOSTLE_CHECK_KERNELS`, which makes any others an error.
    """
    call = _Entry(function, is_sliced).call
    is_checked = os.environ.get("JOSTLE_CHECK_KERNELS")
    return cast(_Function, type_checked(call) if is_checked else call)


def sliced_entry(function: _Function) -> _Function:
    """Mark an entry whose arguments end with a start and a stop.

    Uncompiled, it runs a few items at a time, so it can change over within a call.
    """
    return entry(function, is_sliced=True)


def can_compile() -> bool:
    """Tell whether kernels can be compiled here, so that heavy work will run at full speed.

    They cannot without numba, if `JOSTLE_KERNELS=plain` or `NUMBA_DISABLE_JIT=1` is set, or in a
    process that was forked while another thread was compiling. Call `warm_up` before such a fork.
    """
    return _changeover.possible and _is_numba_installed()


@functools.cache  # uncompiled, heavy work asks at each call
def _is_numba_installed() -> bool:
    try:
        return all(map(importlib.util.find_spec, ("numba", "llvmlite")))
    except (ImportError, ValueError):
        return False


def compile_for(rehearse: Callable[[], None]) -> None:
    """Compile each kernel that a rehearsal calls. A second process begins at the other end."""
    from .beside import second_compiler

    noted: dict[Job, None] = {}
    _changeover.noted = noted
    try:
        rehearse()
    finally:
        _changeover.noted = None
    jobs = list(noted)
    was_asked, _changeover.is_asked = _changeover.is_asked, True
    was_collecting = gc.isenabled()
    gc.disable()  # numba keeps most of what it makes, and going through that is a tenth of its time
    try:
        with second_compiler([job for job in reversed(jobs) if not cache.has(job.function)]):
            for job in jobs:
                job.finish()
    finally:
        _changeover.is_asked = was_asked
        if was_collecting:
            gc.enable()


@contextlib.contextmanager
def compiling_beside(while_waiting: Callable[[], None]) -> Iterator[None]:
    """Have each kernel that is called meanwhile compiled in the background, until the block ends.

    A call waits only if it would itself be a long pause. It then calls `while_waiting` many times
    a second, which may raise.
    """
    if _changeover.beside or not can_compile():
        yield
        return
    from .beside import Beside

    _changeover.beside = beside = Beside(while_waiting, _is_cached)
    try:
        yield
    finally:
        _changeover.beside = None
        beside.stop()


def _after_fork() -> None:
    """Threads do not come along, and one that was compiling has left numba locked."""
    _changeover.beside = None
    if Job.running:
        _changeover.possible = False


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
