"""What the keys and the mouse do in the editor."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

import pygame

from ...components import Direction, Position
from ...systems.game import actions_in
from ...systems.view import Loop
from .. import user_code
from .drafts import Draft
from .picture import Picture
from .project import Project
from .search import Search

_BETWEEN_LOOKS_AT_THE_DISK, _NOTICE_SECONDS = 0.3, 3.0  # seconds
_PACE_OF_A_SOLUTION = 0.6
_ARROWS = {way.name.lower(): way for way in Direction}
_Drafts = tuple[tuple[Draft, ...], int]
"""All the drafts, and the index of the one that is shown."""


class _Question(NamedTuple):
    """This waits for one of some keys. Escape leaves it unanswered."""

    words: str
    answers: Mapping[str, Callable[[], object]]


class Editor:
    """The editor paints a project's drafts, and plays them in a `Loop`."""

    def __init__(self, project: Project, search: Search, scale: float = 1.0) -> None:
        self.project, self.search, self._scale = project, search, scale
        self.picture = Picture(project, scale)
        self.running = True
        self.trial: Loop | None = None
        """The loop in which the draft is being played, if it is."""
        self._pace = 1.0
        self._brush = self._palette()[0]
        self._stroke: tuple[str, Position] | None = None  # what is being painted, and where last
        self._past: list[_Drafts] = []
        self._future: list[_Drafts] = []
        self._question: _Question | None = None
        self._notice, self._notice_left, self._look_in = ("", ""), 0.0, 0.0

    @property
    def draft(self) -> Draft:
        return self.project.drafts[self.project.index]

    @property
    def message(self) -> tuple[str, str]:
        """What the window says at its foot, and in which colour."""
        if self._question:
            return self._question.words, "yellow"
        if self._notice_left > 0:
            return self._notice
        return self.project.fault or self.picture.fault, "red"

    def handle(self, event: pygame.event.Event) -> None:
        key = _name_of(event) if event.type == pygame.KEYDOWN else None
        if event.type == pygame.QUIT:
            self.trial = None
            self._quit()
        elif self.trial and key == "escape":
            self.trial = None
        elif self.trial:
            self._in_trial(lambda loop: loop.handle(event))
        elif key and self._question:
            self._answer(key, self._question)
        elif key:
            self._press(key, bool(getattr(event, "mod", 0) & pygame.KMOD_SHIFT))
        elif not self._question:
            self._point(event)

    def update(self, seconds: float) -> None:
        """Follow the files and the search."""
        self._notice_left -= seconds
        self._look_in -= seconds
        if self._look_in <= 0 and not self._stroke:
            self._look_in = _BETWEEN_LOOKS_AT_THE_DISK
            self._refresh()
        self.search.ask(self.draft)
        self.search.update(self.project)
        self._in_trial(lambda loop: loop.update(seconds * self._pace))

    def draw(self, surface: pygame.Surface) -> None:
        """Draw the draft, or the game that is being played on it."""
        self._in_trial(lambda loop: loop.draw(surface))
        if not self.trial:
            self.picture.draw(surface, self._palette(), self._brush, self.search.verdict)
            if self.message[0]:
                self.picture.draw_message(surface, *self.message)

    def _press(self, key: str, with_shift: bool) -> None:
        project, palette = self.project, self._palette()
        match key:
            case "up" | "down" | "left" | "right":
                self._resize(_ARROWS[key], is_first_edge=with_shift)
            case "z" | "y":
                self._travel(is_back=key == "z" and not with_shift)
            case "page up" | "page down":
                step = 1 if key == "page down" else -1
                project.index = (project.index + step) % len(project.drafts)
            case "n":
                self._add_level()
            case "p" | "return":
                self._play("")
            case "v" | "k":
                self._use_solution(is_kept=key == "k")
            case "s":
                self._save()
            case "escape":
                self._quit()
            case _ if key.isdecimal() and 0 < int(key) <= len(palette):
                self._brush = palette[int(key) - 1]

    # Painting

    def _palette(self) -> list[str]:
        return [*self.project.version.legend_of(self.draft), self._blank()]

    def _blank(self) -> str:
        version = self.project.version
        has_dots = any("." in row for row in version.games[self.draft.source].level.rows)
        return "." if has_dots and "." not in version.legend_of(self.draft) else " "

    def _point(self, event: pygame.event.Event) -> None:
        if event.type in (pygame.MOUSEBUTTONUP, pygame.WINDOWFOCUSLOST):
            self._end_stroke()
        elif event.type == pygame.MOUSEMOTION and self._stroke:
            self._paint_to(self.picture.cell_at(event.pos), *self._stroke)
        elif event.type == pygame.MOUSEBUTTONDOWN and (swatch := self.picture.swatch_at(event.pos)):
            self._brush = swatch
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button in (
            pygame.BUTTON_LEFT,
            pygame.BUTTON_RIGHT,
        ):
            paints = event.button == pygame.BUTTON_LEFT and self._brush in self._palette()
            self._end_stroke()
            self._past.append((self.project.drafts, self.project.index))
            cell = self.picture.cell_at(event.pos)
            self._paint_to(cell, self._brush if paints else self._blank(), cell)

    def _paint_to(self, end: Position, character: str, start: Position) -> None:
        """A quick hand skips cells, so those between are painted too."""
        draft, (dx, dy) = self.draft, end - start
        steps = max(abs(dx), abs(dy), 1)
        for step in range(steps + 1):
            x, y = start.x + round(dx * step / steps), start.y + round(dy * step / steps)
            draft = draft.painted(x, y, character)
        self._stroke = character, end
        self._put(draft)

    def _end_stroke(self) -> None:
        if self._stroke and self._past[-1][0] == self.project.drafts:
            self._past.pop()
        elif self._stroke:
            self._future.clear()
        self._stroke = None

    def _put(self, draft: Draft) -> None:
        drafts, index = self.project.drafts, self.project.index
        self.project.drafts = (*drafts[:index], draft, *drafts[index + 1 :])

    def _checkpoint(self) -> None:
        self._end_stroke()
        self._past.append((self.project.drafts, self.project.index))
        self._future.clear()

    def _travel(self, is_back: bool) -> None:
        self._end_stroke()
        source, other = (self._past, self._future) if is_back else (self._future, self._past)
        if source and len(source[-1][0]) >= len(self.project.version.games):
            other.append((self.project.drafts, self.project.index))
            drafts, self.project.index = source.pop()
            saved = len(
                self.project.version.games
            )  # a level that was new may have been saved since
            kept = (Draft(k, x.rows, x.solution) for k, x in enumerate(drafts[:saved]))
            self.project.drafts = (*kept, *drafts[saved:])

    def _resize(self, way: Direction, is_first_edge: bool) -> None:
        if is_first_edge and self.project.version.games[self.draft.source].level.lines:
            self._say(
                "This level has lines, whose points count from its top left corner.", "yellow"
            )
        elif (draft := self.draft.with_edge_moved(way, is_first_edge, self._blank())) != self.draft:
            self._checkpoint()
            self._put(draft)

    def _add_level(self) -> None:
        self._checkpoint()
        project, title = self.project, f"Level {len(self.project.drafts) + 1}"
        project.drafts = (*project.drafts, replace(self.draft, solution="", new_title=title))
        project.index = len(project.drafts) - 1

    # Playing

    def _use_solution(self, is_kept: bool) -> None:
        self.search.ask(self.draft)
        if (solution := self.search.verdict.solution) is None:
            self._say("No solution has been found.", "yellow")
        elif is_kept:
            self._checkpoint()
            self._put(replace(self.draft, solution=solution))
            self.search.ask(self.draft)
            self._say(f"The level's solution is now {solution}", "green")
        else:
            self._play(solution)

    def _play(self, moves: str) -> None:
        self._end_stroke()
        try:
            self.trial = Loop(self.project.version.game_of(self.draft), ui_scale=self._scale)
        except Exception as error:
            self._fail(error)
        self._pace = _PACE_OF_A_SOLUTION if moves else 1.0
        self._in_trial(lambda loop: loop.play_actions(list(actions_in(moves))))

    def _in_trial(self, use: Callable[[Loop], object]) -> None:
        """An error in the game's code ends its trial, and not the editor."""
        try:
            if self.trial:
                use(self.trial)
        except Exception as error:
            self._fail(error)

    def _fail(self, error: Exception) -> None:
        self.trial = None
        self._say(user_code.described(error, self.project.path)[0], "red", 4 * _NOTICE_SECONDS)

    # Files

    def _refresh(self) -> None:
        project, drafts, rival = self.project, self.project.drafts, self.project.rival
        if project.refresh():
            self.search.start_afresh()
            if project.drafts != drafts:  # an undo would take back what was done elsewhere
                self._past, self._future = [], []
            self._say("Reloaded.", "green")
        elif project.rival and project.rival is not rival:
            self._ask_about_the_rival()

    def _save(self) -> bool:
        self._end_stroke()
        self._refresh()
        if self.project.rival:
            self._ask_about_the_rival()
            return False
        try:
            if self.project.has_unsaved_work:
                self.project.save()
                self.search.close()  # its process has the levels as they were
        except Exception as error:
            words = f"Not saved: {error}\nC saves a copy beside the file. Esc goes back."
            self._question = _Question(words, {"c": self._save_a_copy})
            return False
        self._say(f"Saved {self.project.version.file.name}", "green")
        return True

    def _save_a_copy(self) -> None:
        try:
            self._say(f"Your levels are in {self.project.save_a_copy().name}", "green", 10)
        except OSError as error:
            self._say(f"Not saved: {error}", "red", 10)
        else:
            if self.project.rival:
                self._drop_drafts()

    def _drop_drafts(self) -> None:
        self.project.drop_drafts()
        self.search.start_afresh()
        self._past, self._future = [], []

    def _ask_about_the_rival(self) -> None:
        self.trial = None
        fact = f"{self.project.version.file.name} has been changed elsewhere, where you have too."
        ways = "C saves yours as a copy, and reloads. D drops yours. Esc decides later."
        answers = {"c": self._save_a_copy, "d": self._drop_drafts}
        self._question = _Question(f"{fact}\n{ways}", answers)

    def _quit(self) -> None:
        if self.project.has_unsaved_work:
            words = "There are unsaved changes.\nS saves and quits. D drops them. Esc goes back."
            self._question = _Question(words, {"s": self._save_and_quit, "d": self._drop_and_quit})
        else:
            self.running = False

    def _save_and_quit(self) -> None:
        self.running = not self._save()

    def _drop_and_quit(self) -> None:
        self.project.drop_drafts()
        self.running = False

    def _answer(self, key: str, question: _Question) -> None:
        if key == "escape" or key in question.answers:
            self._question = None
            question.answers.get(key, lambda: None)()

    def _say(self, words: str, color: str, seconds: float = _NOTICE_SECONDS) -> None:
        self._notice, self._notice_left = (words, color), seconds


def _name_of(event: pygame.event.Event) -> str:
    """A letter of another alphabet goes by its place on a US keyboard."""
    place = getattr(event, "scancode", 0) - pygame.KSCAN_A
    return pygame.key.name(event.key) or (chr(ord("a") + place) if 0 <= place < 26 else "")
