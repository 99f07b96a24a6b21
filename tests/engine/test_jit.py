import shutil

import pytest

from jostle.engine import InvalidValue
from jostle.systems import warm_up

KERNELS = """
from jostle.engine._kernels.jit import entry
from helper import answer

@entry
def ask():
    return answer()
"""
HELPER = "from jostle.engine._kernels.jit import kernel\n@kernel\ndef answer(): return {}\n"
ASK = "import kernels; print(kernels.ask())"


@pytest.fixture
def ask(tmp_path, run_python):
    (tmp_path / "kernels.py").write_text(KERNELS)
    (tmp_path / "helper.py").write_text(HELPER.format(1))
    return lambda **env: run_python(ASK, NUMBA_CACHE_DIR="", NUMBA_DISABLE_JIT="0", **env)


def test_the_cache_notices_an_edit_in_another_file_and_survives_damage(tmp_path, ask):
    assert ask() == "1\n"
    (tmp_path / "helper.py").write_text(HELPER.format(22))
    assert ask() == "22\n"
    indexes = list(tmp_path.rglob("*.nbi"))
    assert len(indexes) == 2
    for index in indexes:
        index.write_bytes(index.read_bytes()[:40])
    assert ask() == "22\n"


def test_kernels_compile_where_no_folder_can_be_written(tmp_path, ask):
    shutil.rmtree(tmp_path / "__pycache__", ignore_errors=True)
    (tmp_path / "__pycache__").touch()  # a file stops even root from making the folder
    nowhere = str(tmp_path / "__pycache__")
    assert ask(XDG_CACHE_HOME=nowhere, HOME=nowhere) == "1\n"
    assert not list(tmp_path.rglob("*.nbi"))


def test_warming_up_reaches_every_kernel(run_python):
    code = """
import sys
from jostle.engine._kernels import jit
from jostle.systems import warm_up
reached, prepare = set(), jit._prepare
jit._prepare = lambda function, args: reached.add(function) or prepare(function, args)
warm_up()
modules = [module for name, module in sys.modules.items() if "._kernels." in name]
values = [value for module in modules for value in vars(module).values()]
entries = {v.__wrapped__ for v in values if getattr(v, "__code__", None) is jit.entry(len).__code__}
print(len(entries) > 30, sorted(function.__name__ for function in entries - reached))
"""
    assert run_python(code, NUMBA_DISABLE_JIT="1", JOSTLE_CHECK_KERNELS="") == "True []\n"


def test_an_unknown_feature_is_refused():
    with pytest.raises(InvalidValue, match="'lasers'"):
        warm_up(features=["lasers"])
