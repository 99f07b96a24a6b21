import os

import pytest

os.environ["SDL_VIDEODRIVER"] = "dummy"


@pytest.fixture
def pygame():
    module = pytest.importorskip("pygame")
    module.display.init()
    module.event.clear()
    yield module
    module.quit()


@pytest.fixture
def desk(pygame, tmp_path):
    from desk import Desk

    from jostle.systems.view import Loop

    return lambda games, **options: Desk(pygame, Loop(games, save_folder=tmp_path, **options))
