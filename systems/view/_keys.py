"""Key repeat of our own. pygame's is global, and does not return to a key that is still held."""

_DELAY, _INTERVAL = 0.22, 0.1  # seconds


class HeldKeys:
    def __init__(self) -> None:
        self._held: list[int] = []
        self._wait = 0.0

    def press(self, key: int) -> None:
        self.release(key)
        self._held.append(key)
        self._wait = _DELAY

    def release(self, key: int) -> None:
        self._held = [held for held in self._held if held != key]

    def clear(self) -> None:
        self._held.clear()

    def repeat(self, seconds: float) -> int | None:
        """The newest held key, if it is due again."""
        self._wait -= seconds
        if not self._held or self._wait > 0:
            return None
        self._wait = _INTERVAL
        return self._held[-1]
