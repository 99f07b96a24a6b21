"""How kernels are compiled and cached. With `NUMBA_DISABLE_JIT=1` they run as plain Python.

Kernels never allocate. That lets numba leave out reference counting, which otherwise costs more
than the work itself whenever a bundle of arrays is passed to a helper.
"""

import functools
import hashlib
import os
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.misc.appdirs import user_cache_dir

F = TypeVar("F", bound=Callable[..., Any])

COMPILED = not numba.config.DISABLE_JIT
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_configuring = threading.Lock()


def kernel(function: F) -> F:
    """A helper of other kernels, inlined where it is called."""
    return _helper(function, forceinline=True)


def outlined(function: F) -> F:
    """A helper too large, or too seldom reached, to be copied into each caller."""
    return _helper(function, forceinline=False)


def _helper(function: F, forceinline: bool) -> F:
    """Whole numbers come in wide, so that none overflows and numba compiles one copy."""
    if not COMPILED:
        return cast(
            F, lambda *args: function(*[int(a) if isinstance(a, np.integer) else a for a in args])
        )
    helper = numba.njit(function, no_cpython_wrapper=True, forceinline=forceinline, **_OPTIONS)
    resolve = helper.get_call_template
    helper.get_call_template = lambda args, named: resolve(tuple(map(_widened, args)), named)
    return cast(F, helper)


def _widened(kind: Any) -> Any:
    kind = numba.types.unliteral(kind)
    return numba.int64 if isinstance(kind, numba.types.Integer) else kind


def entry(function: F) -> F:
    """A kernel that Python calls, compiled on first use for the types of that call.

    Later calls skip numba's type dispatch, which would cost 1.5 µs each. So callers must always
    pass the same types, and arrays that are C-contiguous.
    """
    compiled: Callable[..., Any] | None = None

    @functools.wraps(function)
    def call(*args: Any) -> Any:
        nonlocal compiled
        if compiled is None:
            compiled = _compile(function, args)
        return compiled(*args)

    return cast(F, call)


def _compile(function: Callable[..., Any], args: tuple[Any, ...]) -> Any:
    if not COMPILED:
        quiet = np.errstate(over="ignore", under="ignore")(function)
        return lambda *args: _plain(quiet(*args))
    types = tuple(map(numba.typeof, args))
    if folder := _cache_folder(Path(function.__code__.co_filename).parent):
        try:
            return _cached_in(folder, function).compile(types)
        except Exception:  # a full disk or a damaged cache must not stop the game
            pass
    return numba.njit(function, **_OPTIONS).compile(types)


def _plain(result: Any) -> Any:
    """Python's own numbers, as a compiled kernel returns."""
    if isinstance(result, tuple):
        return tuple(map(_plain, result))
    return result.item() if isinstance(result, np.generic) else result


def _cached_in(folder: Path, function: Callable[..., Any]) -> Any:
    with _configuring:
        before, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            return numba.njit(function, cache=True, **_OPTIONS)
        finally:
            numba.config.CACHE_DIR = before


@functools.cache
def _cache_folder(package: Path) -> Path | None:
    """A writable folder named for every source that the package's kernels can call.

    numba looks only at a kernel's own file, and so would miss an edit to one of its helpers.
    """
    sources = sorted({*package.glob("*.py"), *Path(__file__).parent.glob("*.py")})
    if not sources:
        return None
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:16]
    roots = os.environ.get("NUMBA_CACHE_DIR"), package / "__pycache__", user_cache_dir("jostle")
    for folder in (Path(root, f"jostle-{digest}") for root in roots if root):
        try:
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        except OSError:
            continue
        return folder
    return None
