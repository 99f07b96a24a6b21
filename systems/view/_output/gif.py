"""Write a game's moves as an animated GIF, through Pillow."""

import io
import os
import zlib
from collections.abc import Iterable, Iterator
from typing import Any

import pygame

from ....engine import FileError, InvalidType
from ...game._game import Game
from .._errors import PillowMissing
from .._play.film import Picture
from .._play.playthrough import Playthrough
from .._play.screen import Screen
from .stills import checked_size, picture_of

_FRAME, _FIRST_FRAME, _LAST_FRAME = 40, 700, 1800  # milliseconds
_TURN = 4 * _FRAME  # how long a tick is shown, in a game that has no rate
_MOST_FRAMES = 800  # Pillow holds them all, so a longer game is sped up
_SAMPLES = 8  # frames from which the palette is chosen


def save_gif(
    game: Game,
    path: str | os.PathLike[str],
    actions: Iterable[Any],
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


def _film(game: Game, actions: Iterable[Any], size: tuple[int, int]) -> list[tuple[bytes, int]]:
    """Return the frames, compressed, with their milliseconds. The first and last are at rest."""
    run = Playthrough(game, can_undo=False)
    screen = Screen(game, run.world)

    def shot(alpha: float) -> bytes:
        return zlib.compress(pygame.image.tobytes(picture_of(screen, size, alpha), "RGB"), 1)

    first, frames = shot(1), list[bytes]()
    each_tick = 1000 / game.rate if game.rate else _TURN
    step, due, done = _FRAME, _FRAME, 0.0  # the first two are in the game's own milliseconds
    for picture in _pictures(run, actions):
        length, screen.timeline.clock = picture.share if game.rate else 1.0, done
        screen.show(picture)
        while (alpha := (due / each_tick - done) / length) <= 1 + 1e-9:
            screen.seconds, screen.timeline.clock = screen.seconds + _FRAME / 1000, due / each_tick
            frames.append(shot(min(max(alpha, 0), 1)))
            if len(frames) == _MOST_FRAMES:
                frames, step = frames[1::2], 2 * step
            due += step
        done += length
    screen.cut()
    return [(first, _FIRST_FRAME), *((each, _FRAME) for each in frames), (shot(1), _LAST_FRAME)]


def _pictures(run: Playthrough, actions: Iterable[Any]) -> Iterator[Picture]:
    for action in actions:
        if run.outcome:
            return
        yield from (x for x in run.pictures_of([action]) if run.game.rate or not x.is_idle)
