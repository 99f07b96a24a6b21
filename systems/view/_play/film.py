"""Watch a turn as it is played, and keep it as a row of pictures."""

from typing import Any, NamedTuple

import numpy as np

from ....engine import Report, World
from ....engine._seams import for_view as probe
from ....engine._seams.for_games import Still, Watcher, still_of
from ....engine._seams.for_view import Placement
from .._scene.motion import NO_SLIDES, Slides, slides_of, slides_of_tick

_MOST_PICTURES = 200  # before the last


class Picture(NamedTuple):
    """A picture is a world at one moment of a turn, with what has happened since the one before."""

    still: Still | None = None  # None stands for the live world
    slides: Slides = NO_SLIDES
    reports: tuple[Report, ...] = ()
    events: tuple[Any, ...] = ()
    is_idle: bool = False  # nothing has changed that could be seen
    is_tail: bool = True  # all the pictures that follow are idle
    flows: bool = False  # it is one of several that slide, which would pulse if each were eased
    share: float = 1.0  # of its turn


class Film(Watcher):
    """A film has a picture for each tick, and a new one whenever something moves a second time.

    Unless it `is_eager`, it takes a tick's picture only once something follows. A turn of one tick
    then needs no snapshot.
    """

    follows_moves = True

    def __init__(self, world: World, *, is_eager: bool) -> None:
        self._world, self._is_eager = world, is_eager
        self._pictures: list[Picture] = []
        self._is_in_tick = False
        self._before_tick: Picture | None = None
        self._events: list[Any] = []
        self._reports: list[Report] = []
        self._begin_picture()

    def pictures(self) -> list[Picture]:
        """Return all the pictures. The last is of the live world."""
        pictures = [*self._pictures, self._picture(None)]
        last_of_note = max((k for k, x in enumerate(pictures) if not x.is_idle), default=0)
        flows, share = sum(bool(x.slides) for x in pictures) > 1, 1 / len(pictures)
        return [
            picture._replace(is_tail=k >= last_of_note, flows=flows, share=share)
            for k, picture in enumerate(pictures)
        ]

    def before_move(self, entities: list[int]) -> None:
        """Take a picture if any of these has moved since the last."""
        if self._is_in_tick:
            return
        if not self._moved.isdisjoint(entities) or (self._has_tick and self._in_tick(entities)):
            self._cut()

    def after_move(self, placement: Placement) -> None:
        """Have the next picture show this move."""
        self._placements.append(placement)
        self._moved.update(placement.entities.tolist())

    def before_tick(self) -> None:
        """Take a picture of the moves so far, in case the tick moves one of those entities."""
        if self._has_tick:
            self._cut()
        self._is_in_tick = True
        if self._moved and not self._is_full:
            self._before_tick = self._picture(still_of(self._world))

    def after_tick(self) -> None:
        """Take the tick's picture."""
        earlier, self._before_tick, self._is_in_tick = self._before_tick, None, False
        if earlier and self._in_tick(list(self._moved)):
            self._keep(earlier)
        self._has_tick = True
        self._reports.append(self._world.report)
        if self._is_eager:
            self._cut()

    def hear(self, event: object) -> None:
        """Have the next picture announce an event."""
        self._events.append(event)

    def end_turn(self) -> None:
        """Keep one turn's pictures apart from those of the next."""
        if self._placements or self._has_tick or self._events:
            self._cut()

    @property
    def _is_full(self) -> bool:
        return len(self._pictures) >= _MOST_PICTURES

    def _in_tick(self, entities: list[int]) -> bool:
        """Tell whether the last tick has moved any of these."""
        slides = slides_of_tick(self._world)
        return bool(np.isin(entities, np.append(slides.movers, slides.placed["entity"])).any())

    def _cut(self) -> None:
        if self._is_full:
            self._begin_picture()
        else:
            self._keep(self._picture(still_of(self._world)))

    def _keep(self, picture: Picture) -> None:
        self._pictures.append(picture)
        del self._events[: len(picture.events)], self._reports[: len(picture.reports)]
        self._begin_picture()

    def _begin_picture(self) -> None:
        self._placements: list[Placement] = []
        self._moved: set[int] = set()
        self._has_tick = False
        self._changes = probe.changes_so_far(self._world)

    def _picture(self, still: Still | None) -> Picture:
        world, placements = self._world, self._placements
        if self._has_tick:
            slides = slides_of_tick(world, more=placements)
        else:
            slides = slides_of(world, placements)
        is_idle = not (slides or self._events) and probe.changes_so_far(world) == self._changes
        return Picture(still, slides, tuple(self._reports), tuple(self._events), is_idle)
