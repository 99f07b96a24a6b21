"""When kernels are compiled, and what becomes of a game when they cannot be."""

import os
import sys
import time

import numpy as np
import pytest

from jostle.engine import InvalidValue
from jostle.engine._kernels import jit
from jostle.systems import warm_up

KERNELS = """
from jostle.engine._kernels.jit import entry, sliced_entry
import numpy as np
from helper import answer

@entry
def answer_for(items):
    return answer()

def ask(seconds):
    return answer_for(np.zeros(int(seconds * 100_000), np.uint8))

@entry
def square(number):
    return number * number

@sliced_entry
def note_forms(out, start, stop):
    for i in range(start, stop):
        out[i] = len(out) << 63 == 0

def is_compiled():
    return square(2**32) == 0  # Python's own numbers have no limit
"""
HELPER = "from jostle.engine._kernels.jit import kernel\n@kernel\ndef answer(): return {}\n"
ASK = "import kernels; print(kernels.ask(0.0))"
COUNT_COMPILES = """
import numba.core.dispatcher as numba_dispatcher
compiles, compile = [], numba_dispatcher.Dispatcher.compile
numba_dispatcher.Dispatcher.compile = lambda *args: compiles.append(1) or compile(*args)
import kernels
print(kernels.ask(0.0), bool(compiles))
"""
AT_A_TERMINAL = """
import io, sys
class Terminal(io.StringIO):
    isatty = lambda self: True
sys.stderr = Terminal()
"""


@pytest.fixture
def ask(tmp_path, run_python):
    (tmp_path / "kernels.py").write_text(KERNELS)
    (tmp_path / "helper.py").write_text(HELPER.format(1))
    homes = dict.fromkeys(("XDG_CACHE_HOME", "HOME", "LOCALAPPDATA"), str(tmp_path / "home"))
    usual = {"NUMBA_CACHE_DIR": "", "NUMBA_DISABLE_JIT": "0", "JOSTLE_KERNELS": "compiled", **homes}
    return lambda code=ASK, **env: run_python(code, **usual | env)


def cached(folder):
    return sorted(folder.rglob("jostle-*.bin"))


def test_the_cache_is_used_and_notices_an_edit_in_another_file(tmp_path, ask):
    assert (ask(COUNT_COMPILES), ask(COUNT_COMPILES)) == ("1 True\n", "1 False\n")
    (tmp_path / "helper.py").write_text(HELPER.format(22))
    assert ask() == "22\n"


