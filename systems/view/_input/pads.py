"""Game pads, whose events become buttons that go down and come up."""

import contextlib
from dataclasses import dataclass, field
from itertools import count
from typing import Any, NamedTuple

import pygame

from ....components import Direction
from .keys import Meaning

_PRESSED, _RELEASED = 0.6, 0.4  # how far a stick leans; the gap keeps it from flickering
_FIRMER = 0.1  # how much further it must lean along another axis before it changes over
_SHARED = "a", "b", "x", "y"
_SHOULDERS, _STICKS = ("left shoulder", "right shoulder"), ("left stick", "right stick")
_WAYS = {way.name.lower(): way for way in Direction}
# SDL numbers the buttons of every pad that it knows alike. Most others go as an Xbox pad does.
_KNOWN_BUTTONS = dict(
    enumerate([*_SHARED, "back", "guide", "start", *_STICKS, *_SHOULDERS, *_WAYS])
)
BUTTON_NAMES = tuple(_KNOWN_BUTTONS.values())
_RAW_BUTTONS = dict(enumerate([*_SHARED, *_SHOULDERS, "back", "start"]))
_BUTTONS = {
    pygame.CONTROLLERBUTTONDOWN: (_KNOWN_BUTTONS, True),
    pygame.CONTROLLERBUTTONUP: (_KNOWN_BUTTONS, False),
    pygame.JOYBUTTONDOWN: (_RAW_BUTTONS, True),
    pygame.JOYBUTTONUP: (_RAW_BUTTONS, False),
}
_FULL_LEAN = {pygame.JOYAXISMOTION: 1, pygame.CONTROLLERAXISMOTION: 32768}
_RAW_EVENTS = pygame.JOYBUTTONDOWN, pygame.JOYBUTTONUP, pygame.JOYAXISMOTION, pygame.JOYHATMOTION
_MEANINGS: dict[str, Meaning] = {
    **_WAYS, "a": "confirm", "b": "undo", "x": "first own key", "y": "second own key",
    "left shoulder": "undo", "right shoulder": "redo", "back": "restart", "start": "levels",
}  # fmt: skip


class Change(NamedTuple):
    """A change is a button, or a way of the cross or the stick, that goes down or comes up."""

    control: tuple[int, str, str]
    name: str
    meaning: Meaning
    is_down: bool
    event: pygame.event.Event


@dataclass
class _Pad:
    number: int
    devices: list[Any] = field(default_factory=list)  # SDL closes them once they are dropped
    is_known: bool = False  # its raw events then only repeat its named ones
    down: dict[str, set[str]] = field(default_factory=dict)  # by the part of the pad
    lean: list[float] = field(default_factory=lambda: [0.0, 0.0])
    unread: dict[int, pygame.event.Event] = field(default_factory=dict)  # by the stick's axis

    def hold(self, part: str, buttons: set[str], event: pygame.event.Event) -> list[Change]:
        """Have just these buttons down on one part, and return how that changes things."""
        before, self.down[part] = self.down.get(part, set()), buttons
        changed = [*sorted(before - buttons), *sorted(buttons - before)]
        return [
            Change(
                (self.number, part, x),
                f"pad{self.number} {x}",
                _MEANINGS.get(x, ""),
                x in buttons,
                event,
            )
            for x in changed
        ]

    def read_stick(self) -> list[Change]:
        """The stick means one way at a time: that of its stronger axis."""
        if not self.unread:
            return []
        _, event = self.unread.popitem()
        self.unread.clear()
        leans = {name: way.dx * self.lean[0] + way.dy * self.lean[1] for name, way in _WAYS.items()}
        best = max(leans, key=leans.__getitem__)
        for held in self.down.get("stick", ()):
            if leans[held] > _RELEASED and leans[best] < max(leans[held] + _FIRMER, _PRESSED):
                return []
        return self.hold("stick", {best} if leans[best] > _PRESSED else set(), event)


class Pads:
    """This opens the pads that are plugged in, now or later, and numbers them from 1."""

    def __init__(self) -> None:
        self._pads: dict[int, _Pad] = {}
        for index in range(pygame.joystick.get_count() if pygame.joystick.get_init() else 0):
            self._open(index)

    def changes(self, event: pygame.event.Event) -> list[Change]:
        """Return the presses and releases that an event amounts to."""
        instance = getattr(event, "instance_id", 0)
        if event.type == pygame.JOYDEVICEADDED:
            self._open(event.device_index)
        elif event.type == pygame.JOYDEVICEREMOVED and (gone := self._pads.pop(instance, None)):
            return [change for part in [*gone.down] for change in gone.hold(part, set(), event)]
        elif event.type in (*_BUTTONS, *_FULL_LEAN, pygame.JOYHATMOTION):
            pad = self._pad(instance)
            if not (pad.is_known and event.type in _RAW_EVENTS):
                return _changes_on(pad, event)
        return []

    def read_sticks(self) -> list[Change]:
        """Return what the sticks have done. Call it once a frame's events are all in."""
        return [change for pad in self._pads.values() for change in pad.read_stick()]

    def _pad(self, instance: int) -> _Pad:
        if instance not in self._pads:
            taken = {pad.number for pad in self._pads.values()}
            self._pads[instance] = _Pad(next(number for number in count(1) if number not in taken))
        return self._pads[instance]

    def _open(self, index: int) -> None:
        with contextlib.suppress(pygame.error, ImportError):  # it may be gone again already
            stick = pygame.joystick.Joystick(index)
            pad = self._pad(stick.get_instance_id())
            pad.devices.append(stick)
            from pygame._sdl2 import controller

            controller.init()
            if controller.is_controller(index):
                pad.devices.append(controller.Controller(index))
                pad.is_known = True


def _changes_on(pad: _Pad, event: pygame.event.Event) -> list[Change]:
    if event.type in _FULL_LEAN:
        if event.axis > 1:
            return []
        # Each axis comes as an event of its own, so the stick is read only once both are in.
        changes = pad.read_stick() if event.axis in pad.unread else []
        pad.lean[event.axis], pad.unread[event.axis] = event.value / _FULL_LEAN[event.type], event
        return changes
    if event.type == pygame.JOYHATMOTION:
        across, up = event.value
        ways = {name for name, way in _WAYS.items() if way.dx * across - way.dy * up > 0}
        return pad.read_stick() + pad.hold("cross", ways, event)
    names, is_down = _BUTTONS[event.type]
    name = names.get(event.button, f"button {event.button}")
    pad.down[name] = set() if is_down else {name}  # the event is a change, whatever came before
    return pad.read_stick() + pad.hold(name, {name} if is_down else set(), event)
