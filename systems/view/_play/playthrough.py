"""The loop's second job: to play one level's turns, with undo, saves and a recording."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

from ....engine import History, InvalidValue, Snapshot, saves
from ....engine._seams.for_games import digest_without, watching
from ...game._any_game import outcome_of, play_turn, start_of
from ...game._game import Game, answer, ticks_of_turn
from ...game._grid_game import GridGame
from ...game._recordings import Recorder, ticks_one_by_one
from .._scene.motion import slides_of_tick
from .film import Film, Picture

_UNSEEN = "tick", "next_id", "contacts", "queue"  # a player cannot see these change


class Playthrough:
    """A playthrough is a game and its live world. It knows nothing of time, or of pygame."""

    def __init__(self, game: Game, *, can_undo: bool, recorder: Recorder | None = None) -> None:
        if game.rate is not None and not 0 < game.rate < 1e6:
            raise InvalidValue(f"rate must be None or a number of ticks a second, not {game.rate}")
        self.game, self.world = game, start_of(game)
        self.outcome = outcome_of(game, self.world)
        self._history, self._can_undo, self._recorder = History(self.world), can_undo, recorder
        self._turn_began: tuple[Snapshot, str, int] | None = None

    @property
    def history(self) -> History:
        """The history, with the turn so far entered in it."""
        self._enter_turn()
        return self._history

    def pictures_of(self, actions: Sequence[Any], *, by_hand: bool = True) -> Iterator[Picture]:
        """Play some actions, and give the pictures of what they do.

        A `GridGame` plays them at once. Any other game runs each tick when its picture is asked
        for. With a rate, the actions share a tick, and undo returns to it if it was `by_hand`.
        """
        if self.game.rate and by_hand and self._can_undo:
            self.history.checkpoint()
        if isinstance(self.game, GridGame):
            return iter(self._filmed(actions))
        return self._tick_by_tick(actions)

    def press_after_the_end(self, key: str) -> None:
        """Let a game's `press` answer one of its keys, though it runs no more ticks."""
        self._begin_turn()
        self.game.press(self.world, key)
        self.take_in_changes()

    def take_in_changes(self) -> None:
        """Call when anything but a turn may have changed the world."""
        self.outcome = outcome_of(self.game, self.world)
        if self._recorder:
            self._recorder.follow(self.world)

    def save(self, path: Path) -> None:
        """Save the world, unless the file could not be loaded with `Game.components`."""
        saves.save(self.world, path, components=self.game.components)

    def load(self, path: Path) -> None:
        """Load a save into the world. It can be undone like a move."""
        loaded = saves.load(path, (), self.game.components).snapshot()
        history, before = self.history, self.world.snapshot()
        self.world.restore(loaded)
        history.checkpoint(before)

    def _turns(self, actions: Sequence[Any]) -> Iterator[tuple[Sequence[Any], Any]]:
        """Yield each turn's action, after any others that its tick answers."""
        if self.game.rate:
            yield actions[:-1], actions[-1]
            return
        for action in actions:
            before = self.outcome
            yield (), action
            if self.outcome and not before:
                return

    def _filmed(self, actions: Sequence[Any]) -> list[Picture]:
        with watching(self.world, film := Film(self.world, is_eager=not self.game.rate)):
            for others, action in self._turns(actions):
                film.end_turn()
                self._play(others, action)
        return film.pictures()

    def _tick_by_tick(self, actions: Sequence[Any]) -> Iterator[Picture]:
        for others, action in self._turns(actions):
            if not ticks_one_by_one(self.game):
                self._play(others, action)
                yield Picture(None, slides_of_tick(self.world), (self.world.report,))
                continue
            self._begin_turn()
            with self._recording(action):
                for report in ticks_of_turn(self.game, self.world, action):
                    self.outcome, slides = (
                        outcome_of(self.game, self.world),
                        slides_of_tick(self.world),
                    )
                    is_tail = not slides or bool(self.outcome)
                    yield Picture(None, slides, (report,), is_idle=not slides, is_tail=is_tail)

    def _play(self, others: Sequence[Any], action: Any) -> None:
        if not self.game.rate:
            self._begin_turn()
        with self._recording(action, others):
            for other in others:
                answer(self.game, self.world, other)
            play_turn(self.game, self.world, action)
        has_rhythm = isinstance(self.game, GridGame) and (self.game.period or 1) > 1
        self._enter_turn(counts_time=has_rhythm and action is None)
        self.outcome = outcome_of(self.game, self.world)

    def _recording(self, action: Any, others: Sequence[Any] = ()) -> AbstractContextManager[None]:
        return self._recorder.turn(self.world, action, others) if self._recorder else nullcontext()

    def _begin_turn(self) -> None:
        self._enter_turn()
        if self._can_undo:
            world = self.world
            self._turn_began = world.snapshot(), digest_without(world, *_UNSEEN), world.tick

    def _enter_turn(self, *, counts_time: bool = False) -> None:
        """A turn takes an undo only if it has left the world other than it found it.

        In a game that states a `period`, a wait does that just by taking time.
        """
        if self._turn_began:
            (before, likeness, tick), self._turn_began = self._turn_began, None
            has_waited = counts_time and self.world.tick != tick
            if has_waited or digest_without(self.world, *_UNSEEN) != likeness:
                self._history.checkpoint(before)
