"""`from jostle import ...`."""

import ast
import inspect
import subprocess
import sys
from pathlib import Path

import pytest

import jostle


def test_every_name_comes_without_pygame_or_numba():
    code = "from jostle import *; import sys; "
    code += "print({'pygame', 'numba'} & {*sys.modules}, solve.__name__)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set() solve\n"


def test_type_checkers_see_the_same_names_from_the_same_places():
    tree = ast.parse(Path(jostle.__file__).read_text("utf-8"))
    seen = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.level:
            exec(
                f"from jostle.{node.module} import {', '.join(x.name for x in node.names)}",
                {},
                seen,
            )
    assert seen == {name: getattr(jostle, name) for name in jostle.__all__}
    assert not hasattr(jostle, "Wordl") and "World" in dir(jostle)


def test_play_takes_what_the_views_does():
    pytest.importorskip("pygame")
    from jostle.systems import view

    assert inspect.signature(jostle.play) == inspect.signature(view.play)
