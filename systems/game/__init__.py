"""A game's rules, and playing them with no window. Nothing here needs pygame."""

from ...engine._seams.for_games import actions_in
from ._any_game import each_turn, outcome_of, play_turn, start_of
from ._art import Moment, Scenery, Sprite
from ._game import Game, Outcome
from ._grid_game import GridGame, Press
from ._recordings import Replayed, replay_recording

__all__ = [
    "Game",
    "GridGame",
    "Moment",
    "Outcome",
    "Press",
    "Replayed",
    "Scenery",
    "Sprite",
    "actions_in",
    "each_turn",
    "outcome_of",
    "play_turn",
    "replay_recording",
    "start_of",
]
