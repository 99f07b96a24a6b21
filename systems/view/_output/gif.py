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
_TURN = 4 * _FRAME  # how long a tick is shown, in a game that has no rate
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
    packed, durations = map(list, zip(*_film(game, actions, size), strict=True))

    def frame(data: bytes) -> Any:
        return Image.frombytes("RGB", size, zlib.decompress(data))

    samples = [*packed[:: len(packed) // _SAMPLES + 1], packed[-1]]
    strip = Image.frombytes(
        "RGB", (size[0], size[1] * len(samples)), b"".join(map(zlib.decompress, samples))
    )
    palette = strip.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=1)
    first, *rest = (frame(x).quantize(palette=palette, dither=Image.Dither.NONE) for x in packed)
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
) -> list[tuple[bytes, int]]:
    """Return the frames, compressed, with their milliseconds. The first and last are at rest."""
    screen = Screen(game, game.start())
    screen.frame_level((size[0], size[1] + hud.BOTTOM))

    def shot(alpha: float) -> bytes:
        return zlib.compress(pygame.image.tobytes(still_of(screen, size, alpha), "RGB"), 1)

    first, frames = shot(1), list[bytes]()
    each_tick = 1000 / game.rate if game.rate else _TURN
    step, due = _FRAME, _FRAME  # in the game's own milliseconds
    for done, _ in enumerate(_ticks(game, screen.world, actions)):
        while (alpha := due / each_tick - done) <= 1 + 1e-9:
            screen.seconds += _FRAME / 1000
            frames.append(shot(min(max(alpha, 0), 1)))
            if len(frames) == _MOST_FRAMES:
                frames, step = frames[1::2], 2 * step
            due += step
    return [(first, _FIRST_FRAME), *((each, _FRAME) for each in frames), (shot(1), _LAST_FRAME)]


def _ticks(game: Game, world: World, actions: Iterable[Direction | str | None]) -> Iterator[Report]:
    for action in actions:
        if game.outcome(world):
            return
        if game.settles and not game.rate:
            yield from (each for each in ticks_of_turn(game, world, action) if not _is_idle(each))
        else:
            yield game.turn(world, action)


def _is_idle(report: Report) -> bool:
    return not (len(report.move_arrays().entities) or report.placed)
