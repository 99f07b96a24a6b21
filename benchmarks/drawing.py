"""What a frame costs while a Tiled map scrolls."""

import base64
import tempfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from jostle.components import Position
from jostle.demos.base import LEVELS
from jostle.demos.sandbox import TiledSandbox
from jostle.engine.levels import read_tiled
from jostle.systems import view

from .measure import Row, Settings, against, require, side_by_side

_FRAMES = 60


def _layer(name: str, gids: np.ndarray) -> str:
    data = base64.b64encode(zlib.compress(gids.astype("<u4").tobytes())).decode()
    size = f'width="{len(gids)}" height="{len(gids)}"'
    data = f'<data encoding="base64" compression="zlib">{data}</data>'
    return f'<layer name="{name}" {size}>{data}</layer>'


def _scrolling(side: int, folder: str) -> Callable[[], None]:
    """Return a second of frames of the stock loop, in which the camera goes ten cells and back."""
    loop_type, rng = view.Loop, np.random.default_rng(11)
    import pygame  # after the view, which keeps it from greeting

    ground, chance = rng.integers(1, 6, (side, side)), rng.random((side, side))  # 5 is animated
    layers = (
        _layer("Ground", ground),
        _layer("Walls", 10 * (chance < 0.2)),
        _layer("Over", 12 * (chance > 0.9)),
    )
    size = f'width="{side}" height="{side}"'
    head = f'<map orientation="orthogonal" {size} tilewidth="16" tileheight="16">'
    tileset = f'<tileset firstgid="1" source="{LEVELS / "art-tiles.tsx"}"/>'
    (path := Path(folder, f"{side}.tmx")).write_text("".join([head, tileset, *layers, "</map>"]))
    loop, surface = loop_type(TiledSandbox(read_tiled(path))), pygame.Surface((1120, 760))
    loop.draw(surface)
    loop.view.camera.follow(loop.world.spawn(Position(side // 2, side // 2)), scale=32)
    loop.draw(surface)

    def second() -> None:
        for frame in range(_FRAMES):
            loop.view.camera.pan((10.7 if frame < _FRAMES / 2 else -10.7, 0))
            loop.update(1 / _FRAMES)
            loop.draw(surface)
        require(surface.get_at((560, 400)) != surface.get_at((0, 0)), "the map is drawn")

    return second


def scrolling_map(settings: Settings) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        jobs = _scrolling(120 if settings.tiny else 1000, folder), _scrolling(100, folder)
        large, small = (
            time / _FRAMES for time in side_by_side(*jobs, rounds=1 if settings.tiny else 5)
        )
    detail = against(large, small, "100 by 100")
    yield Row("a frame of a scrolling 1,000 by 1,000 map, time", large / small, detail, at_most=1.2)
    yield Row("the same, in frames a second", 1 / large, "at 1120 by 760", at_least=60, unit="/s")
