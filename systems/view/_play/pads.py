"""Game pads, whose events become presses of the loop's own keys."""

import contextlib
from typing import Any

import pygame

OWN_KEY, SECOND_OWN_KEY, CONFIRM = -1, -2, -3  # these stand for no key of the keyboard

_PRESSED, _RELEASED = 0.6, 0.4  # how far a stick leans; the gap keeps it from flickering
_ARROWS = {0: (pygame.K_LEFT, pygame.K_RIGHT), 1: (pygame.K_UP, pygame.K_DOWN)}
# SDL numbers the buttons of every pad that it knows alike: A, B, X, Y, Back, Guide, Start...
_KNOWN_BUTTONS = {
    0: CONFIRM, 1: pygame.K_z, 2: OWN_KEY, 3: SECOND_OWN_KEY, 4: pygame.K_r, 6: pygame.K_m,
    9: pygame.K_z, 10: pygame.K_y,
    11: pygame.K_UP, 12: pygame.K_DOWN, 13: pygame.K_LEFT, 14: pygame.K_RIGHT,
}  # fmt: skip
# Most others number theirs as an Xbox pad does.
_RAW_BUTTONS = {
    0: CONFIRM, 1: pygame.K_z, 2: OWN_KEY, 3: SECOND_OWN_KEY,
    4: pygame.K_z, 5: pygame.K_y, 6: pygame.K_r, 7: pygame.K_m,
}  # fmt: skip
_BUTTONS = {
    pygame.CONTROLLERBUTTONDOWN: (_KNOWN_BUTTONS, True),
    pygame.CONTROLLERBUTTONUP: (_KNOWN_BUTTONS, False),
    pygame.JOYBUTTONDOWN: (_RAW_BUTTONS, True),
    pygame.JOYBUTTONUP: (_RAW_BUTTONS, False),
}
_RAW_EVENTS = pygame.JOYBUTTONDOWN, pygame.JOYBUTTONUP, pygame.JOYAXISMOTION, pygame.JOYHATMOTION

Change = tuple[int, bool]
"""A key, and whether it has gone down."""


class Pads:
    """This opens each pad as it is plugged in, and follows where its stick and its cross lean."""

    def __init__(self) -> None:
        self._opened: dict[int, Any] = {}
        self._known: set[int] = set()  # those whose raw events only repeat their named ones
        self._leaning: dict[tuple[int, str, int], int] = {}

    def changes(self, event: pygame.event.Event) -> list[Change]:
        """Return the presses and releases that an event amounts to."""
        pad = getattr(event, "instance_id", 0)
        if event.type == pygame.JOYDEVICEADDED:
            self._open(event.device_index)
        elif event.type == pygame.JOYDEVICEREMOVED:
            self._opened.pop(pad, None)
            held = [control for control in self._leaning if control[0] == pad]
            return [change for control in held for change in self._lean(control, 0)]
        elif event.type in _RAW_EVENTS and pad in self._known:
            return []
        elif event.type in _BUTTONS:
            keys, is_down = _BUTTONS[event.type]
            return [(keys[event.button], is_down)] if event.button in keys else []
        elif event.type == pygame.JOYHATMOTION:
            across, up = event.value
            return self._lean((pad, "hat", 0), across) + self._lean((pad, "hat", 1), -up)
        elif event.type in (pygame.JOYAXISMOTION, pygame.CONTROLLERAXISMOTION) and event.axis < 2:
            full = 1 if event.type == pygame.JOYAXISMOTION else 32768
            return self._lean((pad, "stick", event.axis), event.value / full)
        return []

    def _lean(self, control: tuple[int, str, int], value: float) -> list[Change]:
        before = self._leaning.get(control, 0)
        stays = value * before > _RELEASED
        now = self._leaning[control] = before if stays else (value > _PRESSED) - (value < -_PRESSED)
        if now == before:
            return []
        sides = (before, False), (now, True)
        return [(_ARROWS[control[2]][side > 0], is_down) for side, is_down in sides if side]

    def _open(self, index: int) -> None:
        with contextlib.suppress(pygame.error, ImportError):  # it may be gone again already
            stick = pygame.joystick.Joystick(index)
            self._opened[stick.get_instance_id()] = stick
            from pygame._sdl2 import controller

            controller.init()
            if controller.is_controller(index):
                self._opened[stick.get_instance_id()] = stick, controller.Controller(index)
                self._known.add(stick.get_instance_id())
