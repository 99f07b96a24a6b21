"""The editor's window: the map as the game draws it, the palette and the bars."""

import contextlib
import textwrap
from functools import partial

import pygame

from ...components import Position
from ...engine import World
from ...engine.levels import TextLevel, spawn_level
from ...systems.game import Game
from ...systems.view import Camera, Canvas, View
from .. import user_code
from .drafts import Draft
from .project import Project, Version
from .search import Verdict

_TOP, _BOTTOM, _SWATCH, _GAP = 68, 58, 52, 10  # these and all other lengths are at a scale of 1
_PANEL, _KEYCAP = "#1b1f2b", "#343b4d"
_HELP = [
    "Click paint,Right click erase,1-9 choose,Arrows resize (Shift: top left),Z undo,Y redo",
    "P play,V view the solution,K keep it,N new level,Page Up/Down other levels,S save,Esc quit",
]


class Sketch:
    """A sketch is a draft's world at its start. If the game fails, the legend alone makes it."""

    def __init__(
        self, version: Version, draft: Draft, path: str, level: TextLevel | None = None
    ) -> None:
        self.fault, self._path = "", path
        self._game: Game | None = None
        world = World()
        try:
            game = version.game_of(draft, level)
            self.view = View(game.start(), sprites=game.sprites, font=game.lettering_font)
            self._game = game
            return
        except Exception as error:
            self.fault = user_code.described(error, path)[0]
        with contextlib.suppress(ValueError, TypeError):
            components = version.games[draft.source].components
            spawn_level(world, level or version.level_of(draft), components=components)
        self.view = View(world)

    def draw(self, surface: pygame.Surface) -> Canvas:
        """Draw the world with the game's own hooks, or without them once one has raised."""
        game, world = self._game, self.view.world
        try:
            if game is None:
                return self.view.draw(surface)
            under, image_for = (
                partial(game.draw_under_world, world),
                partial(game.image_for_entity, world),
            )
            return self.view.draw(surface, under=under, image_for=image_for)
        except Exception as error:
            self.fault, self._game = user_code.described(error, self._path)[0], None
            return Canvas(surface, self.view.camera)


