"""Write a game's moves as an animated GIF, through Pillow."""

import io
import os
import zlib
from collections.abc import Iterable, Iterator
from typing import Any

import pygame

from ....components import Direction
from ....engine import FileError, InvalidType, Report, World
from .._play import hud
from .._play.screen import Screen
from .._rules.errors import PillowMissing
from .._rules.game import Game, ticks_of_turn
from .stills import checked_size, still_of

_FRAME, _FIRST_FRAME, _LAST_FRAME = 40, 700, 1800  # milliseconds
_FRAMES_A_TICK = 4
_MOST_FRAMES = 800  # Pillow holds them all, so a longer game is sped up
_SAMPLES = 8  # frames from which the palette is chosen


def save_gif(
    game: Game,
    path: str | os.PathLike[str],
    actions: Iterable[Direction | str | None],
    *,
    size: tuple[int, int] = (720, 480),
) -> None:
    """Write a GIF of a game from its start, with a turn for each action, as `Game.turn` takes them.

    It needs the extra `jostle[gif]`, and no display.
    """
    if not isinstance(game, Game):
        raise InvalidType(f"save_gif takes a Game first, not {game!r}")
    try:
        from PIL import Image
    except ImportError as error:
        raise PillowMissing("a GIF needs Pillow: install the extra jostle[gif]") from error
    size = checked_size(size)
    packed = _film(game, actions, size)

    def frame(data: bytes) -> Any:
        return Image.frombytes("RGB", size, zlib.decompress(data))

    samples = [*packed[:: len(packed) // _SAMPLES + 1], packed[-1]]
    strip = Image.frombytes(
        "RGB", (size[0], size[1] * len(samples)), b"".join(map(zlib.decompress, samples))
    )
    palette = strip.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=1)
    first, *rest = (frame(x).quantize(palette=palette, dither=Image.Dither.NONE) for x in packed)
    durations = [_FIRST_FRAME, *[_FRAME] * (len(rest) - 1), _LAST_FRAME]
    first.save(
        made := io.BytesIO(), "GIF", save_all=True, append_images=rest, duration=durations, loop=0
    )
    try:
        with open(path, "wb") as file:
            file.write(made.getbuffer())
    except OSError as error:
        raise FileError(path, f"cannot write the GIF: {error.strerror or error}") from error


def _film(
    game: Game, actions: Iterable[Direction | str | None], size: tuple[int, int]
) -> list[bytes]:
    """Return the frames, compressed. The first and the last are at rest."""
    screen = Screen(game, game.start())
    screen.frame_level((size[0], size[1] + hud.BOTTOM))

    def shot(alpha: float) -> bytes:
        return zlib.compress(pygame.image.tobytes(still_of(screen, size, alpha), "RGB"), 1)

    frames, stride, count = [shot(1)], 1, 0
    each_tick = min(max(round(1000 / _FRAME / game.rate), 1), 25) if game.rate else _FRAMES_A_TICK
    for _ in _ticks(game, screen.world, actions):
        for part in range(1, each_tick + 1):
            count += 1
            if count % stride == 0:
                screen.seconds += _FRAME / 1000
                frames.append(shot(part / each_tick))
            if len(frames) > _MOST_FRAMES:
                frames, stride = frames[::2], 2 * stride
    return [*frames, shot(1)]


def _ticks(game: Game, world: World, actions: Iterable[Direction | str | None]) -> Iterator[Report]:
    for action in actions:
        if game.settles and not game.rate:
            yield from (
                report for report in ticks_of_turn(game, world, action) if not _is_idle(report)
            )
        else:
            yield game.turn(world, action)


def _is_idle(report: Report) -> bool:
    return not (len(report.move_arrays().entities) or report.placed)
