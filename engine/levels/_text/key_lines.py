"""The line of each key in a TOML text, which tomllib does not tell."""

import contextlib
import re
import tomllib
from collections import Counter
from collections.abc import Iterator

from ..._errors import FileError
from .. import _limits as limits

KeyPath = tuple[str | int, ...]

# A string that is never closed runs to the end, so that no text is scanned twice.
_TOKEN = re.compile(
    r'"""(?:[^"\\]++|\\.|"(?!""))*+"{0,5}'
    r"|'''(?:[^']++|'(?!''))*+'{0,5}"
    r'|"(?:[^"\\\n]++|\\.)*+"?'
    r"|'[^'\n]*+'?"
    r"|#[^\n]*+|[\w-]++|[\[\]{}=,\n]",
    re.DOTALL,
)


def key_lines(path: str, text: str) -> dict[KeyPath, int]:
    """Return where each table, key and inline table first appears. It bears invalid TOML.

    It also applies the limit on nesting, as tomllib takes quadratic time over a long dotted key.
    """
    scanner = _Scanner(path)
    for token in _tokens(path, text):
        scanner.take(token)
        scanner.line += token.count("\n")
    return scanner.lines


def _tokens(path: str, text: str) -> Iterator[str]:
    budget = limits.Budget(path, limits.ELEMENTS, "TOML keys and values")
    for match in _TOKEN.finditer(text):
        budget.spend(1)
        if not match[0].startswith("#"):
            yield match[0]


class _Scanner:
    """The scanner follows which key each token belongs to."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.line = 1
        self.lines: dict[KeyPath, int] = {}
        self.table: KeyPath = ()
        self.key: KeyPath = ()  # the key being read, or that of the value being read
        self.in_value = False
        self.header_brackets = 0
        self.open: list[tuple[str, KeyPath]] = []
        self.items: Counter[KeyPath] = Counter()

    def take(self, token: str) -> None:
        if token == "\n":
            if not self.open:
                self.key, self.in_value, self.header_brackets = self.table, False, 0
        elif token == "=":
            self.in_value = True
        elif self.in_value or token == "}":
            self.take_value(token)
        elif token == "[":
            self.key = ()
            self.header_brackets += 1
        elif token == "]":
            if self.header_brackets == 2:
                self.enter_item()
            self.table, self.header_brackets = self.key, 0
        else:
            if self.header_brackets and self.items[self.key]:  # as [[levels.lines]] is in a level
                self.enter(self.items[self.key] - 1)
            self.enter(_unquoted(token))

    def take_value(self, token: str) -> None:
        if token in ("[", "{"):
            if self.open and self.open[-1][0] == "[":
                self.enter_item()
            self.open.append((token, self.key))
            self.in_value = token == "["
        elif token in ("]", "}") and self.open:
            self.open.pop()
            self.in_value = True
        elif token == "," and self.open:
            bracket, self.key = self.open[-1]
            self.in_value = bracket == "["

    def enter_item(self) -> None:
        self.items[self.key] += 1
        self.enter(self.items[self.key] - 1)

    def enter(self, part: str | int) -> None:
        self.key += (part,)
        if len(self.key) > limits.NESTING:
            raise FileError(self.path, f"nesting is over the limit of {limits.NESTING}", self.line)
        self.lines.setdefault(self.key, self.line)


def _unquoted(token: str) -> str:
    if token.startswith('"') and "\\" in token:
        with contextlib.suppress(tomllib.TOMLDecodeError):
            return str(tomllib.loads(f"key = {token}")["key"])
    return token[1:-1] if token[0] in "\"'" else token
