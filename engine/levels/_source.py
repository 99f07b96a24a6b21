"""From a path to text, however the file was saved."""

import codecs
import contextlib
import os
import re
import stat

from .._errors import FileError, InvalidType
from . import _limits as limits

FilePath = str | os.PathLike[str]

# UTF-32 comes first because its mark starts with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_DECLARED = re.compile(rb"""\s*<\?xml[^>]*?encoding\s*=\s*["']([\w-]+)""")
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def path_name(path: FilePath) -> str:
    """Return a path as a string, or raise if it is something else."""
    if not isinstance(path, str | os.PathLike):
        raise InvalidType(f"path must be a string or a Path, not {path!r}")
    return os.fsdecode(path)


def stem(path: str) -> str:
    """Return a file's name without its folder and its extension, as a title."""
    return printable(os.path.splitext(os.path.basename(path))[0])


def read_text(path: str, limit: int = limits.FILE_BYTES) -> str:
    """Return the file's text, with every line ending as a line feed."""
    return checked_text(path, _decode(path, read_bytes(path, limit)), limit)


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


def _decode(path: str, data: bytes) -> str:
    if encoding := _wide_encoding(data):
        try:
            return data.decode(encoding)
        except UnicodeError:
            raise FileError(path, f"this is neither 8-bit text nor {encoding.upper()}") from None
    data = data.removeprefix(codecs.BOM_UTF8)
    # UTF-8 goes before what XML declares, as editors convert a file and leave its declaration.
    declared = _DECLARED.match(data[:200])
    named = declared[1].decode().lower() if declared else ""
    trusted = named.startswith(("iso", "windows", "cp", "koi", "shift", "euc", "gb", "big5"))
    for encoding in ("utf-8", named if trusted and named != "iso-8859-1" else "cp1252"):
        with contextlib.suppress(UnicodeError, LookupError):
            return data.decode(encoding)
    return data.decode("latin-1")


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows in the zero half of each ASCII character.
    even, odd = data[0:400:2].count(0), data[1:400:2].count(0)
    if max(even, odd) * 4 > min(len(data), 400):
        return "utf-16-be" if even > odd else "utf-16-le"
    return None
