"""Sokoban boards as a Gymnasium vector environment. It needs the extra `jostle[gymnasium]`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..engine import InvalidValue, StateError
from ..engine.levels import SokobanLevel
from .boards import Boards, writable

try:
    from gymnasium import spaces
    from gymnasium.vector import AutoresetMode, VectorEnv
    from gymnasium.vector.utils import batch_space
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        'this demo needs Gymnasium: pip install "jostle[gymnasium]"'
    ) from error

Array = NDArray[Any]
STEP_REWARD, BOX_REWARD, WIN_REWARD = -0.1, 1.0, 10.0
_COLORS = np.array([(96, 104, 120), (40, 110, 70), (200, 120, 30), (40, 120, 230)], np.uint8)
_PIXELS = 8


class SokobanVectorEnv(VectorEnv[Array, Array, Array]):
    """This is `num_envs` games of Sokoban in one world: by default, one for each level.

    An action is 0 to 3, for up, down, left and right. An observation is four planes of 0 and 1:
    walls, goals, boxes and the player. Each episode draws a level at random or, without `shuffle`,
    board i keeps to level i, going round. An episode is truncated after `max_steps`, or if a piece
    leaves the board. The step after an episode's last ignores its action, and begins the next.
    """

    metadata = {
        "autoreset_mode": AutoresetMode.NEXT_STEP,
        "render_modes": ["rgb_array"],
        "render_fps": 8,
    }

    def __init__(
        self,
        levels: Sequence[SokobanLevel],
        num_envs: int | None = None,
        *,
        max_steps: int = 200,
        shuffle: bool = True,
        render_mode: str | None = None,
    ) -> None:
        if max_steps < 1:
            raise InvalidValue(f"max_steps must be 1 or more, not {max_steps}")
        if render_mode not in (None, "rgb_array"):
            raise InvalidValue(f'render_mode must be None or "rgb_array", not {render_mode!r}')
        self.boards = Boards(levels, num_envs)
        self.num_envs = len(self.boards.levels)
        self.render_mode = render_mode
        planes, self._loose, _ = self.boards.look()
        self.single_observation_space = spaces.Box(0, 1, planes.shape[1:], np.uint8)
        self.single_action_space = spaces.Discrete(4)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._level_count, self._max_steps, self._shuffle = len(levels), max_steps, shuffle
        self._steps = np.zeros(self.num_envs, np.int64)
        self._ended: Array | None = None

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(writable(state))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """Begin an episode on each board, or on those that `options["reset_mask"]` is true for."""
        chosen = np.ones(self.num_envs, bool)
        if options and "reset_mask" in options:
            chosen = self._for_each_board("reset_mask", options["reset_mask"], "b")
        super().reset(seed=seed)
        self._begin(chosen)
        self._ended = ~chosen & (True if self._ended is None else self._ended)
        planes, self._loose, _ = self.boards.look()
        return planes, self._info()

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        """Make one move on each board.

        Each step costs 0.1. A box that comes onto a goal gives 1, one that leaves takes 1, and the
        win gives 10.
        """
        if (fresh := self._ended) is None:
            raise StateError("call reset before the first step")
        ways = self._for_each_board("actions", actions, "iu")
        if len(bad := np.flatnonzero((ways < 0) | (ways > 3))):
            raise InvalidValue(f"actions[{bad[0]}] must be from 0 to 3, not {ways[bad[0]]}")
        self.boards.move(ways.astype(np.int64))
        self._steps += 1
        self._begin(fresh)
        planes, loose, on_board = self.boards.look()
        won = (loose == 0) & ~fresh
        rewards = STEP_REWARD + BOX_REWARD * (self._loose - loose) + WIN_REWARD * won
        rewards[fresh] = 0
        truncated = ~won & ((self._steps >= self._max_steps) | ~on_board)
        self._loose, self._ended = loose, won | truncated
        return planes, rewards, won, truncated, self._info()

    def render(self) -> tuple[Any, ...] | None:
        """Return an RGB picture of each board, if `render_mode` asks for that."""
        if self.render_mode is None:
            return None
        pictures = np.einsum("npyx,pc->nyxc", self.boards.look()[0], _COLORS, dtype=np.int32)
        return tuple(pictures.clip(16, 255).astype(np.uint8).repeat(_PIXELS, 1).repeat(_PIXELS, 2))

    def _begin(self, chosen: Array) -> None:
        if len(boards := np.flatnonzero(chosen)):
            levels = boards % self._level_count
            if self._shuffle:
                levels = self.np_random.integers(self._level_count, size=len(boards))
            self.boards.lay(boards, levels)
            self._steps[boards] = 0

    def _info(self) -> dict[str, Any]:
        return {"level": self.boards.levels.copy(), "_level": np.ones(self.num_envs, bool)}

    def _for_each_board(self, name: str, values: Any, kinds: str) -> Array:
        array = np.asarray(values)
        if array.shape != (self.num_envs,) or array.dtype.kind not in kinds:
            wanted = f"{self.num_envs} {'truth values' if kinds == 'b' else 'whole numbers'}"
            raise InvalidValue(f"{name} must be {wanted}, not {array.shape} of {array.dtype}")
        return array
