"""The shape of the source, as docs/architecture.md draws it."""

import ast
import graphlib
import importlib.util
import tomllib
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parent.parent
LAYERS = ["components", "engine", "systems", "demos"]
ENGINE_LAYERS = [
    {"_kernels", "_errors", "_arrays", "_threads"},
    {"_storage"},
    {"_entities"},
    {"_space"},
    {"_tick"},
    {"_state"},
    {"_world"},
    {"_files"},
    {"_system", "_history", "_fixed_step", "levels"}
    | {"geometry", "paths", "replays", "saves", "sight", "spatial"},
    {"_seams", "__init__"},
]
SOURCES = [path.relative_to(ROOT) for layer in LAYERS for path in (ROOT / layer).rglob("*.py")]
TREES = {path: ast.parse((ROOT / path).read_text("utf-8")) for path in SOURCES}


def imports():
    """(file, module, names, whether relative) for every import in the source."""
    for path in SOURCES:
        package = ".".join(["jostle", *path.parent.parts])
        for node in ast.walk(TREES[path]):
            if isinstance(node, ast.Import):
                yield from ((path, alias.name, [], False) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                module = importlib.util.resolve_name(
                    "." * node.level + (node.module or ""), package
                )
                names = [alias.name for alias in node.names]
                packages = [f"jostle.{name}" for name in names if name in LAYERS]
                for full in (module == "jostle" and packages) or [module]:
                    yield path, full, names, node.level > 0


IMPORTS = list(imports())
OURS = [found for found in IMPORTS if found[1].startswith("jostle")]


def test_imports_are_relative_and_run_one_way():
    assert len(OURS) > 100
    for path, module, _, relative in OURS:
        assert relative, (path, module)
        if module == "jostle":  # the front door lies between the systems and the demos
            assert path.parts[0] == "demos", path
            continue
        assert LAYERS.index(module.split(".")[1]) <= LAYERS.index(path.parts[0]), (path, module)


def module_of(path):
    return ".".join(["jostle", *path.with_suffix("").parts]).removesuffix(".__init__")


def our_imports():
    """(file, module) for each import of ours, those for type checkers included."""
    modules = set(map(module_of, SOURCES))
    for path, module, names, _ in OURS:
        for name in names:
            yield path, f"{module}.{name}" if f"{module}.{name}" in modules else module


def test_the_engines_modules_import_only_from_their_own_layer_or_earlier_ones():
    def layer(module):
        place = [*module.split("."), "__init__"][2]
        (found,) = [number for number, names in enumerate(ENGINE_LAYERS) if place in names]
        return found

    for path, module in our_imports():
        if path.parts[0] == "engine" and module.startswith("jostle.engine"):
            assert layer(module) <= layer(module_of(path)), (path, module)
    assert len(list((ROOT / "engine").glob("_[!_]*.py"))) <= 8


def test_no_imports_run_in_a_circle():
    sorter = graphlib.TopologicalSorter()
    for path, module in our_imports():
        sorter.add(module_of(path), module)
    assert "jostle.engine._world" in sorter.static_order()  # a circle raises


def test_systems_reach_the_engines_private_names_through_its_seams():
    for path, module in our_imports():
        if path.parts[0] == "systems" and module.startswith("jostle.engine") and "._" in module:
            assert module.split(".")[2] in ("_seams", "_kernels"), (path, module)


def test_modules_keep_out_of_each_others_private_attributes():
    """Only esper's and numba's are reached for, in three modules. `os._exit` is public."""
    reaches = []
    for path, tree in TREES.items():
        own, used = {"_replace", "_make", "_fields", "_exit"}, []
        for node in ast.walk(tree):
            if isinstance(node, ast.Attribute):
                on_self = ast.unparse(node.value) in ("self", "cls")
                own.add(node.attr) if on_self else used.append(node.attr)
            elif isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Name):
                own.add(node.target.id)
            elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith("attr"):
                used += [arg.value for arg in node.args[1:2] if isinstance(arg, ast.Constant)]
        reaches += [path for name in used if name[0] == "_" != name[1] and name not in own]
    assert {path.name for path in reaches} == {"context.py", "compiler.py", "linking.py"}
    assert len(reaches) <= 20


def test_a_name_in_the_kernels_has_one_meaning():
    def names(tree):
        for node in tree.body:
            if isinstance(node, ast.Assign):
                yield from (n.id for t in node.targets for n in ast.walk(t) if hasattr(n, "id"))
            elif isinstance(node, ast.ClassDef | ast.FunctionDef):
                yield node.name

    defined = [(name, path) for path, tree in TREES.items() for name in names(tree)]
    defined = [
        (name, path) for name, path in defined if name[0] != "_" and "demos" not in path.parts
    ]
    counts = Counter(name for name, _ in defined)
    twice = {name for name, path in defined if "_kernels" in path.parts and counts[name] > 1}
    assert twice == {"MAX_CELL", "Point"}  # the components have the same, and kernels cannot import


def test_demos_use_only_public_names():
    for path, module, names, _ in OURS:
        if path.parts[0] == "demos" and not module.startswith("jostle.demos"):
            assert "._" not in module, (path, module)
            assert not [name for name in names if name.startswith("_")], (path, names)


def test_only_the_view_the_editor_and_a_hud_import_pygame():
    users = {path.parts[:2] for path, module, *_ in IMPORTS if module.split(".")[0] == "pygame"}
    assert users == {("systems", "view"), ("demos", "editor"), ("demos", "dungeon.py")}


def test_kernels_import_only_what_their_cache_is_keyed_on():
    for path, module, *_ in OURS:
        assert "_kernels" not in path.parts or "._kernels" in module, (path, module)


def test_every_package_is_installed():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]
    folders = {".".join(["jostle", *path.parent.parts]) for path in SOURCES}
    assert set(listed["packages"]) == {"jostle", *folders}
