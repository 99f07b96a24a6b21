"""Any game as a Gymnasium environment. It needs the extra `jostle[gymnasium]`."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..components import _checks as check
from ..engine import InvalidType, InvalidValue, StateError, World, spatial
from ..engine._seams.for_view import bounds
from .game._any_game import actions_of, checked_games, outcome_of, play_turn, start_of
from .game._game import Game

try:
    from gymnasium import Env, spaces
except ModuleNotFoundError as error:
    raise ModuleNotFoundError('GameEnv needs Gymnasium: pip install "jostle[gymnasium]"') from error

__all__ = ["GameEnv"]

_REWARDS = {"won": 1.0, "lost": -1.0, None: 0.0}
_PICTURE_SIZE = 480, 360


class GameEnv(Env[NDArray[np.uint8], int]):
    """`GameEnv` plays a game, or one of a list of levels in each episode.

    An observation has a plane of 0 and 1 for each of `types`, as large as the largest level.
    `reward(world)` is asked after each turn; by default a win gives 1, and a loss -1. An episode is
    truncated after `max_steps`. `reset` draws a level, or takes an index: `options={"level": 0}`.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 8}

    def __init__(
        self,
        levels: Game | Sequence[Game],
        types: Sequence[type],
        reward: Callable[[World], float] | None = None,
        max_steps: int = 200,
        *,
        render_mode: str | None = None,
    ) -> None:
        if not (isinstance(types, Sequence) and types):
            raise InvalidValue(f"types must list the component types to observe, not {types!r}")
        if not (reward is None or callable(reward)):
            raise InvalidType(f"reward must be a function of the world, not {reward!r}")
        if render_mode not in (None, "rgb_array"):
            raise InvalidValue(f'render_mode must be None or "rgb_array", not {render_mode!r}')
        self._games, self._types, self._reward = checked_games(levels), list(types), reward
        self._max_steps = check.whole("max_steps", max_steps, 1, check.MAX_AMOUNT)
        self.render_mode = render_mode
        self.actions: list[Any] = []
        """What each index stands for: the `actions` that the levels have at their starts."""
        boxes = []
        for game in self._games:
            world = start_of(game)
            self.actions += [x for x in actions_of(game, world) if x not in self.actions]
            boxes.append(game.bounds or bounds(world) or (0, 0, 1, 1))
        self._corners = np.floor(boxes)[:, :2].astype(np.int64)
        width, height = (np.ceil(boxes)[:, 2:] - self._corners).max(axis=0).astype(int).tolist()
        self._size = width, height
        self.world = world
        """The world of the episode."""
        self._level, self._steps = len(boxes) - 1, -1
        self.action_space = spaces.Discrete(len(self.actions))  # type: ignore[assignment]
        self.observation_space = spaces.Box(0, 1, self._observed().shape, np.uint8)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.uint8], dict[str, Any]]:
        """Begin an episode, with a new call of the game's `start`."""
        super().reset(seed=seed)
        level = (options or {}).get("level", self.np_random.integers(len(self._games)))
        level = check.whole("level", level, 0, len(self._games) - 1)
        self.world, self._level, self._steps = start_of(self._games[level]), level, 0
        return self._observed(), {"level": level}

    def step(self, action: int) -> tuple[NDArray[np.uint8], float, bool, bool, dict[str, Any]]:
        """Play the action with this index. A key that this level lacks is a wait."""
        if self._steps < 0:
            raise StateError("call reset before the first step")
        game, world = self._games[self._level], self.world
        chosen = self.actions[check.whole("action", action, 0, len(self.actions) - 1)]
        if isinstance(chosen, str) and chosen not in [*game.keys, *actions_of(game, world)]:
            chosen = None
        play_turn(game, world, chosen)
        self._steps += 1
        outcome = outcome_of(game, world)
        reward = float(self._reward(world)) if self._reward else _REWARDS[outcome]
        is_cut_short = not outcome and self._steps >= self._max_steps
        return self._observed(), reward, bool(outcome), is_cut_short, {"level": self._level}

    def render(self) -> Any:
        """Return the board as an RGB array, if `render_mode` asks for that. It needs pygame."""
        if self.render_mode is None:
            return None
        from .view._output.stills import pixels_of  # only now, since it needs pygame

        return pixels_of(self._games[self._level], self.world, _PICTURE_SIZE)

    def _observed(self) -> NDArray[np.uint8]:
        corner = self._corners[self._level : self._level + 1]
        return spatial.windows(self.world, corner, self._size, self._types)[0]  # type: ignore[no-any-return]
