"""Read types from the source text, and spell them as a user would.

The text is the same under every Python, numpy and pygame, which the repr of an annotation is not.
"""

import ast
import copy
import importlib
import importlib.util
import inspect
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

SHORT_NAMES = {
    "Cell": "a cell `(x, y)`",
    "Point": "a point or a vector `(x, y)`, in cells unless the entry says pixels",
    "Box": "a rectangle `(left, top, right, bottom)`, in cells",
    "Color": 'a name from the palette, `"#rrggbb"` or `(r, g, b)`',
    "Viewpoint": "an entity, a point, or a `Position` for the centre of its cell",
}
"""The private aliases that say more than their definitions do. All others are written out."""

TYPE_VARIABLES = {"A": "T", "L_co": "T", "_Class": "type[T]", "_Kind": "T"}

Function = ast.FunctionDef | ast.AsyncFunctionDef


class Source(NamedTuple):
    """A source is a piece of syntax, with the module in which its names are looked up."""

    node: Any
    module: str


class Attribute(NamedTuple):
    """An attribute has its annotation, if the source tells it, and the string that follows it."""

    annotation: Source | None
    doc: str


@cache
def _statements(module: str) -> list[ast.stmt]:
    """Return a module's statements, with those under `if TYPE_CHECKING`."""
    body = ast.parse(inspect.getsource(importlib.import_module(module))).body
    guarded = [inner for node in body if isinstance(node, ast.If) for inner in node.body]
    return [*body, *guarded]


def lookup(module: str, name: str) -> Source | None:
    """Follow imports to a name's class, function or assigned value. Outside Jostle, give None."""
    if not module.startswith("jostle."):
        return None
    for node in _statements(module):
        match node:
            case ast.ClassDef() | ast.FunctionDef() | ast.AsyncFunctionDef() if node.name == name:
                return Source(node, module)
            case ast.Assign(targets=[ast.Name(id=target)]) if target == name:
                return Source(node.value, module)
            case ast.ImportFrom():
                for alias in node.names:
                    if (alias.asname or alias.name) == name:
                        return lookup(_imported_module(node, module), alias.name)
    return None


def _imported_module(node: ast.ImportFrom, importer: str) -> str:
    relative = "." * node.level + (node.module or "")
    return importlib.util.resolve_name(relative, importlib.import_module(importer).__package__)


def definition(value: Any) -> Source:
    """Return the definition of a class or a function."""
    return lookup(value.__module__, value.__name__)


def method(kind: type, name: str) -> Source | None:
    """Return the definition of a class's own method, or of a property's getter."""
    tree, module = definition(kind)
    found = [node for node in tree.body if isinstance(node, Function) and node.name == name]
    # The last overload is the general one, and says more than the implementation does.
    overloads = [node for node in found if "overload" in map(ast.unparse, node.decorator_list)]
    return Source(overloads[-1] if overloads else found[0], module) if found else None


def returned(function: Source) -> Source | None:
    """Return the annotation of what a function gives."""
    return function.node.returns and Source(function.node.returns, function.module)


def arguments(function: Source) -> dict[str, Source]:
    """Return the annotations of a function's arguments, by name."""
    found = [node for node in ast.walk(function.node.args) if isinstance(node, ast.arg)]
    return {node.arg: Source(node.annotation, function.module) for node in found if node.annotation}


def constructor_arguments(kind: type) -> dict[str, Source | None]:
    """Return the annotations in `__init__` or, where that is generated, those of the fields."""
    if init := method(kind, "__init__"):
        return arguments(init)
    return {name: attribute.annotation for name, attribute in attributes(kind).items()}


def attributes(kind: type) -> dict[str, Attribute]:
    """Return the attributes that are set in the class's body or in `__init__`."""
    body, init = definition(kind), method(kind, "__init__")
    found: dict[str, Attribute] = {}
    for block in filter(None, (body, init)):
        for node, following in pairwise([*block.node.body, None]):
            for name in _assigned_names(node, block is body):
                earlier = found.get(name, Attribute(None, ""))
                annotation = earlier.annotation or _assigned_type(node, block)
                found[name] = Attribute(annotation, _string(following) or earlier.doc)
    return found


def _assigned_names(node: ast.stmt, is_in_class_body: bool) -> Iterator[str]:
    for target in getattr(node, "targets", [getattr(node, "target", None)]):
        match target:
            case ast.Attribute(value=ast.Name(id="self")):
                yield target.attr
            case ast.Name() if is_in_class_body:
                yield target.id


def _string(node: ast.stmt | None) -> str:
    match node:
        case ast.Expr(value=ast.Constant(value=str(text))):
            return inspect.cleandoc(text)
    return ""


def _assigned_type(node: ast.stmt, block: Source) -> Source | None:
    if isinstance(node, ast.AnnAssign):
        return Source(node.annotation, block.module)
    # In a class's body, a plain assignment is a member of an enum.
    is_in_init = isinstance(block.node, Function) and isinstance(node, ast.Assign)
    return _evident_type(node.value, block) if is_in_init else None


def _evident_type(value: ast.expr, init: Source) -> Source | None:
    """Return the type of an argument, a literal or a call, and make no guess at anything else."""
    match value:
        case ast.Name():
            return arguments(init).get(value.id)
        case ast.Constant(value=bool() | int() | float() | str()):
            return Source(ast.Name(type(value.value).__name__), init.module)
        case ast.BoolOp(op=ast.Or(), values=[ast.Name(), default]):
            return _evident_type(default, init)
        case ast.Call(func=ast.Name(id=name)) if called := lookup(init.module, name):
            if isinstance(called.node, ast.ClassDef):
                return Source(value.func, init.module)
            return returned(called) if isinstance(called.node, Function) else None
    return None


def bases(kind: Source, public: set[str]) -> Iterator[Source]:
    """Yield a class's bases, with the bases of each private one in its place."""
    for base in kind.node.bases:
        name = ast.unparse(base)
        if name not in public and (private := lookup(kind.module, name)):
            yield from bases(private, public)
        else:
            yield Source(base, kind.module)


class Speller(ast.NodeTransformer):
    """A speller writes out the aliases in an annotation, but for those that the page explains."""

    def __init__(self, module: str, explained: set[str]) -> None:
        self.module = module
        self.explained = explained

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        """Take the quotes off a forward reference."""
        return self.visit(_expression(node.value)) if isinstance(node.value, str) else node

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        """Drop `ClassVar`, and leave the strings of a `Literal` as strings."""
        outer = ast.unparse(node.value)
        if outer == "ClassVar":
            return self.visit(node.slice)
        return node if outer == "Literal" else self.generic_visit(node)

    def visit_Name(self, node: ast.Name) -> ast.expr:
        """Replace a type variable by `T`, and a private alias by its definition."""
        found = None if node.id in self.explained else lookup(self.module, node.id)
        if found is None or isinstance(found.node, ast.ClassDef):
            return node
        if isinstance(found.node, ast.Call):
            return _expression(TYPE_VARIABLES.get(node.id, node.id))
        # As one name, a union within a union gets no brackets.
        return ast.Name(spell(found, self.explained))


def _expression(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


def spell(annotation: Source, explained: set[str]) -> str:
    """Return an annotation as text, in which no alias remains but the `explained` ones."""
    speller = Speller(annotation.module, explained)
    return ast.unparse(speller.visit(copy.deepcopy(annotation.node)))
