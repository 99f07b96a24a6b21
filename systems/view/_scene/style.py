"""How an entity is drawn: its `Look`, with the gaps filled in from what it is."""

from typing import Any, NamedTuple

from ....components import (
    Barrier,
    Body,
    Force,
    ForceField,
    LineCollider,
    Look,
    Piston,
    Ray,
    Reflector,
    Rotator,
    Sensor,
    Vision,
)
from ....components._checks import Point
from .._paint.colors import PALETTE, Rgb

_Parts = dict[type, Any]
_PLAIN = Look()
_HEADED = frozenset({Barrier, Force, ForceField, Piston, Ray, Rotator, Vision})
STYLING_TYPES = _HEADED | {Look}
"""The types whose values decide a style. Of a `Body`, it only matters whether it is static."""


class Style(NamedTuple):
    """A style is all that decides how one cell of an entity looks."""

    figure: str
    color: Rgb
    heading: Point | None  # of a force, belt, ray, piston or gaze, or the way through a gate
    sprite: str | None
    label: str
    z: int


def style_of(parts: _Parts) -> Style:
    """Return the style of an entity with these components."""
    look = parts.get(Look, _PLAIN)
    figure, color = _default(parts)
    drawn = look.figure or figure, look.color or PALETTE[color], _heading(parts)
    # This spares the call of a named tuple's constructor, which is written in Python.
    return tuple.__new__(Style, (*drawn, look.sprite, look.label, look.z))


def _default(parts: _Parts) -> tuple[str, str]:
    body = parts.get(Body)
    if Ray in parts:
        return "emitter", "red"
    if LineCollider in parts:
        plain = "purple" if Barrier in parts else "gray"
        return "stand" if body else "none", "cyan" if Reflector in parts else plain
    if body and Piston in parts:
        return "piston", "green" if parts[Piston].sticky else "yellow"
    if body and Reflector in parts:
        return "block", "cyan"
    if body and body.static:
        return "block", "slate"
    if body:
        return "block", "orange"
    if ForceField in parts:
        return "belt", "gray"
    if Barrier in parts:
        return "gate", "purple"
    if Rotator in parts:
        return "rotator", "cyan" if parts[Rotator].active else "gray"
    return ("plate", "yellow") if Sensor in parts else ("ring", "green")


def _heading(parts: _Parts) -> Point | None:
    if _HEADED.isdisjoint(parts):
        return None
    if parts.get(Look, _PLAIN).label and parts.keys().isdisjoint((Ray, ForceField, Piston)):
        return None  # an arrow would lie under the label
    if Vision in parts:
        return parts[Vision].facing  # type: ignore[no-any-return]
    for kind in (Ray, Piston, ForceField, Force):
        if kind in parts and getattr(parts[kind], "on", None) is None:
            x, y = parts[kind].direction
            return x, y
    if Rotator in parts and Body not in parts:
        return parts[Rotator].turns, 0
    if Barrier in parts and Body not in parts:
        stopped = parts[Barrier].directions
        through = [way.opposite for way in stopped if way.opposite not in stopped]
        return (through[0].dx, through[0].dy) if len(through) == 1 else None
    return None
