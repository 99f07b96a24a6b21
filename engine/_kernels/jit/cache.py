"""Keep compiled kernels on disk, one short-named file each, and never trust one unchecked.

numba's own cache loads machine code with no check, misses an edit to a helper in another file, and
makes paths too long for Windows.
"""

import contextlib
import glob
import hashlib
import os
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

_KERNELS = Path(__file__).parents[1]
_IS_FROZEN = getattr(sys, "frozen", False)
_DIGEST_SIZE = hashlib.sha256().digest_size


def has(function: Callable[..., Any]) -> bool:
    """Tell whether a kernel has any file, which may yet be for another processor or numba."""
    return any(glob.glob(f"{glob.escape(str(stem))}*.bin") for stem in _stems(function))


def fetch(function: Callable[..., Any], made_for: str) -> bytes | None:
    """Return what was stored for a kernel, if it is whole and `made_for` the same."""
    for path in _paths(function, made_for):
        with contextlib.suppress(OSError):
            content = path.read_bytes()
            digest, data = content[:_DIGEST_SIZE], content[_DIGEST_SIZE:]
            if digest == _digest(path, made_for, data):
                return data
    return None


def keep(function: Callable[..., Any], made_for: str, data: bytes) -> None:
    """Store a kernel in the first folder that takes it, in place of any file that is there."""
    for path in _paths(function, made_for):
        if _replace(path, _digest(path, made_for, data) + data):
            return


def _replace(path: Path, content: bytes) -> bool:
    # This is not `tempfile`, which on Windows can retry for ever in a folder that it cannot use.
    temporary = path.with_suffix(f".{os.urandom(4).hex()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        temporary.write_bytes(content)
        os.replace(temporary, path)
    except OSError:
        with contextlib.suppress(OSError):
            temporary.unlink()
        return False
    return True


def _digest(path: Path, made_for: str, data: bytes) -> bytes:
    return hashlib.sha256(f"{path.name} {made_for}".encode() + data).digest()


def _paths(function: Callable[..., Any], made_for: str) -> list[Path]:
    """Machines that share a folder each keep a file of their own."""
    ending = hashlib.sha256(made_for.encode()).hexdigest()[:8]
    return [Path(f"{stem}{ending}.bin") for stem in _stems(function)]


def _stems(function: Callable[..., Any]) -> list[Path]:
    """Return how a kernel's paths begin. Asking for an empty folder gives a cold start."""
    package = Path(function.__code__.co_filename).parent
    asked = os.environ.get("NUMBA_CACHE_DIR", "")
    identity = f"{function.__module__}.{function.__qualname__} {_setting(package)}"
    beside = None if _IS_FROZEN else package / "__pycache__"  # a frozen game's may not last
    others = [folder / _name(identity + asked) for folder in (beside, _users_folder()) if folder]
    return [Path(asked, _name(identity)), *others] if asked else others


def _name(identity: str) -> str:
    return f"jostle-{hashlib.sha256(os.fsencode(identity)).hexdigest()[:16]}-"


@cache
def _setting(package: Path) -> str:
    """Return what a package's compiled kernels depend on, as far as it shows without numba."""
    if _IS_FROZEN:
        status = os.stat(sys.executable)
        return f"{status.st_size} {status.st_mtime_ns}"
    sources = sorted({*package.rglob("*.py"), *_KERNELS.rglob("*.py")})
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
    # Environments that share a folder may have different versions of numba.
    return f"{digest} {sys.prefix} {sys.version} {os.environ.get('NUMBA_BOUNDSCHECK', '')}"


def _users_folder() -> Path:
    import platformdirs  # only here, since a small game never needs it

    return platformdirs.user_cache_path("jostle", appauthor=False)
