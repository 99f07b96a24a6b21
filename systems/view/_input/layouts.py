"""Which of the loop's keys a key press means, on any keyboard layout.

W, A, S and D go by their places, since their shape is the point. Other keys go by their labels, and
by their places on a US keyboard where the label is of another alphabet or means nothing here.
"""

from collections.abc import Collection
from string import ascii_lowercase

import pygame

# The scancodes of the letters follow one another, in every version of SDL.
_US_KEYS = {pygame.KSCAN_A + k: ord(letter) for k, letter in enumerate(ascii_lowercase)}
_US_KEYS |= {pygame.KSCAN_1 + k: ord(digit) for k, digit in enumerate("1234567890")}
_US_KEYS |= {
    pygame.KSCAN_MINUS: pygame.K_MINUS,
    pygame.KSCAN_EQUALS: pygame.K_EQUALS,
    pygame.KSCAN_COMMA: pygame.K_COMMA,
    pygame.KSCAN_PERIOD: pygame.K_PERIOD,
}
WASD = pygame.K_w, pygame.K_s, pygame.K_a, pygame.K_d
_SYNONYMS = {
    pygame.K_PLUS: pygame.K_EQUALS,
    pygame.K_KP_PLUS: pygame.K_EQUALS,
    pygame.K_KP_MINUS: pygame.K_MINUS,
    pygame.K_KP_0: pygame.K_0,
    pygame.K_KP_ENTER: pygame.K_RETURN,
    pygame.K_BACKSPACE: pygame.K_z,
}
_LAST_ASCII = 127
_MEANINGFUL = {*map(ord, ascii_lowercase + "-=,.")} - {*WASD}


class Layout:
    """A layout learns, from the keys that are pressed, which letters lie where W, A, S and D do."""

    def __init__(self) -> None:
        self._displaced: set[int] = set()

    def label_of(self, event: pygame.event.Event) -> str:
        """Return a key's name: by its label, unless that is not Latin."""
        is_foreign = _LAST_ASCII < event.key < pygame.K_CAPSLOCK
        place = _US_KEYS.get(getattr(event, "scancode", 0)) if is_foreign else None
        return pygame.key.name(event.key) or pygame.key.name(place or 0)

    def key_of(self, event: pygame.event.Event) -> int:
        """Return the key of a US keyboard that does what this one should."""
        label: int = event.key
        scancode: int = getattr(event, "scancode", 0)
        place = _US_KEYS.get(scancode)
        if label in _MEANINGFUL and getattr(event, "mod", 0) & (
            pygame.KMOD_CTRL | pygame.KMOD_META
        ):
            return label
        if place in WASD:
            self._displaced.add(label)
            return place
        if label in _SYNONYMS or label in _MEANINGFUL or place is None:
            # A letter of WASD that lies elsewhere would move the player by surprise.
            is_stray = label in WASD and scancode
            return pygame.K_UNKNOWN if is_stray else _SYNONYMS.get(label, label)
        return place

    def how_to_type(self, key: str, own_keys: Collection[str]) -> str | None:
        """Return how to give the command of a US keyboard's key here, or None if one cannot."""
        if {"Esc": "escape", "Enter": "return"}.get(key, key.lower()) in own_keys:
            return "Backspace" if key == "Z" and "backspace" not in own_keys else None
        return f"Ctrl+{key}" if len(key) == 1 and ord(key.lower()) in self._displaced else key
