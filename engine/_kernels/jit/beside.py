"""Compile kernels in a second process: while a window plays on, or to halve a wait.

numba is mostly Python, so on a thread it would hold up every frame. A second process therefore
compiles each kernel into the cache, and a thread only loads it. Where there can be no such process
or no cache, as in a frozen game, that thread compiles too.
"""

import contextlib
import gc
import importlib
import inspect
import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from queue import SimpleQueue
from typing import Any

from .jobs import Job

_START_HELPER = (
    "import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer);"
    f"import {__name__} as beside; beside.serve()"
)
# A frame lets go of Python's lock many times, and each time must wait this long to get it back.
_SWITCH_SECONDS = 0.0001


class Beside:
    """This works through the jobs that it is asked for, on a thread of its own."""

    def __init__(self, while_waiting: Callable[[], None], is_cached: Callable[[Job], bool]) -> None:
        self._while_waiting = while_waiting
        self._is_cached = is_cached
        self._owner = threading.get_ident()
        self._asked: set[Job] = set()
        self._jobs: deque[Job] = deque()
        self._more = threading.Semaphore(0)
        self._helper: subprocess.Popen[bytes] | None = None
        self._helper_lock = threading.Lock()
        self._is_stopped = False
        threading.Thread(target=self._work, name="jostle-compiler", daemon=True).start()

    def ask_for(self, job: Job, at_once: bool) -> None:
        """Queue a job. `at_once` puts it first, and waits for it."""
        if at_once or job not in self._asked:
            self._asked.add(job)
            (self._jobs.appendleft if at_once else self._jobs.append)(job)
            self._more.release()
        if at_once:
            job.wait(lambda: self._meanwhile(job))

    def stop(self) -> None:
        """End the second process now. The thread ends once it has loaded what it is loading."""
        with self._helper_lock:
            self._is_stopped = True
        self._more.release()
        if helper := self._helper:
            _end(helper)

    def _meanwhile(self, job: Job) -> None:
        if threading.get_ident() == self._owner:
            self._while_waiting()
        elif self._is_stopped:
            job.run()

    def _work(self) -> None:
        while self._more.acquire() and not self._is_stopped:
            job = self._jobs.popleft()
            with _giving_way():
                is_cached = self._is_cached(job)
            if not is_cached:
                with contextlib.suppress(OSError, ValueError):  # then the thread compiles it
                    self._have_helper_compile(job)
            if not self._is_stopped:
                with _giving_way():
                    job.run()

    def _have_helper_compile(self, job: Job) -> None:
        with self._helper_lock:
            if self._is_stopped or not _can_have_helper():
                return
            self._helper = self._helper or _start_helper()
        pipes: Any = self._helper
        _send(pipes, [job])
        pipes.stdout.read(1)


@contextlib.contextmanager
def second_compiler(jobs: list[Job]) -> Iterator[None]:
    """Have another process compile these kernels into the cache, until the block ends."""
    with contextlib.ExitStack() as ending:
        if len(jobs) > 1 and _can_have_helper() and (os.cpu_count() or 1) > 1:
            with contextlib.suppress(OSError):  # then this process compiles them all
                ending.callback(_end, helper := _start_helper())
                _send(helper, jobs)
        yield


@contextlib.contextmanager
def _giving_way() -> Iterator[None]:
    before = sys.getswitchinterval()
    sys.setswitchinterval(_SWITCH_SECONDS)
    yield
    sys.setswitchinterval(before)


def _can_have_helper() -> bool:
    return bool(sys.executable) and not getattr(sys, "frozen", False)


def _send(helper: Any, jobs: list[Job]) -> None:
    for job in jobs:
        pickle.dump((job.function.__module__, job.function.__name__, job.samples), helper.stdin)
    helper.stdin.flush()


def _end(helper: Any) -> None:
    helper.kill()
    helper.wait()
    for pipe in (helper.stdin, helper.stdout):
        with contextlib.suppress(OSError):
            pipe.close()


def _start_helper() -> "subprocess.Popen[bytes]":
    helper: Any = subprocess.Popen(
        [sys.executable, "-P", "-c", _START_HELPER],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    pickle.dump(sys.path, helper.stdin)
    return helper  # type: ignore[no-any-return]


def serve() -> None:
    """Be the second process. It ends when its input does, as when the game is killed."""
    if hasattr(os, "nice"):
        os.nice(10)
    # On Windows, loading SciPy's libraries waits for any read of the input (numpy#24290).
    from .compiler import compiled, finish_importing

    finish_importing()
    gc.disable()  # see `compile_for`
    requests: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_compile_each, args=(requests, compiled), daemon=True).start()
    try:
        while True:
            requests.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def _compile_each(requests: SimpleQueue[Any], compiled: Callable[..., object]) -> None:
    try:
        while True:
            module, name, samples = requests.get()
            function = inspect.unwrap(getattr(importlib.import_module(module), name))
            compiled(function, samples, lambda: None)
            os.write(sys.stdout.fileno(), b".")
    finally:
        os._exit(1)
