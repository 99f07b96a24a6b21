"""Keep a game's level or its player in the picture."""

from ....components import Position
from ....engine import World
from ...game._game import Game, has_own
from ...game._grid_game import GridGame
from .._paint.camera import Box, Camera, checked_box
from .._paint.text import Lettering
from .._scene.view import View, whole_of

_SMALLEST_PLAYABLE, _FOLLOWING_SCALE = 14, 32  # pixels to a cell


class Framing:
    """`Framing` fits the level, or follows its player if that would make it too small to play."""

    def __init__(self, game: Game, view: View, pen: Lettering) -> None:
        self._game, self._view, self._pen = game, view, pen
        self.may_follow = True
        self.is_due = True
        """Whether the level is to be framed afresh when it is next drawn."""
        self._level = game.bounds or whole_of(view)
        self._own_limits: Box | None = None
        self._followed: int | None = None
        self._last_scale = 0.0
        view.fit(self._level)

    def aim(self, size: tuple[int, int]) -> None:
        """Set the camera for a board of this size."""
        camera, game = self._view.camera, self._game
        camera.resize(size)
        has_limits = has_own(game, "camera_limits", GridGame)
        if has_limits:
            self._take_limits(game.camera_limits(self._view.world))  # type: ignore[attr-defined]
        if self.is_due:
            self._frame()
        is_following = camera.following is not None and camera.following == self._followed
        if is_following and (player := game.player(self._view.world)) is not None:
            camera.following = self._followed = player
        camera.limits = self._own_limits if has_limits else self._usual_limits()
        if camera.limits and isinstance(game, GridGame):
            self._stop_zooming_out_at(camera.limits)
        self._last_scale = camera.scale

    def _stop_zooming_out_at(self, limits: Box) -> None:
        camera, whole = self._view.camera, Camera()
        if camera.scale < self._last_scale:
            whole.resize(camera.size)
            whole.fit(limits)
            if camera.scale < (least := min(whole.scale, self._last_scale)):
                camera.zoom(least / camera.scale)

    def _take_limits(self, limits: Box | None) -> None:
        """Limits that change may lead to another floor, which is then framed in its turn."""
        limits = None if limits is None else checked_box("camera_limits", limits)
        before, self._own_limits = self._own_limits, limits
        if limits and limits != before and not self.is_due:
            camera = self._view.camera
            following, scale = camera.following, camera.scale
            self._frame()
            if following is not None and before and _shared(before, limits):
                camera.follow(following, scale=scale)
                self._followed = following

    def _frame(self) -> None:
        view, bounds, limits = self._view, self._game.bounds, self._own_limits
        view.fit((bounds and limits and _shared(bounds, limits)) or limits or bounds)
        self._last_scale = 0.0
        self.is_due, player = False, self._game.player(view.world)
        is_small = view.camera.scale < self._pen.px(_SMALLEST_PLAYABLE)
        if player is not None and is_small and self.may_follow:
            view.camera.follow(player, scale=self._pen.px(_FOLLOWING_SCALE))
            self._followed = player

    def _usual_limits(self) -> Box | None:
        """Return the level, unless the player whom the camera follows has walked out of it."""
        game, level, followed = (
            self._game,
            self._game.bounds or self._level,
            self._view.camera.following,
        )
        if followed is None:
            return game.bounds if isinstance(game, GridGame) else None
        cell = World.get(self._view.world, followed, Position, None)
        if level and cell and not _shared(level, (cell.x, cell.y, cell.x + 1, cell.y + 1)):
            return None
        return level


def _shared(a: Box, b: Box) -> Box | None:
    left, top, right, bottom = max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])
    return (left, top, right, bottom) if left < right and top < bottom else None
