"""Which moves a view is showing, and how far the entities with a `Look.slide` have got."""

import numpy as np

from ....components import Look, Position
from ....engine import Report, World
from ....engine._seams import for_view as probe
from ....engine._seams.for_view import Array
from .._lookup import find_sorted
from .motion import NO_SLIDES, Motion, Slides, slides_of_tick

_GLIDE = np.dtype(
    [("entity", "i8"), ("stop", "i8", 2), ("way", "f8", 2), ("began", "f8"), ("ticks", "f8")]
)


class Timeline:
    """A timeline follows a world's ticks by itself, until a loop begins to direct it."""

    def __init__(self) -> None:
        self.clock = 0.0
        """The time on the screen, in ticks."""
        self._directed: Slides | None = None
        self._followed: Report | None = None
        self._glides: Array = np.zeros(0, _GLIDE)

    def begin(self, world: World, slides: Slides, clock: float) -> None:
        """Show these slides from this time on."""
        self._directed = slides
        self._note_glides(world, slides, clock)

    def cut(self) -> None:
        """Show everything where it is, as after an undo."""
        self._directed, self._glides = NO_SLIDES, self._glides[:0]

    def motion(self, world: World, alpha: float, behind: float) -> Motion:
        """Return the motion of a frame. `behind` is what the easing has left of the last tick."""
        slides = self._directed
        if slides is None:
            is_new, self._followed = world.report is not self._followed, world.report
            slides = slides_of_tick(world) if behind or is_new else NO_SLIDES
            if is_new:
                self._glides = self._glides[self._glides["began"] < world.tick - 1]
                self._note_glides(world, slides, world.tick - 1)
            self.clock = world.tick - 1 + alpha
        if not len(self._glides):
            return Motion(slides, behind)
        glides = self._glides[probe.are_at(world, self._glides["entity"], self._glides["stop"])]
        return Motion(slides, behind, glides["entity"], _lags(glides, self.clock))

    def motion_after(self, world: World, passes: int) -> Motion:
        """Return a motion that shows only so many of the last tick's passes."""
        among = None if self._directed is None else self._directed.movers
        return Motion(slides_of_tick(world, passes, among), 1.0)

    def _note_glides(self, world: World, slides: Slides, clock: float) -> None:
        glides = self._glides[self._glides["began"] + self._glides["ticks"] > clock]
        placed = slides.placed[slides.placed["step"] != 0]
        diagonals = np.column_stack([placed["step"].real, placed["step"].imag])
        for entities, steps in (slides.movers, slides.steps), (placed["entity"], diagonals):
            if len(entities) and len(new := _glides_of(world, entities, steps, clock)):
                glides = _continued(glides, new, clock)
        self._glides = glides


def _glides_of(world: World, entities: Array, steps: Array, clock: float) -> Array:
    """Return a glide for each of these steps whose entity takes more than a tick over it."""
    palette, codes = probe.values(world, entities, Look)
    ticks = np.array([look.slide if look else 1 for look in palette]).take(codes)
    slow = np.flatnonzero(ticks > 1)
    slow = slow[probe.have(world, entities[slow], Position)]
    new = np.zeros(len(slow), _GLIDE)
    new["entity"], new["stop"] = entities[slow], World.positions(world, entities[slow])
    new["way"], new["began"], new["ticks"] = steps[slow], clock, ticks[slow]
    return new


def _continued(old: Array, new: Array, clock: float) -> Array:
    """An entity that steps again before it has arrived goes on from where it is drawn."""
    if len(old):
        places, was_gliding = find_sorted(old["entity"], new["entity"])
        goes_on = was_gliding & (old["stop"][places] == new["stop"] - new["way"]).all(axis=1)
        new["way"][goes_on] -= _lags(old[places[goes_on]], clock)
    both = np.concatenate([new, old])
    return both[np.unique(both["entity"], return_index=True)[1]]


def _lags(glides: Array, clock: float) -> Array:
    left = (1 - (clock - glides["began"]) / glides["ticks"]).clip(0, 1)
    return -glides["way"] * left[:, None]  # type: ignore[no-any-return]
