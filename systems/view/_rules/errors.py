"""Why there can be no picture."""

from ....engine import JostleError


class PygameMissing(JostleError, ImportError):
    """Neither pygame-ce nor pygame is installed."""


class NoDisplay(JostleError, RuntimeError):
    """There is no screen on which to open a window."""
