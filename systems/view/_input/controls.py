"""Follow the keys, the mouse's buttons and the pads: what has gone down, and what is held."""

import re
import warnings
from collections.abc import Hashable, Iterable, Iterator
from functools import cache
from typing import NamedTuple

import pygame

from ....engine._seams.for_tiles import unknown
from .keys import MEANINGS, Meaning
from .layouts import Layout
from .pads import BUTTON_NAMES, Change, Pads

_DELAY, _INTERVAL = 0.22, 0.1  # seconds before a held key repeats, and between repeats
_WHEEL = pygame.BUTTON_WHEELUP, pygame.BUTTON_WHEELDOWN  # pygame reports those as buttons too
_BUTTON = re.compile(rf"mouse\d*|pad\d+ ({'|'.join(BUTTON_NAMES)})")


class Stroke(NamedTuple):
    """A stroke is a key or a button that has gone down."""

    control: Hashable  # which stays the same until it comes up, even if Ctrl does not
    name: str
    meaning: Meaning
    event: pygame.event.Event

    @property
    def is_click(self) -> bool:
        """Whether it is of one of the mouse's buttons."""
        return self.event.type == pygame.MOUSEBUTTONDOWN


class Controls:
    """`Controls` repeats keys by itself, since pygame does not return to one that is still held."""

    def __init__(self) -> None:
        self.layout, self._pads = Layout(), Pads()
        self._pointer: tuple[int, int] | None = None
        self._down: dict[Hashable, str] = {}
        self._since_tick: dict[str, None] = {}  # what is down or was tapped, oldest first
        self._fresh: set[str] = set()  # what has gone down since the last tick
        self._repeating: dict[Hashable, Stroke] = {}
        self._repeated: Hashable = None
        self._wait = 0.0

    @property
    def pointer(self) -> tuple[int, int]:
        """The pixel at which the mouse points."""
        if self._pointer is None and pygame.display.get_init():
            return pygame.mouse.get_pos()
        return self._pointer or (0, 0)

    @property
    def is_repeating(self) -> bool:
        """Whether the latest stroke was a repeat, of a key that is still down."""
        return self._repeated in self._repeating

    def strokes(self, event: pygame.event.Event) -> Iterator[Stroke]:
        """Take in an event, and yield the strokes that it amounts to."""
        if event.type in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP):
            self._pointer = event.pos
        if event.type == pygame.KEYDOWN:
            meaning = MEANINGS.get(self.layout.key_of(event), "")
            yield self._go_down(Stroke(_key(event), self.layout.label_of(event), meaning, event))
        elif event.type == pygame.KEYUP:
            self._come_up(_key(event))
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button not in _WHEEL:
            yield self._go_down(Stroke(("mouse", event.button), f"mouse{event.button}", "", event))
        elif event.type == pygame.MOUSEBUTTONUP:
            self._come_up(("mouse", event.button))
        elif event.type == pygame.WINDOWFOCUSLOST:  # the keys' releases will go elsewhere
            self._down.clear()
            self.forget()
        else:
            yield from self._of_pads(self._pads.changes(event))

    def strokes_of_sticks(self) -> Iterator[Stroke]:
        """Yield what the sticks have done in this frame."""
        return self._of_pads(self._pads.read_sticks())

    def keep_repeating(self, stroke: Stroke) -> None:
        """Have a stroke come again for as long as it is held."""
        if stroke.control in self._down and not stroke.is_click:
            self._repeating.pop(stroke.control, None)
            self._repeating[stroke.control], self._wait = stroke, _DELAY

    def repeat(self, seconds: float, *, patience: float) -> Stroke | None:
        """Return the newest stroke that repeats, once it is overdue by `patience` seconds."""
        self._wait -= seconds
        if not self._repeating or self._wait > -patience:
            return None
        self._wait, self._repeated = _INTERVAL, next(reversed(self._repeating))
        return self._repeating[self._repeated]

    def take_held(self) -> tuple[str, ...]:
        """Return the names of what is down, or was tapped since this was last asked."""
        held = tuple(self._since_tick)
        self._since_tick = dict.fromkeys(name for name in held if name in self._down.values())
        self._fresh.clear()
        return held

    def forget(self) -> None:
        """Stop all repeats, and forget what was tapped."""
        self._repeating.clear()
        self.take_held()

    def _of_pads(self, changes: list[Change]) -> Iterator[Stroke]:
        for control, name, meaning, is_down, event in changes:
            if is_down:
                yield self._go_down(Stroke(control, name, meaning, event))
            else:
                self._come_up(control)

    def _go_down(self, stroke: Stroke) -> Stroke:
        self._down[stroke.control], self._repeated = stroke.name, None
        self._since_tick.pop(stroke.name, None)
        self._since_tick[stroke.name] = None
        self._fresh.add(stroke.name)
        return stroke

    def _come_up(self, control: Hashable) -> None:
        self._repeating.pop(control, None)
        name = self._down.pop(control, None)
        if name not in self._fresh and name not in self._down.values():
            self._since_tick.pop(name or "", None)


def _key(event: pygame.event.Event) -> Hashable:
    return getattr(event, "scancode", 0) or -event.key


def warn_of_misspelt(names: Iterable[str], owner: str) -> None:
    """Warn of each of a game's keys that no key or button is called."""
    for name in names:
        if name not in _key_names() and not _BUTTON.fullmatch(str(name)):
            fault = unknown("key", str(name), _key_names()).partition(": there are")[0]
            warnings.warn(f"{owner}.keys has one that can never be pressed: {fault}", stacklevel=2)


@cache
def _key_names() -> list[str]:
    codes = (code for constant, code in vars(pygame).items() if constant.startswith("K_"))
    return sorted({*map(pygame.key.name, codes)} - {""})
