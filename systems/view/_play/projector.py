"""The loop's third job: to show the pictures of each turn, at the game's pace."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from ....engine._seams import for_view as probe
from ...game._game import has_own
from ...game._grid_game import GridGame
from .film import Picture
from .playthrough import Playthrough
from .screen import Screen

_PICTURES_A_SECOND = 9.0  # in a game that has no rate
_MOST_TURNS_A_FRAME = 3
_MOST_TICKS_BEHIND = 3  # in real time; presses would otherwise play out long after they were made


class Request(NamedTuple):
    """A request is what one press has asked to be played."""

    actions: Sequence[Any]
    is_own_key: bool = False
    is_repeat: bool = False
    may_share_a_tick: bool = True


class Projector:
    """A projector shows a picture at a time, and has the next turn played when that is due."""

    def __init__(
        self, run: Playthrough, screen: Screen, held: Callable[[], tuple[str, ...]]
    ) -> None:
        self._run, self._game, self._screen, self._take_held = run, run.game, screen, held
        self.waiting: deque[Request] = deque()
        self.paused = False
        self.was_pressed = False
        """Whether anything has gone down since the last tick, so that undo should return there."""
        self.passes: int | None = None
        """How many of the last tick's passes are shown, while they are being stepped through."""
        self.next_level: int | None = None
        """The level that the game has asked for. No turn is played while there is one."""
        self._picture, self._coming = Picture(), iter(list[Picture]())
        self._shown_for = self._length = 1.0  # in ticks, or else in pictures

    @property
    def alpha(self) -> float:
        """How much of this picture's moves has been shown."""
        return min(self._shown_for / self._length, 1.0)

    @property
    def is_at_rest(self) -> bool:
        """Whether all that is worth seeing of the last turn has been shown."""
        return self._picture.is_tail and (self.alpha == 1 or not self._picture.slides)

    def ask(self, request: Request) -> None:
        """Play some actions: at once, or else in the coming ticks."""
        if self._game.rate:
            self.waiting += [request._replace(actions=[action]) for action in request.actions]
        elif request.actions:
            self.catch_up()
            self.waiting.append(request)
            if not self.paused:
                self._show_next()

    def drop_repeats(self) -> None:
        """Forget what a held key has asked for, or the player would go one cell too far."""
        if any(request.is_repeat for request in self.waiting):
            self.waiting = deque(request for request in self.waiting if not request.is_repeat)

    def advance(self, seconds: float) -> None:
        """Let time pass, and show the pictures that fall due."""
        passed = seconds * (self._game.rate or _PICTURES_A_SECOND)
        if self.paused:
            passed = min(passed, self._length - self._shown_for)
        self._shown_for += passed
        self._screen.timeline.clock += passed
        turns = 0
        while self._shown_for >= self._length and not self.paused and turns < _MOST_TURNS_A_FRAME:
            late = self._shown_for - self._length if self._game.rate else 0.0
            turns += self._picture.still is None
            if not self._show_next(late):
                break
        self._shown_for = min(self._shown_for, self._length)

    def catch_up(self) -> None:
        """Skip to the end of all that has been asked for. A game in real time has no such end."""
        if self._game.rate or self.paused:
            return
        is_heard = any(
            has_own(self._game, hook, GridGame) for hook in ("on_event", "after_live_tick")
        )
        while picture := self._next_picture():
            if picture.still is None or (is_heard and (picture.events or picture.reports)):
                self._show(picture)
        self._shown_for = self._length

    def step_tick(self) -> None:
        """Show the next picture now. If nothing has been asked for, that is of a wait."""
        self.passes = None
        if not (self._show_next() or self._run.outcome or self.next_level is not None):
            self.waiting.append(Request([None]))
            self._show_next()

    def step_pass(self) -> None:
        """Show one more pass of the last tick, or begin the next with none shown."""
        if self.passes is not None and self.passes < len(probe.pass_sizes(self._screen.world)):
            self.passes += 1
        elif not (self._run.outcome and self._picture.still is None):
            self.step_tick()
            self.passes, self._shown_for = 0, self._length

    def jumped(self) -> None:
        """Call when the world has been put into another state."""
        self.waiting.clear()
        self._picture, self._coming = Picture(), iter(())
        self.passes = self.next_level = None
        # In real time, the player gets a whole tick in which to see where things are.
        self._shown_for, self._length = 0.0 if self._game.rate else 1.0, 1.0
        self._screen.cut()

    def _show_next(self, late: float = 0.0) -> bool:
        if picture := self._next_picture():
            self._show(picture, late)
        return picture is not None

    def _next_picture(self) -> Picture | None:
        if self.next_level is not None:
            return None
        while (picture := next(self._coming, None)) is None:
            if not self._play_next_turn():
                return None
        return picture

    def _show(self, picture: Picture, late: float = 0.0) -> None:
        game, screen = self._game, self._screen
        self._picture, self.passes = picture, None
        self._shown_for, self._length = late, picture.share if game.rate else 1.0
        screen.show(picture, late)
        for event in picture.events if isinstance(game, GridGame) else ():
            game.on_event(screen.world, event)  # type: ignore[attr-defined]
        for report in picture.reports:
            game.after_live_tick(screen.world, report)
        if picture.still is None:
            self.next_level = game.level_to_jump_to(screen.world)

    def _play_next_turn(self) -> bool:
        game, run, had_ended = self._game, self._run, self._run.outcome
        actions, by_hand = self._next_actions(), True
        if game.rate and not actions and not run.outcome:
            actions, by_hand = [None], False
            if isinstance(game, GridGame) and has_own(game, "action_of_tick", GridGame):
                actions = [game.action_of_tick(run.world, self._take_held())]
                by_hand, self.was_pressed = self.was_pressed, False
        if actions:
            self._coming = self._until_the_end(run.pictures_of(actions, by_hand=by_hand), had_ended)
        return bool(actions)

    def _until_the_end(self, pictures: Iterator[Picture], had_ended: object) -> Iterator[Picture]:
        """What was asked for before the game ended is not played after it."""
        for picture in pictures:
            if self._run.outcome and not had_ended:
                self.waiting.clear()
            yield picture

    def _next_actions(self) -> list[Any]:
        """Take the next request. A game's keys may have changed since that was made."""
        game, actions = self._game, list[Any]()
        can_share = game.rate and not has_own(game, "turn", GridGame)
        while self.waiting and (not actions or (can_share and self._is_behind())):
            request = self.waiting.popleft()
            if not request.is_own_key or request.actions[0] in game.keys:
                actions += request.actions
        return actions

    def _is_behind(self) -> bool:
        return len(self.waiting) >= _MOST_TICKS_BEHIND and self.waiting[0].may_share_a_tick
