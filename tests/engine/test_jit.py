import shutil

import numpy as np
import pytest

from jostle.engine import InvalidValue
from jostle.engine._kernels import jit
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


@pytest.mark.parametrize(
    "other",
    [(np.ones(2, np.int32), 1), (np.ones(4)[::2], 1), (np.ones((2, 1)), 1), (np.ones(2), 1.0)],
)
def test_the_tests_notice_a_kernel_that_is_given_other_types(other):
    @jit.entry
    def scaled(values, times):
        return values[0] * times

    assert scaled(np.ones(2), 3) == scaled(np.ones(5), np.int64(3)) == 3
    with pytest.raises(TypeError, match="scaled takes"):
        scaled(*other)


def test_bounds_checks_are_not_served_from_the_cache_of_unchecked_code(tmp_path, ask):
    (tmp_path / "kernels.py").write_text(
        "import numpy as np\nfrom jostle.engine._kernels.jit import entry\n"
        "read = entry(lambda values: values[2])\nask = lambda: read(np.arange(9)[:2])\n"
    )
    assert ask(NUMBA_BOUNDSCHECK="0") == "2\n"
    with pytest.raises(AssertionError, match="IndexError"):
        ask(NUMBA_BOUNDSCHECK="1")
