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


@pytest.fixture
def play(pygame, tmp_path):
    from walking import Session

    return lambda games, **options: Session(pygame, games, save_folder=tmp_path, **options)


@pytest.fixture
def strip(pygame):
    def made(*colours, size=(4, 4)):
        surface = pygame.Surface((size[0] * len(colours), size[1]))
        for k, colour in enumerate(colours):
            surface.fill(colour, (k * size[0], 0, *size))
        return surface

    return made
