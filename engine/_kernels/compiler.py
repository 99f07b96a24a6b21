"""Compile kernels with numba, and keep the results in a cache on disk.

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
from types import FunctionType
from typing import Any, cast

import numba
from numba.misc.appdirs import user_cache_dir

from .intrinsics import INTRINSICS

_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_configuring = threading.RLock()
_scopes: dict[str, dict[str, Any]] = {}


def compile_entry(function: Callable[..., Any], args: tuple[Any, ...]) -> Callable[..., Any]:
    """Return the compiled form of a kernel, for arguments of these types."""
    types = tuple(map(numba.typeof, args))
    with _configuring:
        twin = _twin(function)
    if folder := _cache_folder(Path(function.__code__.co_filename).parent):
        try:
            return cast(Callable[..., Any], _cached_in(folder, twin).compile(types))
        except Exception:  # a full disk or a damaged cache must not stop the game
            pass
    return cast(Callable[..., Any], numba.njit(twin, **_OPTIONS).compile(types))


def _twin(function: Any) -> FunctionType:
    """Return the same code in a copy of its module, where the helpers are compiled ones."""
    scope = _scopes.get(function.__module__)
    if scope is None:
        scope = _scopes[function.__module__] = dict(function.__globals__)
        for name, value in scope.items():
            if isinstance(value, FunctionType):
                is_helper = hasattr(value, "inline")
                scope[name] = _compiled_helper(value) if is_helper else INTRINSICS.get(value)
    return FunctionType(function.__code__, scope)


@functools.cache
def _compiled_helper(helper: Any) -> Any:
    """Whole numbers come in as 64 bits, so that none overflows and numba compiles one copy."""
    twin = _twin(helper.__wrapped__)
    compiled = numba.njit(twin, no_cpython_wrapper=True, forceinline=helper.inline, **_OPTIONS)
    resolve = compiled.get_call_template
    compiled.get_call_template = lambda args, named: resolve(tuple(map(_widened, args)), named)
    return compiled


def _widened(kind: Any) -> Any:
    kind = numba.types.unliteral(kind)
    return numba.int64 if isinstance(kind, numba.types.Integer) else kind


def _cached_in(folder: Path, function: Callable[..., Any]) -> Any:
    with _configuring:
        before, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            return numba.njit(function, cache=True, **_OPTIONS)
        finally:
            numba.config.CACHE_DIR = before


@functools.cache
def _cache_folder(package: Path) -> Path | None:
    """Return a writable folder that is named for every source that the package's kernels can call.

    numba looks only at a kernel's own file, and so would miss an edit to one of its helpers.
    """
    sources = sorted({*package.rglob("*.py"), *Path(__file__).parent.rglob("*.py")})
    if not sources:
        return None
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:16]
    name = f"jostle-{digest}{'-checked' if numba.config.BOUNDSCHECK else ''}"
    roots = os.environ.get("NUMBA_CACHE_DIR"), package / "__pycache__", user_cache_dir("jostle")
    for folder in (Path(root, name) for root in roots if root):
        try:
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        except OSError:
            continue
        return folder
    return None
