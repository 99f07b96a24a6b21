"""The whole picture of a game: its board, the bars and the inspector."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import pygame

from ....engine import World
from ....engine._seams import for_view as probe
from ....engine._seams.for_games import show_still, stand_in_for
from ...game._game import Game, has_own
from ...game._grid_game import GridGame
from .._paint.colors import PALETTE
from .._paint.text import Lettering
from .._scene.motion import Motion
from .._scene.view import View, smooth, timeline_of
from . import hud
from .commands import offers
from .film import Picture
from .framing import Framing
from .inspector import WIDTH, Inspector

_ENDINGS = {"won": ("Solved", PALETTE["green"]), "lost": ("Game over", PALETTE["red"])}


class _SpritesOf(Mapping[str, Any]):
    """These are a game's sprites as they are now, even if it has replaced the whole table."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self.renew()

    def renew(self) -> None:
        self._table = self._game.sprites or {}

    def __getitem__(self, name: str) -> Any:
        return self._table[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._table)

    def __len__(self) -> int:
        return len(self._table)


class Screen:
    """A screen lays out and draws one game's board, heading and inspector."""

    def __init__(
        self, game: Game, world: World, scale: float = 1.0, *, has_help: bool = False
    ) -> None:
        self.game, self._sprites, self._has_help = game, _SpritesOf(game), has_help
        self._live = world
        self._display: World | None = None
        self._is_even = bool(game.rate)  # what moves in every tick would pulse if it were eased
        self.pen = Lettering(game.lettering_font, scale)
        self.view = View(
            world,
            sprites=self._sprites,
            easing=lambda alpha: alpha if self._is_even else smooth(alpha),
            scenery=game.tiled_scenery,
            font=game.lettering_font,
        )
        self.timeline, self.framing = timeline_of(self.view), Framing(game, self.view, self.pen)
        self.timeline.cut()
        self.inspector: Inspector | None = None
        self.area = pygame.Rect(0, 0, 1, 1)
        """Where the board was last drawn."""
        self.seconds = 0.0
        """The time for animations."""
        self._fog_moment: object = None
        self._has_fog = False

    @property
    def world(self) -> World:
        """The world that holds the picture being shown."""
        return self.view.world

    def show(self, picture: Picture, late: float = 0.0) -> None:
        """Go on to a picture, which was due so many ticks ago."""
        self.view.world = self._live
        if picture.still:
            self.view.world = self._display = self._display or stand_in_for(self._live)
            show_still(self._display, picture.still, self._live)
        self._is_even = bool(self.game.rate) or picture.flows
        self.timeline.begin(self.world, picture.slides, self.timeline.clock - late)
        self.doubt_fog()

    def cut(self) -> None:
        """Show the live world at rest."""
        self.show(Picture())
        self.timeline.cut()

    def draw(
        self, surface: pygame.Surface, title: str, *, alpha: float = 1.0, passes: int | None = None
    ) -> None:
        """Draw everything but the key help, the banners and the game's own display."""
        game, world, width = self.game, self.world, surface.get_width()
        self._lay_out(surface.get_size())
        self.framing.aim(self.area.size)
        self._renew_fog()
        self._sprites.renew()
        self.view.tiled_scenery = game.tiled_scenery
        has_images = has_own(game, "image_for_entity")
        canvas = self.view.draw(
            surface.subsurface(self.area),
            alpha=alpha,
            passes=passes,
            seconds=self.seconds,
            under=partial(game.draw_under_world, world),
            image_for=partial(game.image_for_entity, world) if has_images else None,
        )
        game.annotate(world, canvas)
        if self.inspector:
            motion = Motion() if passes is None else self.timeline.motion_after(world, passes)
            self.inspector.mark(canvas, world, motion)
            if self.area.right < width:
                size = width - self.area.right, self.area.height
                panel = surface.subsurface(self.area.topright, size)
                self.inspector.draw_panel(self.pen, panel, world, passes)
        if self.area.top:
            hud.draw_heading(self.pen, surface, title, game.hint, str(game.status(world)))

    def draw_games_hud(self, surface: pygame.Surface) -> None:
        """Let a `GridGame` draw over all else."""
        if isinstance(self.game, GridGame):
            self.game.draw_hud(self.world, surface)

    def _lay_out(self, size: tuple[int, int]) -> None:
        self.area = hud.board_area(
            self.pen,
            size,
            top=hud.TOP * offers(self.game, "heading"),
            bottom=hud.BOTTOM * (self._has_help and offers(self.game, "help")),
            right=WIDTH if self.inspector else 0,
        )

    def draw_ending(self, surface: pygame.Surface, outcome: str, detail: str) -> None:
        """Draw the banner that says how the game ended."""
        heading, color = _ENDINGS[outcome]
        hud.draw_banner(self.pen, surface.subsurface(self.area), heading, detail, color)

    def doubt_fog(self) -> None:
        """Have the game asked for its fog again, since it may have changed a resource."""
        self._fog_moment = None

    def forget_fog(self) -> None:
        """Forget what remembered cells looked like, since the game has begun anew."""
        if self._has_fog:
            self.view.set_fog(None)
        self.doubt_fog()

    def _renew_fog(self) -> None:
        """The game is asked only when its world may have changed."""
        game, world = self.game, self.world
        if (moment := (world.report, probe.revision(world))) != self._fog_moment:
            in_sight = game.fog_cells_in_sight(world)
            if in_sight is not None or self._has_fog:
                self.view.set_fog(in_sight, game.fog_cells_remembered(world))
            self._fog_moment, self._has_fog = moment, in_sight is not None
