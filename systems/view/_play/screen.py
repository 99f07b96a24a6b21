"""The whole picture of a game: its board, the bars and the inspector."""

import pygame

from ....engine import World
from ....engine._seams import for_view as probe
from .._paint.colors import PALETTE
from .._rules.game import Game
from .._scene.view import View
from . import hud
from .inspector import WIDTH, Inspector

_SMALLEST_PLAYABLE, _FOLLOWING_SCALE = 14, 32  # pixels to a cell
_ENDINGS = {"won": ("Solved", PALETTE["green"]), "lost": ("Game over", PALETTE["red"])}


class Screen:
    """A screen lays out and draws one game's board, heading and inspector."""

    def __init__(self, game: Game, world: World) -> None:
        self.game, self.world = game, world
        if game.rate is None:
            self.view = View(world, sprites=game.sprites)
        else:  # what moves in every tick would pulse if each move were eased
            self.view = View(world, sprites=game.sprites, easing=lambda alpha: alpha)
        self.inspector: Inspector | None = None
        self.area = pygame.Rect(0, 0, 1, 1)
        """Where the board was last drawn."""
        self._fog_moment: object = None
        self._has_fog = False
        self.view.fit(game.bounds)

    def frame_level(self, size: tuple[int, int]) -> None:
        """Fit the level, or follow its player if that would make it too small to play."""
        self.view.camera.resize(hud.board_area(size).size)
        self.view.fit(self.game.bounds)
        player = self.game.player(self.world)
        if player is not None and self.view.camera.scale < _SMALLEST_PLAYABLE:
            self.view.camera.follow(player, scale=_FOLLOWING_SCALE)

    def draw(
        self, surface: pygame.Surface, title: str, *, alpha: float = 1.0, passes: int | None = None
    ) -> None:
        """Draw everything but the key help and the banners."""
        width, height = surface.get_size()
        self.area = hud.board_area((width, height), right=WIDTH if self.inspector else 0)
        self._renew_fog()
        canvas = self.view.draw(surface.subsurface(self.area), alpha=alpha, passes=passes)
        self.game.annotate(self.world, canvas)
        if self.inspector:
            self.inspector.mark(canvas, self.world, passes)
            if self.area.right < width:
                panel = surface.subsurface(self.area.topright, (WIDTH, self.area.height))
                self.inspector.draw_panel(panel, self.world, passes)
        if self.area.top:
            hud.draw_heading(surface, title, self.game.hint, self.game.status(self.world))

    def _renew_fog(self) -> None:
        """The game is asked only when its world may have changed."""
        game, world = self.game, self.world
        if (moment := (world.report, probe.revision(world))) != self._fog_moment:
            in_sight = game.fog_cells_in_sight(world)
            if in_sight is not None or self._has_fog:
                self.view.set_fog(in_sight, game.fog_cells_remembered(world))
            self._fog_moment, self._has_fog = moment, in_sight is not None

    def draw_ending(self, surface: pygame.Surface, outcome: str, detail: str) -> None:
        """Draw the banner that says how the game ended."""
        heading, color = _ENDINGS[outcome]
        hud.draw_banner(surface.subsurface(self.area), heading, detail, color)
