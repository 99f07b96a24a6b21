"""The level editor, worked through its events."""

import multiprocessing
import os
import sys
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from desk import Desk

from jostle.demos import user_code
from jostle.demos.common import LEVELS
from jostle.demos.editor.project import Project
from jostle.demos.editor.search import Search, Verdict
from jostle.engine import FileError
from jostle.engine.levels import read_levels

pygame = pytest.importorskip("pygame")
Editor = pytest.importorskip("jostle.demos.editor.editor").Editor

GAME, FILE = Path("crates/game.py"), Path("crates/levels.toml")


class NoSearch:
    verdict = Verdict()
    ask = update = start_afresh = close = lambda *_: None


class Painter(Desk):
    def paint(self, character, *cells, button=1):
        self.picture()
        picture, size = self.loop.picture, self.surface.get_size()
        pixels = [(x, y) for x in range(0, size[0], 9) for y in range(70, size[1] - 60, 9)]
        self.click(next(pixel for pixel in pixels if picture.swatch_at(pixel) == character))
        first, *rest = (
            next(x for x in pixels if picture.area.collidepoint(x) and picture.cell_at(x) == cell)
            for cell in cells
        )
        self.send("MOUSEBUTTONDOWN", pos=first, button=button)
        for pixel in rest:
            self.send("MOUSEMOTION", pos=pixel)
        self.send("MOUSEBUTTONUP", pos=first, button=button)

    def until(self, words):
        deadline = time.monotonic() + 120
        self.loop.update(0)
        while words not in self.loop.search.verdict.words:
            assert time.monotonic() < deadline, self.loop.search.verdict
            time.sleep(0.02)
            self.loop.update(0.02)

    @property
    def said(self):
        self.picture()
        return self.loop.message[0]


