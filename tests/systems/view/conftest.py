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
