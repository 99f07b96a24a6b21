"""`play`, in a form that can be imported without pygame."""

import os
from collections.abc import Sequence

from .systems import view
from .systems.game import Game


def play(
    games: Game | Sequence[Game],
    *,
    first: int = 0,
    size: tuple[int, int] = (1120, 760),
    save_folder: str | os.PathLike[str] = ".",
    record: str | os.PathLike[str] | None = None,
) -> None:
    """Open a window, and play a game or a list of levels: `jostle.systems.view.play`."""
    view.play(games, first=first, size=size, save_folder=save_folder, record=record)