@pytest.fixture
def edit(jostle, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    pygame.display.init()
    jostle("new", "crates")
    yield lambda path=GAME, search=None: Painter(
        pygame, Editor(Project(str(path), 1, None), search or NoSearch())
    )
    user_code.forget_modules(str(GAME))
    pygame.quit()


def change(path, old, new):
    text = path.read_text()
    assert old in text
    stamp = path.stat().st_mtime_ns
    path.write_text(text.replace(old, new, 1))
    os.utime(path, ns=(stamp + 10**9,) * 2)


def test_a_level_is_spoilt_mended_watched_saved_and_verified(edit, jostle):
    with closing(Search()) as search:
        desk = edit(search=search)
        desk.until("solvable in 3 moves")
        desk.paint("#", (4, 1), (4, 3))
        desk.until("no solution")
        assert search.verdict.stored_solution_fails
        desk.paint("#", (4, 1), (4, 2), button=3)
        desk.paint("$", (2, 2))
        desk.paint(" ", (3, 2))
        desk.until("solvable in 3 moves")
        desk.tap("z", "z")
        desk.paint(" ", (1, 2))
        desk.paint("@", (1, 1))
        desk.until("solvable in 4 moves")
        desk.tap("v", then=2)
        assert desk.loop.trial.game.outcome(desk.loop.trial.world) == "won"
        desk.tap("escape", "k", "s", "escape")
        assert not desk.loop.running and not search.verdict.stored_solution_fails
    assert not multiprocessing.active_children()
    assert jostle("verify", GAME).status == 0 and 'solution = "DRRR"' in FILE.read_text()


def test_a_search_that_hangs_in_the_games_code_is_replaced(edit):
    change(GAME, "        player = ", "        while not world.at((3, 1)): pass\n        player = ")
    with closing(Search()) as search:
        desk = edit(search=search)
        desk.paint("#", (1, 1))
        for _ in range(100):
            desk.wait(0.02), time.sleep(0.02)
        desk.paint("#", (3, 1))
        desk.until("solvable")


@pytest.mark.parametrize(("mark", "ending"), [("", "\n"), ("\ufeff", "\r\n")])
def test_saving_changes_only_what_was_edited(edit, mark, ending):
    text = (
        FILE.read_text().replace("map = '''\n#######\n", "# Mine\nmap   = '''\n#######\n")
        + "# End\n"
    )
    FILE.write_bytes((mark + text.replace("\n", ending)).encode())
    desk = edit()
    desk.tap("page down")
    desk.paint("#", (5, 1))
    desk.tap("s")
    assert (
        FILE.read_bytes()
        == (mark + text.replace("#@    #", "#@   ##").replace("\n", ending)).encode()
    )
    assert sorted(path.name for path in FILE.parent.iterdir() if path.is_file()) == [
        "game.py",
        "levels.toml",
        "test_game.py",
    ]


@pytest.mark.parametrize(
    "drawing",
    [
        "'''\n    @$.\n    # #\n    '''",
        '"""\n@$.\n# #"""',
        '"@$.\\n# #"',
        "'''@$.\n# #'''",
        '"""\n\n@$.\n# #\n\n"""',
    ],
)
def test_a_map_keeps_its_quotes_and_its_indent(edit, drawing):
    FILE.write_text(text := f"map = {drawing}  # mine\ntitle = 'x'\n")
    desk = edit()
    desk.paint("#", (1, 1))
    desk.tap("s")
    assert FILE.read_text() == text.replace("# #", "###")


@pytest.mark.parametrize("name", ["lasers-3-fences", "stealth", "snake-1-first-bite", "factory"])
def test_a_level_of_one_file_can_be_resized_and_gain_a_second(edit, name):
    (path := Path("a.toml")).write_text((LEVELS / f"{name}.toml").read_text())
    (old,), desk = read_levels(path).levels, edit(path)
    desk.tap("n", "down", "right")
    desk.paint("#", (old.width, old.height))
    desk.tap("s")
    first, second = read_levels(path).levels
    assert first == old and (second.title, second.solution) == ("Level 2", "")
    assert (second.width, second.height) == (old.width + 1, old.height + 1)
    assert (second.legend, second.lines, second.gravity) == (old.legend, old.lines, old.gravity)
    assert not desk.said.startswith("Not")


def test_the_top_left_edges_move_with_shift_and_a_margin_of_spaces_moves_nothing(edit):
    desk = edit()
    before = desk.loop.draft
    desk.tap("left", "up", mod=pygame.KMOD_SHIFT)
    assert desk.loop.draft.size == (9, 6) and not desk.loop.project.has_unsaved_work
    desk.paint("#", (2, 2))
    assert desk.loop.draft.map_rows[1] == "##     #"
    desk.tap("z", "z", "z")
    assert desk.loop.draft == before
    desk.tap("y", "y", "y", "n", "s", "z", "z", "s")
    assert len(read_levels(FILE).levels) == 3


def test_a_change_elsewhere_is_reloaded_and_kept_beside_ours(edit):
    desk = edit()
    desk.paint("#", (1, 1))
    change(FILE, "#@    #", "#@   ##")
    desk.tap("s")
    assert "##     #" in FILE.read_text() and "#@   ##" in FILE.read_text()


@pytest.mark.parametrize("answer", ["c", "d", "escape"])
def test_a_change_to_the_same_level_is_never_overwritten(edit, answer):
    desk = edit()
    desk.paint("#", (1, 1))
    change(FILE, "#@ $ . #", "#@$  . #")
    theirs = FILE.read_text()
    desk.tap("s")
    assert "changed elsewhere" in desk.said
    desk.tap(answer, "s")
    copies = [path.read_text() for path in FILE.parent.glob("levels-unsaved-*.toml")]
    assert FILE.read_text() == theirs and ["##     #" in text for text in copies] == [True] * (
        answer == "c"
    )
    assert desk.loop.project.has_unsaved_work == (answer == "escape")


@pytest.mark.parametrize(
    ("path", "good", "bad", "cause"),
    [
        (GAME, '"blue"', '"blue', "game.py:18: SyntaxError"),
        (FILE, '"First push"', '"First', "levels.toml:5: invalid TOML"),
    ],
)
def test_a_broken_edit_is_shown_and_the_last_good_version_stays(edit, path, good, bad, cause):
    desk = edit()
    before = desk.picture()[:, :250]
    change(path, good, bad)
    desk.wait(0.5)
    assert cause in desk.said and (desk.picture()[:, :250] == before).all()
    desk.tap("p", "right", "z", then=0.2)
    assert desk.loop.trial
    desk.tap("escape")
    change(path, bad, '"red"')
    desk.wait(0.5)
    assert desk.said == "Reloaded." and (desk.picture()[:, :250] != before).any()


def test_a_file_that_is_broken_elsewhere_is_not_overwritten(edit):
    desk = edit()
    desk.paint("#", (1, 1))
    change(FILE, '"First push"', '"First')
    desk.tap("s")
    assert desk.said.startswith("Not saved") and "##     #" not in FILE.read_text()


def test_errors_of_the_games_rules_are_shown_and_end_nothing(edit):
    change(GAME, "player = world.first(Player)", "player = world.query(Player)[0][0]")
    desk = edit()
    desk.paint(" ", (1, 2))
    desk.tap("p", "up")
    assert not desk.loop.trial and "game.py:27: IndexError" in desk.said


@pytest.mark.parametrize(
    ("answer", "is_running", "is_saved"),
    [("s", False, True), ("d", False, False), ("escape", True, False)],
)
def test_quitting_asks_about_unsaved_work(edit, answer, is_running, is_saved):
    desk = edit()
    desk.paint("#", (1, 1))
    desk.send("QUIT")
    assert desk.loop.running and "unsaved" in desk.said
    desk.tap(answer)
    assert (desk.loop.running, "##     #" in FILE.read_text()) == (is_running, is_saved)


def test_an_empty_map_is_not_saved(edit):
    project = (desk := edit()).loop.project
    project.drafts = (replace(project.drafts[0], rows=(" ",)), *project.drafts[1:])
    desk.tap("s")
    assert "level 1: the map is empty" in desk.said and "#@ $ . #" in FILE.read_text()


def test_what_cannot_be_edited_is_refused(edit, jostle):
    change(GAME, 'CratesGame.levels_from("levels.toml")', '[CratesGame("@")]')
    with pytest.raises(FileError, match="level 1 comes from no TOML file"):
        edit()
    ran = jostle("edit", LEVELS / "tug.toml")
    assert ran.status == 2 and "no display" in ran.err


def level_text(title, drawing="#@$.#", more=""):
    return f'[[levels]]\ntitle = "{title}"\nmap = "{drawing}"\n{more}'


def test_a_map_with_lines_cannot_lose_its_left_edge(edit):
    FILE.write_text(text := level_text("A", more="lines = [{ points = [[2, 0], [2, 1]] }]\n"))
    desk = edit()
    desk.paint(" ", (0, 0))
    desk.tap("s")
    assert "lines count from the top left" in desk.said and FILE.read_text() == text


def test_drafts_follow_their_levels_when_the_file_gains_one_above(edit):
    ours = level_text("A", more='hint = "of A"\n')
    FILE.write_text(ours)
    desk = edit()
    desk.paint(".", (4, 0))
    desk.tap("n")
    FILE.write_text(level_text("B", more='hint = "of B"\n') + ours)
    desk.tap("s")
    saved = [(game.hint, game.level.rows[0]) for game in user_code.levels_in(str(GAME))]
    assert saved == [("of B", "#@$.#"), ("of A", "#@$.."), ("of A", "#@$..")]
    assert desk.loop.project.index == 2


def test_a_new_module_is_loaded_once_it_is_mended_and_after_each_edit(edit, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    project, helper = edit().loop.project, GAME.with_name("hints.py")
    helper.write_text("NUMBER = (")
    change(GAME, "\nlevels = ", "\nfrom hints import NUMBER\nCratesGame.number = NUMBER\nlevels = ")
    assert not project.refresh() and "hints.py:1: SyntaxError" in project.fault
    for number in 1, 2:
        helper.write_text(f"NUMBER = {number}")
        os.utime(helper, ns=(number, number))  # which is the same second
        assert project.refresh() and project.version.games[0].number == number
    assert not project.refresh()


def test_a_first_solution_goes_beside_its_map_and_no_other_text_changes(edit):
    first, second = level_text("a\xa0b"), "\n# the second\n" + level_text("B")
    FILE.write_text(first + second, "utf-8")
    project = edit().loop.project
    project.drafts = replace(project.drafts[0], solution="R"), project.drafts[1]
    project.save()
    assert FILE.read_text("utf-8") == f'{first}solution = "R"\n{second}'


def test_a_new_level_does_not_take_a_shared_solution(edit):
    FILE.write_text('solution = "R"\n' + level_text("A"))
    edit().tap("n", "s")
    assert [game.solution for game in user_code.levels_in(str(GAME))] == ["R", ""]


def test_a_misspelt_component_is_a_broken_edit_and_fails_verify(edit, jostle):
    FILE.write_text('[legend]\n"$" = { Body = {}, Crate = {} }\n' + level_text("A"))
    desk = edit()
    before = desk.picture()[:, :250]
    change(FILE, "Crate", "Crait")
    desk.wait(0.5)
    assert "levels.toml:2: unknown component 'Crait'" in desk.said
    assert (desk.picture()[:, :250] == before).all() and jostle("verify", GAME).status == 2
