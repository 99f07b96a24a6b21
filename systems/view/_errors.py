"""Why there can be no picture."""

from ...engine import JostleError


class PygameMissing(JostleError, ImportError):
    """Neither pygame-ce nor pygame is installed."""


class NoDisplay(JostleError, RuntimeError):
    """There is no screen on which to open a window."""


class PillowMissing(JostleError, ImportError):
    """A GIF was asked for, but Pillow is not installed."""
