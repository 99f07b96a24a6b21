"""Run the compiler on a thread other than the caller's.

Ctrl-C comes to the main thread, and would leave numba broken if it came in the middle of it. It
would break the waits of `threading` too, so these are bare threads and locks.
"""

import _thread
from collections.abc import Callable
from typing import Any, ClassVar

_SECONDS_BETWEEN_CALLS = 0.03


class Job:
    """A job has one kernel compiled or loaded. Any number of threads may ask, and it runs once."""

    running: ClassVar[set["Job"]] = set()
    are_barred: ClassVar[bool] = False
    """Whether the process is ending with the compiler locked, so that no job could finish."""

    def __init__(
        self,
        function: Callable[..., Any],
        samples: tuple[Any, ...],
        work: Callable[[tuple[Any, ...]], None],
    ) -> None:
        self.function = function
        self.samples = samples
        self._work = work
        self._error: Exception | None = None
        self._unclaimed = _thread.allocate_lock()
        self._is_done = False
        self._done = _thread.allocate_lock()
        self._done.acquire()

    def run(self) -> None:
        """Do the job on this thread, unless another has taken it."""
        if self._unclaimed.acquire(blocking=False):
            Job.running.add(self)
            try:
                self._work(self.samples)
            except Exception as error:
                self._error = error
            finally:
                Job.running.discard(self)
                self._is_done = True
                self._done.release()

    def finish(self) -> None:
        """Have the job done now, and wait for it."""
        try:
            _thread.start_new_thread(self.run, ())
        except RuntimeError:  # there are no threads here, or no more
            self.run()
        self.wait(lambda: None)

    def wait(self, meanwhile: Callable[[], None]) -> None:
        """Call `meanwhile` until the job is done, and then raise what the job raised."""
        while not self._is_done:
            if not self._done.acquire(timeout=_SECONDS_BETWEEN_CALLS):
                meanwhile()
        if self._error:
            raise self._error
