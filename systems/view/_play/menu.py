"""The level menu, and the file in which it remembers what has been won."""

import json
import os
from pathlib import Path
from typing import Literal

import pygame

from ....components import Direction
from .._input.controls import Stroke
from .._paint.colors import BLACK, PALETTE, PANEL, WHITE
from .._paint.text import Lettering
from . import hud
from .hud import GRAY, KEYCAP, PAD

_CARD_WIDTH, _CARD_HEIGHT, _GAP = 250, 52, 10
_MOST_BYTES = 64 << 20


class Progress:
    """Progress knows a level by its number and its title, so one that is replaced starts afresh."""

    def __init__(self, path: Path, titles: list[str]) -> None:
        self._path, self._titles = path, titles
        self._won = self._read() or set()

    def is_won(self, index: int) -> bool:
        """Tell whether a level has ever been won."""
        return (index + 1, self._titles[index]) in self._won

    def note_win(self, index: int) -> None:
        """Remember a win. It raises `OSError` if the file cannot be written."""
        if self.is_won(index):
            return
        self._won.add((index + 1, self._titles[index]))
        if (stored := self._read()) is None:  # whatever else it is, it is not ours to lose
            os.replace(self._path, self._path.with_suffix(".damaged"))
        self._won |= stored or set()  # another window may have won some too
        self._path.parent.mkdir(parents=True, exist_ok=True)
        temporary = self._path.with_suffix(f".{os.getpid()}.tmp")
        temporary.write_text(json.dumps({"version": 1, "won": sorted(self._won)}) + "\n", "utf-8")
        os.replace(temporary, self._path)

    def _read(self) -> set[tuple[int, str]] | None:
        """Return the wins in the file, or None if it is damaged."""
        try:
            if not self._path.is_file():
                return set()
            with self._path.open("rb") as file:
                won = json.loads(file.read(_MOST_BYTES))["won"]
            return {(int(number), str(title)) for number, title in won}
        except (OSError, ValueError, TypeError, KeyError, OverflowError, RecursionError):
            return None


class Menu:
    """The menu shows a card for each level, a page at a time."""

    def __init__(self, titles: list[str], progress: Progress, chosen: int) -> None:
        self.chosen = chosen
        self._titles, self._progress = titles, progress
        self._columns = 1
        self._cards: dict[int, pygame.Rect] = {}

    def press(self, stroke: Stroke) -> Literal["moved", "chosen", "closed", ""]:
        """Answer a key, a pad's button or a click, and say what it has done."""
        if isinstance(stroke.meaning, Direction):
            self._move(stroke.meaning)
            return "moved"
        if stroke.name == "mouse1":
            under = [k for k, card in self._cards.items() if card.collidepoint(stroke.event.pos)]
            self.chosen = under[0] if under else self.chosen
            return "chosen" if under else ""
        if stroke.meaning in ("go on", "wait", "confirm"):
            return "chosen"
        return "closed" if stroke.meaning in ("quit", "levels", "undo") else ""

    def scroll(self, event: pygame.event.Event) -> None:
        """Answer the mouse's wheel."""
        if event.type == pygame.MOUSEWHEEL and event.y:
            self._move(Direction.UP if event.y > 0 else Direction.DOWN)

    def _move(self, direction: Direction) -> None:
        """Choose the neighbouring card, or the first or the last if there is none."""
        wanted = self.chosen + direction.dx + direction.dy * self._columns
        self.chosen = min(max(wanted, 0), len(self._titles) - 1)

    def draw(self, pen: Lettering, surface: pygame.Surface) -> None:
        """Draw the page that has the chosen card, between the bars."""
        self._draw_page(pen, surface, area := hud.board_area(pen, surface.get_size()))
        if area.top:
            count = len(self._titles)
            status = f"{sum(map(self._progress.is_won, range(count)))} of {count} won"
            hud.draw_heading(pen, surface, "Levels", "", status)
            hud.draw_keys(pen, surface, [("Arrows", "choose"), ("Enter", "play"), ("Esc", "back")])

    def _draw_page(self, pen: Lettering, surface: pygame.Surface, area: pygame.Rect) -> None:
        surface.fill(BLACK, area)
        inner, gap = area.inflate(-2 * pen.px(PAD), -2 * pen.px(PAD)), pen.px(_GAP)
        self._columns = max((inner.width + gap) // (pen.px(_CARD_WIDTH) + gap), 1)
        across, down = (inner.width + gap) // self._columns, pen.px(_CARD_HEIGHT) + gap
        page = self._columns * max((inner.height + gap) // down, 1)
        first, self._cards = self.chosen // page * page, {}
        for index in range(first, min(first + page, len(self._titles))):
            row, column = divmod(index - first, self._columns)
            card = pygame.Rect(
                inner.x + column * across, inner.y + row * down, across - gap, down - gap
            )
            self._cards[index] = card
            self._draw_card(pen, surface, index, card)

    def _draw_card(
        self, pen: Lettering, surface: pygame.Surface, index: int, card: pygame.Rect
    ) -> None:
        px, is_won = pen.px, self._progress.is_won(index)
        pygame.draw.rect(
            surface, KEYCAP if index == self.chosen else PANEL, card, border_radius=px(9)
        )
        if index == self.chosen:
            pygame.draw.rect(surface, PALETTE["blue"], card, px(2), border_radius=px(9))
        number = pen.write(
            surface, str(index + 1), 22, GRAY, midleft=(card.x + px(14), card.centery)
        )
        title, room = self._titles[index][:80] or "Untitled", card.right - number.right - px(50)
        while len(title) > 4 and pen.width(title, 22) > room:
            title = title[:-4] + "..."
        pen.write(surface, title, 22, WHITE, midleft=(number.right + px(10), card.centery))
        if is_won:
            tick = [
                (card.right - px(x), card.centery + px(y)) for x, y in ((32, 0), (26, 6), (15, -7))
            ]
            pygame.draw.lines(surface, PALETTE["green"], False, tick, px(4))
