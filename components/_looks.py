"""The components that the view reads. They are plain values, so undo and saves cover them."""

import os
from dataclasses import KW_ONLY, dataclass, replace

from . import _checks as check
from ._colors import Color, rgb
from ._errors import InvalidType, InvalidValue
from ._turning import turned_vector

FIGURES = ("block", "crate", "bars", "disc", "face", "diamond", "ring", "plate", "none")


@dataclass(frozen=True, slots=True)
class Look:
    """`Look` says how an entity is drawn. Whatever is left out follows from its other components.

    `color` is a name from the palette, `"#rrggbb"` or `(r, g, b)`; lines and beams take it too.
    `figure` is `"block"`, `"crate"`, `"bars"`, `"disc"`, `"face"`, `"diamond"`, `"ring"`, `"plate"`
    or `"none"`. `sprite` replaces the figure in each cell: it is a key of the view's `sprites`, or
    else the path of an image. `label` is a character or two written on top. A higher `z` is drawn
    above a lower one, and at the same `z` bodies are above the rest. `slide` spreads each of the
    entity's steps over that many ticks on the screen.
    """

    color: Color | None = None
    _: KW_ONLY
    figure: str | None = None
    sprite: str | None = None
    label: str = ""
    z: int = 0
    slide: int = 1

    def __post_init__(self) -> None:
        if self.figure is not None and self.figure not in FIGURES:
            raise InvalidValue(f"figure must be one of {', '.join(FIGURES)}, not {self.figure!r}")
        if not isinstance(self.sprite, str | os.PathLike | None):
            raise InvalidType(
                f"sprite must be a name or a path, not {self.sprite!r}: "
                "give surfaces to the view, as sprites={name: surface}"
            )
        if not isinstance(self.label, str):
            raise InvalidType(f"label must be a string, not {self.label!r}")
        check.set_fields(
            self,
            color=None if self.color is None else rgb(self.color),
            sprite=None if self.sprite is None else os.fspath(self.sprite),
            z=check.whole("z", self.z, -check.MAX_AMOUNT, check.MAX_AMOUNT),
            slide=check.whole("slide", self.slide, 1, check.MAX_AMOUNT),
        )


@dataclass(frozen=True, slots=True)
class Vision:
    """`Vision` has the view light up what an entity sees.

    The fields are those of `sight.visibility`.
    """

    radius: float
    _: KW_ONLY
    facing: tuple[float, float] = (1.0, 0.0)
    fov: float = 360.0
    color: Color = "yellow"

    def __post_init__(self) -> None:
        if not 0 <= check.real("fov", self.fov) <= 360:
            raise InvalidValue(f"fov must be from 0 to 360 degrees, not {self.fov}")
        check.set_fields(
            self,
            radius=check.distance("radius", self.radius),
            facing=check.vector("facing", self.facing),
            fov=float(self.fov),
            color=rgb(self.color),
        )

    def turned(self, turns: int) -> "Vision":
        """Return the vision after this many quarter turns clockwise."""
        return replace(self, facing=turned_vector(self.facing, turns))
