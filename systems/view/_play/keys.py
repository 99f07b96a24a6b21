"""Key repeat of our own. pygame's is global, and does not return to a key that is still held."""

_DELAY, _INTERVAL = 0.22, 0.1  # seconds

Key = int | str
"""One of the loop's keys, or the name of one of the game's own."""


class HeldKeys:
    """This knows which keys are down, and when the newest is due to repeat."""

    def __init__(self) -> None:
        self._held: list[Key] = []
        self._wait = 0.0
        self._repeated: Key | None = None

    def press(self, key: Key) -> None:
        """Note that a key has gone down."""
        self.release(key)
        self._held.append(key)
        self._wait, self._repeated = _DELAY, None

    def release(self, key: Key) -> bool:
        """Note that a key has come up. Return whether the latest input was a repeat of it."""
        self._held = [held for held in self._held if held != key]
        return key == self._repeated

    def clear(self) -> None:
        """Take all keys to be up."""
        self._held.clear()

    def repeat(self, seconds: float, *, ready: bool) -> Key | None:
        """Return the newest held key, if it is due again and the game is ready for it."""
        self._wait -= seconds
        if not (self._held and ready) or self._wait > 0:
            return None
        self._wait, self._repeated = _INTERVAL, self._held[-1]
        return self._repeated