class Picture:
    """`Picture` lays the window out, and knows what is under each pixel."""

    def __init__(self, project: Project, scale: float) -> None:
        self._project, self._scale = project, scale
        self.area = pygame.Rect(0, 0, 1, 1)
        """Where the map was last drawn."""
        self._camera, self._corner = Camera(), (0, 0)
        self._sketch: Sketch | None = None
        self._sketched: tuple[Version, Draft] | None = None
        self._frame = pygame.Surface((0, 0))
        self._frame_is_of: object = None
        self._icons: dict[str, pygame.Surface] = {}
        self._swatches: dict[str, pygame.Rect] = {}

    @property
    def fault(self) -> str:
        """Why the game cannot start or be drawn with this draft."""
        return self._sketch.fault if self._sketch else ""

    def cell_at(self, pixel: tuple[int, int]) -> Position:
        """Return the cell of the draft under a pixel."""
        return self._camera.cell_at((pixel[0] - self.area.x, pixel[1] - self.area.y)) + self._corner

    def swatch_at(self, pixel: tuple[int, int]) -> str | None:
        """Return the character of the palette under a pixel, or None."""
        return next((key for key, box in self._swatches.items() if box.collidepoint(pixel)), None)

    def draw(
        self, surface: pygame.Surface, palette: list[str], brush: str, verdict: Verdict
    ) -> None:
        """Draw all but a message. An unchanged frame is only copied, to spare the processor."""
        project = self._project
        pointer = pygame.mouse.get_pos() if pygame.display.get_init() else None
        about = project.version, project.drafts, project.index, brush, verdict, pointer
        if about != self._frame_is_of or self._frame.get_size() != surface.get_size():
            self._frame, self._frame_is_of = surface.copy(), about
            self._draw_afresh(self._frame, palette, brush, verdict)
        surface.blit(self._frame, (0, 0))

    def _draw_afresh(
        self, surface: pygame.Surface, palette: list[str], brush: str, verdict: Verdict
    ) -> None:
        project, (width, height) = self._project, surface.get_size()
        draft = project.drafts[project.index]
        self._renew(project.version, draft)
        surface.fill(_PANEL)
        left = self._draw_palette(surface, palette, brush, draft)
        self.area = pygame.Rect(
            left, self._px(_TOP), width - left, height - self._px(_TOP + _BOTTOM)
        )
        if min(self.area.size) > 0:
            self._draw_map(surface.subsurface(self.area), draft)
        title = draft.new_title or project.version.games[draft.source].level.title
        unsaved = ", not saved" * project.has_unsaved_work
        about = "{}{}    {} x {}".format(project.version.file.name, unsaved, *draft.size)
        self._write(
            surface, (20, 24), f"{project.index + 1}/{len(project.drafts)}   {title}", "white", 32
        )
        self._write(surface, (20, 50), about, "gray", 22)
        self._write(surface, (-20, 24), verdict.words[-70:], verdict.color, 30)
        if verdict.stored_solution_fails:
            self._write(surface, (-20, 50), "the stored solution does not win", "orange", 22)
        for y, line in zip((-40, -17), _HELP, strict=True):
            self._write(surface, (20, y), line.replace(",", "       "), "gray", 21)

    def draw_message(self, surface: pygame.Surface, message: str, color: str) -> None:
        """Draw a message at the foot of the map."""
        letters = max(int(self.area.width / self._px(9.5)), 20)
        lines = [line for part in message.split("\n") for line in textwrap.wrap(part, letters)][:6]
        box = pygame.Rect(0, 0, self.area.width, self._px(26 * len(lines) + 16))
        box.bottomleft = self.area.bottomleft
        surface.fill(_KEYCAP, box)
        for number, line in enumerate(lines):
            place = box.x / self._scale + 16, box.y / self._scale + 21 + 26 * number
            self._write(surface, place, line, color, 24)

    def _renew(self, version: Version, draft: Draft) -> None:
        before, self._sketched = self._sketched, (version, draft)
        if not before or before[0] is not version or before[1].source != draft.source:
            self._icons.clear()
        if not before or before[0] is not version or before[1] != draft:
            self._sketch = sketch = Sketch(version, draft, self._project.path)
            (left, top), (width, height) = draft.corner, draft.size
            self._corner, self._camera = (left, top), sketch.view.camera
            sketch.view.fit((-left, -top, width - left, height - top))

    def _draw_map(self, surface: pygame.Surface, draft: Draft) -> None:
        assert self._sketch
        canvas = self._sketch.draw(surface)
        pointed, (width, height) = canvas.pointed_cell(), draft.size
        if 0 <= pointed.x + self._corner[0] < width and 0 <= pointed.y + self._corner[1] < height:
            box = *canvas.camera.to_screen(pointed), canvas.camera.scale, canvas.camera.scale
            pygame.draw.rect(surface, "white", box, self._px(2), self._px(6))

    def _draw_palette(
        self, surface: pygame.Surface, palette: list[str], brush: str, draft: Draft
    ) -> int:
        """Return the width that it takes."""
        side, step = self._px(_SWATCH), self._px(_SWATCH + _GAP)
        across = step + self._px(22)
        rows = max((surface.get_height() - self._px(_TOP + _BOTTOM)) // step, 1)
        self._swatches = {}
        for number, character in enumerate(palette):
            column, row = divmod(number, rows)
            box = pygame.Rect(
                self._px(30) + column * across, self._px(_TOP) + row * step, side, side
            )
            self._swatches[character] = box
            surface.blit(self._icon(character, draft, side), box)
            pygame.draw.rect(
                surface, "white" if character == brush else _KEYCAP, box, self._px(2), self._px(6)
            )
            x, y = box.x / self._scale - 18, box.y / self._scale
            self._write(surface, (x, y + 14), str(number + 1) if number < 9 else "", "gray", 20)
            self._write(surface, (x, y + 38), character, "white", 22)
        return self._px(12) + across * ((len(palette) - 1) // rows + 1)

    def _icon(self, character: str, draft: Draft, side: int) -> pygame.Surface:
        if character not in self._icons:
            version, icon = self._project.version, pygame.Surface((side, side))
            legend, source = version.legend_of(draft), version.games[draft.source].level
            if character in legend:
                level = TextLevel(character, legend, game=source.game)
                sketch = Sketch(version, draft, self._project.path, level)
                sketch.view.fit((-1, -1, 2, 2))
                sketch.view.camera = Camera(center=(0.5, 0.5), scale=side * 0.85)
                sketch.draw(icon)
            self._icons[character] = icon
        return self._icons[character]

    def _write(
        self, surface: pygame.Surface, at: tuple[float, float], text: str, color: str, size: int
    ) -> None:
        """A negative coordinate counts from the right or the bottom."""
        camera = Camera(center=(surface.get_width() / 2, surface.get_height() / 2), scale=1)
        camera.resize(surface.get_size())
        x, y = (
            self._px(each) + side * (each < 0) for each, side in zip(at, camera.size, strict=True)
        )
        align = "right" if at[0] < 0 else "left"
        Canvas(surface, camera).text((x, y), text, color, size=self._px(size), align=align)

    def _px(self, length: float) -> int:
        return round(length * self._scale)
