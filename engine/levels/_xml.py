"""A small XML tree that knows its lines and expands no entities."""

from dataclasses import dataclass, field
from xml.parsers import expat

from .._errors import FileError
from . import _limits as limits


@dataclass(slots=True)
class Element:
    """An element has its tag, its attributes, its line and what is inside it."""

    tag: str
    attributes: dict[str, str]
    line: int
    children: list["Element"] = field(default_factory=list)
    pieces: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        """The text that is directly inside it."""
        return "".join(self.pieces)

    def all(self, tag: str) -> list["Element"]:
        """Return the children with this tag."""
        return [child for child in self.children if child.tag == tag]

    def first(self, tag: str) -> "Element | None":
        """Return the first child with this tag, or None."""
        return next((child for child in self.children if child.tag == tag), None)


def parse_xml(path: str, text: str) -> Element:
    """Return the root element.

    A document type is allowed, but is never fetched and declares nothing.
    """
    body = text.lstrip()  # XML allows nothing before its declaration, but pasted files have blanks
    builder = _Builder(path, text.count("\n", 0, len(text) - len(body)))
    try:
        builder.parser.Parse(body, True)
    except expat.ExpatError as error:
        cause = f"invalid XML: {expat.ErrorString(error.code)}"
        raise FileError(path, cause, error.lineno + builder.skipped) from None
    return builder.open[0].children[0]


class _Builder:
    """The builder makes elements as expat reads them, and applies the limits."""

    def __init__(self, path: str, skipped: int) -> None:
        self.path = path
        self.skipped = skipped
        self.open = [Element("", {}, 0)]
        self.elements = limits.Budget(path, limits.ELEMENTS, "XML elements")
        self.parser = expat.ParserCreate("utf-8")
        self.parser.buffer_text = True
        self.parser.StartElementHandler = self.start
        self.parser.EndElementHandler = self.end
        self.parser.CharacterDataHandler = self.characters
        self.parser.EntityDeclHandler = self.refuse
        self.parser.AttlistDeclHandler = self.refuse  # defaults multiply as entities do

    @property
    def line(self) -> int:
        return self.parser.CurrentLineNumber + self.skipped

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        parent = self.open[-1]
        if len(self.open) > limits.NESTING:
            raise FileError(self.path, f"nesting is over the limit of {limits.NESTING}", self.line)
        if tag == "tile" and parent.tag in ("data", "chunk"):
            # Tiled's oldest encoding has an element for each cell: keep it as the CSV it equals.
            parent.pieces.append(attributes.get("gid", "0") + ",")
            self.open.append(parent)
            return
        self.elements.spend(1, self.line)
        element = Element(tag, attributes, self.line)
        parent.children.append(element)
        self.open.append(element)

    def end(self, tag: str) -> None:
        self.open.pop()

    def characters(self, text: str) -> None:
        element = self.open[-1]
        if element.tag in ("L", "property", "item") or not text.isspace():
            element.pieces.append(text)

    def refuse(self, *declaration: object) -> None:
        raise FileError(self.path, "XML entity and attribute declarations are refused", self.line)
