"""What a world tells whoever watches a turn. It keeps nothing for them."""

from .ledger import Placement


class Watcher:
    """A watcher hears of ticks, moves and events while it is among a ticker's `watchers`."""

    follows_moves = False
    """Whether it needs `before_move` and `after_move`, which make each move slower."""

    def before_tick(self) -> None:
        """Hear that a tick is about to begin."""

    def after_tick(self) -> None:
        """Hear that a tick has been completed."""

    def before_move(self, entities: list[int]) -> None:
        """Hear who is about to be moved by `World.move` or, outside a tick, by `World.place`."""

    def after_move(self, placement: Placement) -> None:
        """Hear of such a move, if it was made outside a tick and so is in no report."""

    def hear(self, event: object) -> None:
        """Hear an event that has been emitted."""