DAMAGE = {
    "cut": lambda data: data[: len(data) // 2],
    "empty": lambda data: b"",
    "zeros": lambda data: data[:600] + bytes(600) + data[1200:],
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_file_in_the_cache_is_replaced(tmp_path, ask, damage):
    ask()
    (file,) = cached(tmp_path)
    file.write_bytes(DAMAGE[damage](file.read_bytes()))
    assert (ask(COUNT_COMPILES), ask(COUNT_COMPILES)) == ("1 True\n", "1 False\n")


def test_a_failed_write_tries_the_next_folder_and_the_last_may_fail_too(tmp_path, ask):
    (tmp_path / "__pycache__").touch()  # a file stops even root from making the folder
    (tmp_path / "home").touch()
    assert (ask(), cached(tmp_path)) == ("1\n", [])
    (tmp_path / "home").unlink()
    assert (ask(), len(cached(tmp_path / "home"))) == ("1\n", 1)
    assert ask(COUNT_COMPILES) == "1 False\n"


def test_paths_in_the_cache_fit_windows_under_the_stores_python(tmp_path, ask):
    ask()
    (file,) = cached(tmp_path)
    site_packages, temporary_suffix = 138, 8
    deepest = len(f"/jostle/systems/_kernels/__pycache__/{file.name}")
    assert site_packages + deepest + temporary_suffix < 260


def test_bounds_checks_are_not_served_from_the_cache_of_unchecked_code(tmp_path, ask):
    (tmp_path / "kernels.py").write_text(
        "import numpy as np\nfrom jostle.engine._kernels.jit import entry\n"
        "read = entry(lambda values: values[2])\nask = lambda _: read(np.arange(9)[:2])\n"
    )
    assert ask(NUMBA_BOUNDSCHECK="0") == "2\n"
    with pytest.raises(AssertionError, match="IndexError"):
        ask(NUMBA_BOUNDSCHECK="1")


@pytest.mark.parametrize(("mode", "compiled"), [("compiled", True), ("plain", False), ("", False)])
def test_either_mode_can_be_demanded_and_light_work_needs_no_numba(ask, mode, compiled):
    code = "import kernels, sys; print(kernels.is_compiled(), 'numba' in sys.modules)"
    assert ask(code, JOSTLE_KERNELS=mode) == f"{compiled} {compiled}\n"


def test_an_unknown_mode_is_refused(ask):
    with pytest.raises(AssertionError, match="must be auto, compiled or plain, not 'fast'"):
        ask(JOSTLE_KERNELS="fast")


def test_heavy_work_is_compiled_by_itself_and_says_so_once(ask):
    code = "import kernels; print(kernels.ask(60.0), kernels.is_compiled(), sys.stderr.getvalue())"
    said = "jostle: compiling kernels for this much work; later runs need not\n"
    assert ask(AT_A_TERMINAL + code, JOSTLE_KERNELS="") == f"1 True {said}\n"
    assert ask(AT_A_TERMINAL + code, JOSTLE_KERNELS="") == "1 True \n"


def test_many_light_calls_add_up_to_heavy_work(ask):
    code = """
from jostle.engine._kernels.jit import entries
import itertools, kernels
entries.perf_counter = itertools.count(entries.perf_counter(), 0.01).__next__
print(10 < next(calls for calls in range(10_000) if kernels.is_compiled()))
"""
    assert ask(code, JOSTLE_KERNELS="") == "True\n"


def test_a_call_that_proved_slow_is_waited_for_beside_a_window(ask):
    code = """
from jostle.engine._kernels.jit import entries
run_plain = entries.run_plain
entries.run_plain = lambda *args: time.sleep(0.3) or run_plain(*args)
kernels.square(2)
with compiling_beside(lambda: waits.append(1)):
    print(kernels.is_compiled(), bool(waits))
"""
    assert ask(BESIDE + code, JOSTLE_KERNELS="") == "True True\n"


@pytest.mark.skipif(os.cpu_count() < 2, reason="one core gets no second process")
def test_a_rehearsal_has_a_second_process_only_while_there_is_much_to_compile(ask):
    code = """
from jostle.engine._kernels.jit import compile_for
compile_for(lambda: (kernels.ask(0.0), kernels.square(2)))
print(kernels.is_compiled(), [helper.poll() is not None for helper in helpers])
"""
    assert ask(BESIDE + code, JOSTLE_KERNELS="") == "True [True]\n"
    assert ask(BESIDE + code, JOSTLE_KERNELS="") == "True []\n"


def test_a_batch_that_proves_slow_changes_over_half_way(ask):
    code = """
from jostle.engine._kernels.jit import entries
import itertools, kernels, numpy as np
calls, began, run_plain = [], entries.perf_counter(), entries.run_plain
entries.run_plain = lambda *args: calls.append(1) or run_plain(*args)
entries.perf_counter = lambda: began + len(calls)  # each slice takes a second
kernels.note_forms(out := np.full(1000, -1), 0, 1000)
print([int(form) for form, _ in itertools.groupby(out)])
"""
    assert ask(code, JOSTLE_KERNELS="") == "[0, 1]\n"


@pytest.mark.parametrize("is_compiling", [False, True])
def test_a_games_exit_handler_can_still_call_kernels(ask, is_compiling):
    code = f"""
import atexit, faulthandler, kernels
from jostle.engine._kernels.jit.jobs import Job
faulthandler.dump_traceback_later(100, exit=True)
atexit.register(lambda: print(kernels.is_compiled()))
kernels.ask(0.0)
Job.running.update([None] * {is_compiling})
"""
    assert ask(code) == f"{not is_compiling}\n"


def test_a_numba_without_the_internals_that_we_use_is_warned_of_once(ask):
    code = """
import warnings, kernels, numba.core.compiler
from jostle.systems import can_compile, warm_up
del numba.core.compiler.CompileResult
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    warm_up(features="geometry")
    print(kernels.ask(60.0), kernels.is_compiled(), can_compile(), *(w.message for w in caught))
"""
    shown = ask(code, JOSTLE_KERNELS="")
    assert shown.startswith("1 False False Jostle runs uncompiled, since numba failed: ImportError")
    assert shown.count("runs uncompiled") == 1


def test_without_numba_heavy_work_runs_and_nothing_warns(ask):
    code = """
import sys, warnings
sys.modules["numba"] = sys.modules["llvmlite"] = sys.modules["zstandard"] = None
warnings.simplefilter("error")
import kernels
from jostle.systems import can_compile, warm_up
warm_up()
print(kernels.ask(60.0), kernels.is_compiled(), can_compile())
"""
    assert ask(code, JOSTLE_KERNELS="") == "1 False False\n"


BESIDE = """
import subprocess, time, kernels
from jostle.engine._kernels.jit import compiling_beside
helpers, waits, start = [], [], subprocess.Popen
subprocess.Popen = lambda *args, **named: helpers.append(start(*args, **named)) or helpers[-1]
def until(condition):
    for calls in range(6000):
        if condition():
            return calls
        time.sleep(0.01)
"""


def test_beside_a_window_kernels_run_plain_until_another_process_has_compiled_them(ask):
    code = """
with compiling_beside(lambda: waits.append(1)):
    print(until(kernels.is_compiled) > 0, waits)
    print(kernels.ask(60.0), bool(waits))
print([helper.poll() is not None for helper in helpers])
"""
    assert ask(BESIDE + code, JOSTLE_KERNELS="") == "True []\n1 True\n[True]\n"


OWN_COMPILES = """
import numba.core.dispatcher as numba_dispatcher
compiles, compile = [], numba_dispatcher.Dispatcher.compile
numba_dispatcher.Dispatcher.compile = lambda *args: compiles.append(1) or compile(*args)
"""
ELSEWHERE = {
    "another processor": "import os; os.environ['NUMBA_CPU_NAME'] = 'generic'",
    "another numba": "import numba; numba.__version__ = '0.1'",
}


@pytest.mark.parametrize("other", ELSEWHERE)
def test_a_file_that_was_made_elsewhere_is_left_alone_and_not_waited_for(tmp_path, ask, other):
    ask(f"{ELSEWHERE[other]}\n{ASK}")
    medium_work = "import kernels; print(kernels.ask(1.0), compiles)"
    assert ask(OWN_COMPILES + medium_work, JOSTLE_KERNELS="") == "1 []\n"
    in_a_window = (
        "with compiling_beside(int):\n    print(kernels.ask(60.0), compiles, len(helpers))"
    )
    assert ask(OWN_COMPILES + BESIDE + in_a_window, JOSTLE_KERNELS="") == "1 [] 1\n"
    assert len(cached(tmp_path)) == 2


def test_the_second_process_loads_its_libraries_before_it_reads(ask):
    code = """
import os, sys, types
from jostle.engine._kernels.jit import beside
def read(*_):
    print("numba.np.arraymath" in sys.modules, flush=True)  # which imports SciPy's libraries
    raise EOFError
sys.stdin = types.SimpleNamespace(buffer=types.SimpleNamespace(read=read, readline=read))
beside.serve()
"""
    assert ask(code) == "True\n"


def test_closing_the_window_ends_the_compiling(tmp_path, ask):
    code = """
with compiling_beside(print):
    kernels.is_compiled()
    until(lambda: helpers)
print([helper.poll() is not None for helper in helpers], kernels.is_compiled())
"""
    assert (ask(BESIDE + code, JOSTLE_KERNELS=""), cached(tmp_path)) == ("[True] False\n", [])


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_a_game_that_is_killed_leaves_no_process(ask):
    code = """
import os
with compiling_beside(print):
    kernels.is_compiled()
    until(lambda: helpers)
    print(helpers[0].pid, flush=True)
    os._exit(0)
"""
    program = f"/proc/{int(ask(BESIDE + code, JOSTLE_KERNELS=''))}/exe"  # a dead process has none
    assert any(not os.path.exists(program) or time.sleep(0.05) for _ in range(600))


def test_warming_up_reaches_every_kernel(run_python):
    code = """
import sys
from jostle.engine._kernels.jit import entries, entry
from jostle.systems import warm_up
reached = set()
entries._Entry._change_over = lambda self, samples: reached.add(self._function)
warm_up()
modules = [module for name, module in sys.modules.items() if "._kernels." in name]
values = [value for module in modules for value in vars(module).values()]
ours = {v.__wrapped__ for v in values if type(v) is type(entry(len))}
print(len(ours) > 30, sorted(function.__name__ for function in ours - reached))
"""
    assert run_python(code, JOSTLE_KERNELS="", JOSTLE_CHECK_KERNELS="") == "True []\n"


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
    with pytest.raises(TypeError, match=r"scaled takes|only contiguous"):
        scaled(*other)
