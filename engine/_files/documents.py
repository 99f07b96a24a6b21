"""Checksummed JSON files, written whole or not at all."""

import contextlib
import hashlib
import json
import os
import secrets
import shutil
import stat
from collections.abc import Callable, Iterator
from typing import Any

from .._errors import FileError
from .nesting import json_depth

FilePath = str | os.PathLike[str]

MAX_BYTES = 256 << 20
_MAX_DEPTH = 1500  # more than Python's own limit on recursion lets a save reach


def write_document(
    path: FilePath,
    kind: str,
    version: int,
    body: dict[str, Any],
    rehearse: Callable[[dict[str, Any], int], object],
) -> None:
    """Write a body with its format, version and checksum, or raise `FileError`.

    First `rehearse` gets the body as it will be read, and the size in bytes. If it raises, nothing
    is written.
    """
    try:
        data = _serialised(kind, version, body)
        rehearse(parsed_json(data), len(data))
    except Exception as error:
        raise FileError(path, f"the {kind} would not load again: {str(error)[:500]}") from error
    try:
        _replace(os.path.realpath(path), data)
    except OSError as error:
        raise FileError(path, f"cannot write the {kind}: {error.strerror or error}") from error


def _serialised(kind: str, version: int, body: dict[str, Any]) -> bytes:
    """Each item of a list gets a line of its own, so that the file reads and diffs well."""
    document = {"format": f"jostle {kind}", "version": version, "checksum": _checksum(body), **body}
    fields = (
        f'"{key}": [\n' + ",\n".join(f"  {json.dumps(item)}" for item in value) + "\n]"
        if isinstance(value, list) and value
        else f'"{key}": {json.dumps(value)}'
        for key, value in document.items()
    )
    return ("{\n" + ",\n".join(fields) + "\n}\n").encode()


def _replace(target: str, data: bytes) -> None:
    if os.path.exists(target) and not os.path.isfile(target):
        raise OSError("it is not a regular file")
    temporary = os.path.join(os.path.dirname(target), f".jostle-{secrets.token_hex(8)}.tmp")
    try:
        with open(temporary, "xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        with contextlib.suppress(FileNotFoundError):
            shutil.copymode(target, temporary)
        os.replace(temporary, target)
    except BaseException:
        with contextlib.suppress(OSError):
            os.unlink(temporary)
        raise


@contextlib.contextmanager
def read_document(
    path: FilePath, kind: str, newest: int, max_bytes: int, verify: bool
) -> Iterator[dict[str, Any]]:
    """Give a file's body. Whatever goes wrong in making sense of it becomes a `FileError`."""
    body = _parsed(path, kind, max_bytes)
    if not isinstance(body, dict) or body.pop("format", None) != f"jostle {kind}":
        raise FileError(path, f"it is not a Jostle {kind}")
    version, checksum = body.pop("version", None), body.pop("checksum", None)
    if type(version) is not int or version < 1:
        raise FileError(path, f"its format version, {version!r}, is not valid")
    if version > newest:
        raise FileError(
            path, f"it has format version {version}, newer than {newest}: upgrade Jostle"
        )
    try:
        if verify and checksum != _checksum(body):
            raise ValueError("it has been altered or damaged: the checksum does not match")
        yield body
    except Exception as error:
        lacking = type(error) is KeyError
        raise FileError(path, f"it lacks {error}" if lacking else str(error)[:500]) from error


def _parsed(path: FilePath, kind: str, max_bytes: int) -> Any:
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise OSError("it is not a regular file")
        if status.st_size > max_bytes:
            raise OSError(f"it is too large: {status.st_size:,} bytes, over max_bytes={max_bytes}")
        with open(path, "rb") as file:
            data = file.read()
    except OSError as error:
        raise FileError(path, f"cannot read the {kind}: {error.strerror or error}") from error
    try:
        return parsed_json(data)
    except json.JSONDecodeError as error:
        cause = f"the {kind} is cut short or is not JSON: {error.msg}"
        raise FileError(path, cause, error.lineno) from error
    except (ValueError, RecursionError) as error:
        raise FileError(path, f"the {kind} is not readable JSON: {error}") from error


def parsed_json(data: bytes) -> Any:
    """Return the JSON value of some bytes, or raise `ValueError`."""
    text = data.decode(json.detect_encoding(data), "surrogatepass")
    if json_depth(text) > _MAX_DEPTH:
        raise ValueError(f"it nests more than {_MAX_DEPTH:,} deep")
    return json.loads(text)


def _checksum(body: dict[str, Any]) -> str:
    """Of the content, not the bytes: line endings and indentation may change."""
    return hashlib.sha256(json.dumps(body, sort_keys=True).encode()).hexdigest()
