"""From a path to text, however the file was saved."""

import codecs
import os
import re
import stat

from .._errors import FileError, InvalidType, InvalidValue
from . import _limits as limits

FilePath = str | os.PathLike[str]

# Given more to choose from, chardet misreads Western titles.
_UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_WESTERN = ["cp1252", "latin-1"]
# chardet takes a file for binary if it has many of these, such as the padding of one from DOS.
_CONTROLS_AS_SPACES = bytes.maketrans(bytes(range(14, 32)), b" " * 18)
_DECLARED = re.compile(rb"""\A\s*<\?xml[^>]*?encoding\s*=\s*["']([\w-]+)""")
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def path_name(path: FilePath) -> str:
    """Return a path as a string, or raise if it is something else."""
    if not isinstance(path, str | os.PathLike):
        raise InvalidType(f"path must be a string or a Path, not {path!r}")
    return os.fsdecode(path)


def stem(path: str) -> str:
    """Return a file's name without its folder and its extension, as a title."""
    return printable(os.path.splitext(os.path.basename(path))[0])


def read_text(path: str, encoding: str | None = None, limit: int = limits.FILE_BYTES) -> str:
    """Return the file's text, with every line ending as a line feed."""
    # The mark is no part of the text, even where a later editor has added bytes that are not UTF-8.
    data = read_bytes(path, limit).removeprefix(codecs.BOM_UTF8)
    text = _detected(data) if encoding is None else _decoded(path, data, encoding)
    return checked_text(path, text, limit)


def checked_text(path: str, text: str, limit: int = limits.FILE_BYTES) -> str:
    """Return the text with every line ending as a line feed, or raise if no file could hold it."""
    if len(text) > limit:
        raise FileError(path, f"the text is over the limit of {limit >> 20} MiB")
    if "\0" in text:
        raise FileError(path, "this is not a text file")
    # Marks turn up inside files that were joined, and Ctrl-Z ends those from DOS.
    text = text.replace("\ufeff", "").rstrip("\x1a")
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def printable(text: str) -> str:
    """Return the text on one line, without anything that a terminal would obey."""
    return _CONTROLS.sub("", text.replace("\t", " ").replace("\n", " ")).strip()


def quoted(value: object) -> str:
    """Return a value from a file, short enough for a one-line message."""
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "a table"
    text = repr(value)
    return text if len(text) <= 40 else text[:37] + "..."


def read_bytes(path: str, limit: int = limits.FILE_BYTES) -> bytes:
    """Return the bytes of a regular file within the limit, or raise `FileError`."""
    try:
        # Asked before opening: a pipe would block there, and a device may never end.
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            what = "a folder" if stat.S_ISDIR(status.st_mode) else "a pipe or a device"
            raise OSError(f"this is {what}, not a regular file")
        if status.st_size > limit:
            raise OSError(f"the file is over the limit of {limit >> 20} MiB")
        with open(path, "rb") as file:
            return file.read(status.st_size)
    except OSError as error:
        raise FileError(path, error.strerror or str(error)) from None
    except ValueError:
        raise FileError(path, "this is not a possible file name") from None


def _detected(data: bytes) -> str:
    # It is imported late, so that a game without level files does not wait for it.
    import chardet
    from chardet.registry import lookup_encoding

    declared = filter(None, (lookup_encoding(x.decode()) for x in _DECLARED.findall(data[:200])))
    among = [*_UNICODE, *_WESTERN, *declared]
    sample = data.translate(_CONTROLS_AS_SPACES)
    found = chardet.detect(
        sample, include_encodings=among, prefer_superset=True, max_bytes=limits.FILE_BYTES
    )
    return data.decode(found["encoding"] or "cp1252", "replace")


def _decoded(path: str, data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding)
    except UnicodeError as error:
        raise FileError(path, f"this is not {encoding} text: {error}") from None
    except (LookupError, TypeError, ValueError):
        raise InvalidValue(f"unknown encoding {encoding!r}: name one such as 'cp1251'") from None
