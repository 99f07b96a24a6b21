import os
from pathlib import Path
from typing import NamedTuple

import pytest

from jostle.demos.cli import main

os.environ["SDL_VIDEODRIVER"] = "dummy"


class Ran(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def jostle(capsys, monkeypatch, tmp_path):
    """Runs the command in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return lambda *words: Ran(main([str(word) for word in words]), *capsys.readouterr())


@pytest.fixture
def published():
    folder = Path(__file__).parents[3] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the published levels are not in ../shared/data")
    return folder
