"""Imports run one way: demos, systems, engine, components."""

import ast
import importlib.util
import tomllib
from pathlib import Path

ROOT = Path(__file__).parent.parent
LAYERS = ["components", "engine", "systems", "demos"]
SOURCES = [path.relative_to(ROOT) for layer in LAYERS for path in (ROOT / layer).rglob("*.py")]


def imports():
    """(file, module, names, whether relative) for every import in the source."""
    for path in SOURCES:
        package = ".".join(["jostle", *path.parent.parts])
        for node in ast.walk(ast.parse((ROOT / path).read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((path, alias.name, [], False) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                module = importlib.util.resolve_name(
                    "." * node.level + (node.module or ""), package
                )
                names = [alias.name for alias in node.names]
                for full in [f"jostle.{n}" for n in names] if module == "jostle" else [module]:
                    yield path, full, names, node.level > 0


IMPORTS = list(imports())
OURS = [found for found in IMPORTS if found[1].startswith("jostle")]


def test_imports_are_relative_and_run_one_way():
    assert len(OURS) > 100
    for path, module, _, relative in OURS:
        assert relative, (path, module)
        assert LAYERS.index(module.split(".")[1]) <= LAYERS.index(path.parts[0]), (path, module)


def test_demos_use_only_public_names():
    for path, module, names, _ in OURS:
        if path.parts[0] == "demos" and not module.startswith("jostle.demos"):
            assert "._" not in module, (path, module)
            assert not [name for name in names if name.startswith("_")], (path, names)


def test_only_the_view_imports_pygame():
    users = {path.parts[:2] for path, module, *_ in IMPORTS if module.split(".")[0] == "pygame"}
    assert users == {("systems", "view")}


def test_kernels_import_only_what_their_cache_is_keyed_on():
    for path, module, *_ in OURS:
        assert "_kernels" not in path.parts or "._kernels" in module, (path, module)


def test_every_package_is_installed():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]
    assert set(listed["packages"]) == {".".join(["jostle", *p.parent.parts]) for p in SOURCES}
