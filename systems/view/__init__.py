"""Draw worlds with pygame, and play them in a window.

`Game` and `Camera` need no pygame, so a game's rules can be tested anywhere.
The other names import it when they are first used, and raise `PygameMissing` without it.
"""

import importlib
import os
from typing import TYPE_CHECKING, Any

from ._paint.camera import Camera
from ._rules.errors import NoDisplay, PygameMissing
from ._rules.game import Game, Outcome

if TYPE_CHECKING:
    from ._output.window import play, play_async, screenshot
    from ._paint.canvas import Canvas
    from ._play.loop import Loop
    from ._scene.view import View

__all__ = [
    "Camera",
    "Canvas",
    "Game",
    "Loop",
    "NoDisplay",
    "Outcome",
    "PygameMissing",
    "View",
    "play",
    "play_async",
    "screenshot",
]

_NEED_PYGAME = {
    "Canvas": "._paint.canvas",
    "Loop": "._play.loop",
    "View": "._scene.view",
    "play": "._output.window",
    "play_async": "._output.window",
    "screenshot": "._output.window",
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
