"""Results do not depend on whether kernels are compiled, or on when they change over."""

import pytest
from anywhere.results import results

PRINT = "from anywhere.results import results; print(*results(), sep='\\n')"
NO_COMPILER = "import sys; sys.modules.update(numba=None, llvmlite=None, zstandard=None)\n"
NO_THREADS = """
import _thread, threading
def refuse(*_):
    raise RuntimeError("can't start new thread")
_thread.start_new_thread = threading.Thread.start = refuse
"""
AT_RANDOM = """
import atexit, random
from jostle.engine._kernels.jit import entries
chance, answers = random.Random(5), []
def is_worth(entry, seconds, args):
    answers.append(chance.random() < 0.03)
    return answers[-1]
entries._Entry._is_worth = is_worth
atexit.register(lambda: print(answers.count(True) > 15, answers.count(False) > 300))
"""


@pytest.fixture(scope="module")
def expected():
    return "".join(f"{line}\n" for line in results())


def test_the_demos_need_no_compiler_and_no_thread(run_python, expected):
    assert run_python(NO_COMPILER + NO_THREADS + PRINT, JOSTLE_KERNELS="") == expected
    assert expected.count("'won'") >= 13 and expected.endswith("were read: []\n")


def test_each_kernel_may_change_over_at_any_call(run_python, expected):
    assert run_python(AT_RANDOM + PRINT, JOSTLE_KERNELS="") == expected + "True True\n"
