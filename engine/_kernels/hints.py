"""What kernels can ask of the compiler that Python cannot say.

These are the stand-ins that run uncompiled. jit/intrinsics.py has their compiled forms.
"""

from typing import Any

SCRATCH_SIZE = 1056  # the longest expansion that exact.py can build, with room to spare


def scratch_floats() -> list[float]:
    """Return room for `SCRATCH_SIZE` floats, which lasts until the calling kernel returns."""
    return [0.0] * SCRATCH_SIZE


def four_zeros() -> list[int]:
    """Return a count for each way, which lasts until the calling kernel returns."""
    return [0] * 4


def seldom() -> None:
    """Say that the calling `outlined` kernel is rarely reached, to keep it out of hot loops."""


def pick(condition: bool, if_so: int, if_not: int) -> int:
    """Choose one of two whole numbers, with no branch for the processor to guess wrongly."""
    return if_so if condition else if_not


def prefetch(array: Any, index: int) -> None:
    """Say that `array[index]` will soon be read. It changes no result."""
