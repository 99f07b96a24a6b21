"""Draw worlds with pygame, and play them in a window.

`Camera`, `Sound` and the names that come from `jostle.systems.game` need no pygame. The others
import it when they are first used, and raise `PygameMissing` without it.
"""

import importlib
import os
from typing import TYPE_CHECKING, Any

from ..game._art import Moment, Scenery, Sprite
from ..game._game import Game, Outcome
from ..game._grid_game import GridGame
from ._errors import NoDisplay, PillowMissing, PygameMissing
from ._output.sound import Sound
from ._paint.camera import Camera

if TYPE_CHECKING:
    from ._output.gif import save_gif
    from ._output.stills import screenshot
    from ._output.window import LikeALoop, play, play_async, run_in_a_window
    from ._paint.canvas import Canvas
    from ._play.loop import Loop
    from ._scene.view import View
    from ._tiles.whole_map import map_image

__all__ = [
    "Camera",
    "Canvas",
    "Game",
    "GridGame",
    "LikeALoop",
    "Loop",
    "Moment",
    "NoDisplay",
    "Outcome",
    "PillowMissing",
    "PygameMissing",
    "Scenery",
    "Sound",
    "Sprite",
    "View",
    "map_image",
    "play",
    "play_async",
    "run_in_a_window",
    "save_gif",
    "screenshot",
]

_NEED_PYGAME = {
    "Canvas": "._paint.canvas",
    "LikeALoop": "._output.window",
    "Loop": "._play.loop",
    "View": "._scene.view",
    "play": "._output.window",
    "play_async": "._output.window",
    "run_in_a_window": "._output.window",
    "screenshot": "._output.stills",
    "save_gif": "._output.gif",
    "map_image": "._tiles.whole_map",
}

if not TYPE_CHECKING:  # or a type checker would accept any misspelt name

    def __getattr__(name: str) -> Any:
        if name not in _NEED_PYGAME:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")  # it would spoil JSON output
        try:
            importlib.import_module("pygame")
        except ImportError as error:
            raise PygameMissing(
                "drawing needs pygame: install the extra jostle[pygame-ce] (pip install pygame-ce)"
            ) from error
        return getattr(importlib.import_module(_NEED_PYGAME[name], __name__), name)
