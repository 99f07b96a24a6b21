"""The whole picture of a game: its board, the bars and the inspector."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import pygame

from ....engine import World
from ....engine._seams import for_view as probe
from .._paint.colors import PALETTE
from .._paint.text import Lettering
from .._rules.game import Game, has_own
from .._scene.view import View
from . import hud
from .inspector import WIDTH, Inspector

_SMALLEST_PLAYABLE, _FOLLOWING_SCALE = 14, 32  # pixels to a cell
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

    def __init__(self, game: Game, world: World, scale: float = 1.0) -> None:
        self.game, self.world, self._sprites = game, world, _SpritesOf(game)
        self.pen = Lettering(game.lettering_font, scale)
        options: dict[str, Any] = {"scenery": game.tiled_scenery, "font": game.lettering_font}
        if game.rate:  # what moves in every tick would pulse if each move were eased
            options["easing"] = lambda alpha: alpha
        self.view = View(world, sprites=self._sprites, **options)
        self.inspector: Inspector | None = None
        self.area = pygame.Rect(0, 0, 1, 1)
        """Where the board was last drawn."""
        self.seconds = 0.0
        """The time for animations."""
        self._fog_moment: object = None
        self._has_fog = False
        self.view.fit(game.bounds)

    def frame_level(self, size: tuple[int, int]) -> None:
        """Fit the level, or follow its player if that would make it too small to play."""
        self.view.camera.resize(hud.board_area(self.pen, size).size)
        self.view.fit(self.game.bounds)
        player = self.game.player(self.world)
        if player is not None and self.view.camera.scale < self.pen.px(_SMALLEST_PLAYABLE):
            self.view.camera.follow(player, scale=self.pen.px(_FOLLOWING_SCALE))

    def draw(
        self, surface: pygame.Surface, title: str, *, alpha: float = 1.0, passes: int | None = None
    ) -> None:
        """Draw everything but the key help and the banners."""
        game, world, (width, height) = self.game, self.world, surface.get_size()
        self.area = hud.board_area(self.pen, (width, height), right=WIDTH if self.inspector else 0)
        self._renew_fog()
        self._sprites.renew()
        self.view.tiled_scenery = game.tiled_scenery
        canvas = self.view.draw(
            surface.subsurface(self.area),
            alpha=alpha,
            passes=passes,
            seconds=self.seconds,
            under=partial(game.draw_under_world, world),
            image_for=partial(game.image_for_entity, world)
            if has_own(game, "image_for_entity")
            else None,
        )
        game.annotate(world, canvas)
        if self.inspector:
            self.inspector.mark(canvas, world, passes)
            if self.area.right < width:
                panel = surface.subsurface(
                    self.area.topright, (width - self.area.right, self.area.height)
                )
                self.inspector.draw_panel(self.pen, panel, world, passes)
        if self.area.top:
            hud.draw_heading(self.pen, surface, title, game.hint, game.status(world))

    def draw_ending(self, surface: pygame.Surface, outcome: str, detail: str) -> None:
        """Draw the banner that says how the game ended."""
        heading, color = _ENDINGS[outcome]
        hud.draw_banner(self.pen, surface.subsurface(self.area), heading, detail, color)

    def doubt_fog(self) -> None:
        """Have the game asked for its fog again, since it may have changed a resource."""
        self._fog_moment = None

    def _renew_fog(self) -> None:
        """The game is asked only when its world may have changed."""
        game, world = self.game, self.world
        if (moment := (world.report, probe.revision(world))) != self._fog_moment:
            in_sight = game.fog_cells_in_sight(world)
            if in_sight is not None or self._has_fog:
                self.view.set_fog(in_sight, game.fog_cells_remembered(world))
            self._fog_moment, self._has_fog = moment, in_sight is not None
