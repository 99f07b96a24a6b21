import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ.setdefault("SDL_VIDEODRIVER", "dummy")
os.environ.setdefault("SDL_AUDIODRIVER", "dummy")
os.environ.setdefault("JOSTLE_KERNELS", "compiled")
os.environ.setdefault("JOSTLE_CHECK_KERNELS", "1")  # other types would give garbage

# Every run tries the same examples, however slow the machine.
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

TESTS = Path(__file__).parent


@pytest.fixture
def public_data():
    """Other people's files, which are no part of the project."""
    folder = TESTS.parent.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public test data is not at ../shared/data")
    return folder


@pytest.fixture
def run_python(tmp_path):
    """Run code in a new interpreter with these environment variables, and return its output."""

    def run(code, **variables):
        env = {**os.environ, "PYTHONPATH": str(TESTS), **variables}
        command = [sys.executable, "-c", code]
        done = subprocess.run(command, env=env, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
