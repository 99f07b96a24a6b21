"""A game's code and its level file: load them, follow their changes, and save drafts."""

import copy
import inspect
import os
import shutil
import sys
import tomllib
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from ...engine import FileError, InvalidValue, StateError
from ...engine.levels import TextLevel, read_levels
from ...systems.game import Game, GridGame, start_of
from .. import user_code
from ..catalog import game_for
from .drafts import Draft
from .toml_text import with_drafts


class Version(NamedTuple):
    """A version is the level file as it once was, with a game for each of its levels."""

    file: Path
    data: bytes
    games: list[Any]
    is_of_code: bool

    @property
    def drafts(self) -> tuple[Draft, ...]:
        """The levels as the file has them."""
        return tuple(Draft.of(game.level, index) for index, game in enumerate(self.games))

    def legend_of(self, draft: Draft) -> dict[str, object]:
        """Return all that a draft can be painted with."""
        game = self.games[draft.source]
        return {**(game.legend if isinstance(game, GridGame) else {}), **game.level.legend}

    def level_of(self, draft: Draft) -> TextLevel:
        """Return the level that the file would have for a draft."""
        old: TextLevel = self.games[draft.source].level
        if old.lines and draft.corner != (0, 0):
            raise InvalidValue("lines count from the top left, so those edges cannot be empty")
        kept = {name: getattr(old, name) for name in ("lines", "rule", "gravity", "game", "hint")}
        drawing, title = "\n".join(draft.rows), draft.new_title or old.title
        return TextLevel(
            drawing, self.legend_of(draft), title=title, solution=draft.solution, **kept
        )

    def place_of(self, older: "Version", index: int) -> int | None:
        """Return where an older version's level now is, or None if it has changed or gone."""
        before, title = older.drafts[index], older.games[index].level.title
        alike = [k for k, draft in enumerate(self.drafts) if not draft.differs_from(before)]
        alike = [k for k in alike if self.games[k].level.title == title] or alike
        return index if index in alike else alike[0] if len(alike) == 1 else None

    def game_of(self, draft: Draft, level: TextLevel | None = None) -> Game:
        """Return a game like that of the draft's source, for the draft or for another level."""
        model, level = self.games[draft.source], level or self.level_of(draft)
        if not self.is_of_code:
            return game_for(level)
        if len(inspect.signature(type(model)).parameters) == 1 or not isinstance(model, GridGame):
            return type(model)(level)  # type: ignore[no-any-return]
        game = copy.copy(model)  # its other arguments cannot be known, but what they have set can
        vars(game).pop("bounds", None)
        GridGame.__init__(game, level)
        return game


def loaded(path: str, encoding: str | None, chosen: int | Path) -> tuple[Version, int]:
    """Return the chosen level file or that of the level with this number, and the level's index."""
    is_code = user_code.is_code(path)
    if is_code:
        games: list[Any] = user_code.levels_in(path)
    else:
        games = list(map(game_for, read_levels(path, encoding=encoding).levels))
    if isinstance(chosen, Path):
        chosen = next((n for n, game in enumerate(games, 1) if _file_of(game) == chosen), 1)
    if not 1 <= chosen <= len(games):
        raise FileError(path, f"there is no level {chosen}: levels run from 1 to {len(games)}")
    model = games[chosen - 1]
    if (file := _file_of(model)) is None:
        advice = 'put it in one, and write levels = MyGame.levels_from("levels.toml")'
        raise FileError(path, f"level {chosen} comes from no TOML file: {advice}")
    data, ours = file.read_bytes(), [game for game in games if _file_of(game) == file]
    levels: Any = read_levels(file, encoding=encoding, legend=model.level.legend).levels
    if [game.level.rows for game in ours] != [level.rows for level in levels]:
        first = Version(file, data, [model], is_code)  # the game takes only some, or reorders them
        ours = [first.game_of(Draft(0, (), ""), level) for level in levels]
    index = next((k for k, game in enumerate(ours) if game is model), None)
    if index is None:
        index = next((k for k, x in enumerate(levels) if x.rows == model.level.rows), 0)
    return Version(file, data, ours, is_code), index


def _file_of(game: Game) -> Path | None:
    level = getattr(game, "level", None)
    return Path(level.path).resolve() if isinstance(level, TextLevel) and level.path else None


class Project:
    """A project has the last good version of the files, and the drafts made of it."""

    def __init__(self, path: str, level_number: int, encoding: str | None) -> None:
        self.path, self.encoding = path, encoding
        self.version, self.index = loaded(path, encoding, level_number)
        self.drafts = self.version.drafts
        self.fault = ""
        """Why the files, as they now are, cannot be used."""
        self.rival: Version | None = None
        """The level file as it now is, if it has been changed where a draft has too."""
        self._watched = {Path(path), self.version.file, *self._modules().values()}
        self._stamps = self._stamps_now()
        self._text()  # a file that could never be saved is refused before any work is done

    @property
    def has_unsaved_work(self) -> bool:
        """Whether saving would change the file."""
        saved = self.version.drafts
        return len(self.drafts) > len(saved) or any(map(Draft.differs_from, self.drafts, saved))

    def refresh(self) -> bool:
        """Load whatever has changed on disk, and tell whether there is a new version."""
        stamps = self._stamps_now()
        if stamps == self._stamps:
            return False
        modules = {name: sys.modules[name] for name in self._modules()}
        try:
            if self.version.is_of_code:
                user_code.forget_modules(self.path)
            new, _ = loaded(self.path, self.encoding, self.version.file)
            self._check_start(new)
        except Exception as error:
            sys.modules.update(modules)
            self.fault = user_code.described(error, self.path)[0]
            self._stamps = self._stamps_now() | stamps
            return False
        self._watched |= {new.file, *self._modules().values()}
        self.fault = ""
        self._stamps = {path: stamps.get(path, now) for path, now in self._stamps_now().items()}
        merged = self._merged_into(new)
        self.rival = new if merged is None else None
        if merged is not None:
            self._adopt(new, merged)
        return merged is not None

    def drop_drafts(self) -> None:
        """Go back to the file as it is."""
        version, self.rival = self.rival or self.version, None
        self._adopt(version, version.drafts)

    def save(self) -> None:
        """Write the drafts into the file, or raise. Whatever happens, the file stays whole."""
        file, data = self.version.file, self._data()
        temporary = file.with_name(f".{file.name}.{os.getpid()}.tmp")
        try:
            with open(temporary, "wb") as out:
                out.write(data)
                out.flush()
                os.fsync(out.fileno())
            if not file.exists() or file.read_bytes() != self.version.data:
                raise StateError(f"{file.name} has been changed elsewhere")
            shutil.copymode(file, temporary)
            stamp = _stamp_of(temporary)
            os.replace(temporary, file)
        finally:
            temporary.unlink(missing_ok=True)
        games = [self.version.game_of(draft) for draft in self.drafts]
        self.version = self.version._replace(data=data, games=games)
        self.drafts = tuple(Draft(k, x.rows, x.solution) for k, x in enumerate(self.drafts))
        self._stamps[file] = stamp

    def save_a_copy(self) -> Path:
        """Write the drafts into a new file beside the old one, and return its path."""
        file, data = self.version.file, self._data(is_checked=False)
        paths = (file.with_stem(f"{file.stem}-unsaved-{number}") for number in count(1))
        with open(path := next(each for each in paths if not os.path.lexists(each)), "xb") as out:
            out.write(data)
        return path

    def _check_start(self, new: Version) -> None:
        """Raise if the level that is shown could start before a change, and now cannot."""
        index = self.drafts[self.index].source
        try:
            start_of(new.games[min(index, len(new.games) - 1)])
        except Exception:
            if _can_start(self.version.games[index]):
                raise

    def _adopt(self, version: Version, drafts: tuple[Draft, ...]) -> None:
        if self.index < len(self.version.games):
            place = version.place_of(self.version, self.index)
            self.index = self.index if place is None else place
        else:
            self.index += len(version.games) - len(self.version.games)
        self.version, self.drafts = version, drafts
        self.index = min(self.index, len(drafts) - 1)

    def _merged_into(self, new: Version) -> tuple[Draft, ...] | None:
        """Return a new version's drafts with our changes, or None if both have changed a level."""
        if new.file != self.version.file and self.has_unsaved_work:
            return None
        old, merged, taken = self.version.drafts, list(new.drafts), set()
        for index, (before, draft) in enumerate(zip(old, self.drafts, strict=False)):
            if draft == before:
                continue
            place = new.place_of(self.version, index)
            if place is not None and place not in taken:
                merged[place] = replace(draft, source=place)
                taken.add(place)
            elif draft.differs_from(before):
                return None
        for draft in self.drafts[len(old) :]:
            place = new.place_of(self.version, draft.source)
            if place is None and len(new.games) != len(old):
                return None
            merged.append(draft if place is None else replace(draft, source=place))
        return tuple(merged)

    def _text(self) -> str:
        try:
            return self.version.data.decode(self.encoding or "utf-8")
        except UnicodeDecodeError:
            cause = "it is not UTF-8: save it as that, or name its encoding with --encoding"
            raise FileError(self.version.file, cause) from None

    def _data(self, *, is_checked: bool = True) -> bytes:
        """Return the file's new bytes. A draft that would not open again raises."""
        for number, draft in enumerate(self.drafts if is_checked else (), 1):
            try:
                self.version.level_of(draft)
            except InvalidValue as error:
                raise InvalidValue(f"level {number}: {error}") from None
        text = with_drafts(self._text(), self.version.drafts, self.drafts)
        if is_checked:
            tomllib.loads(text.removeprefix("\ufeff"))
        return text.encode(self.encoding or "utf-8")

    def _modules(self) -> dict[str, Path]:
        return user_code.modules_beside(self.path) if self.version.is_of_code else {}

    def _stamps_now(self) -> dict[Path, tuple[int, int] | None]:
        """A module that failed to load is not known to be the game's, so a fault watches all."""
        folder, is_broken = Path(self.path).parent, self.fault and self.version.is_of_code
        others = [*folder.glob("*.py"), *folder.glob("*/*.py")] if is_broken else []
        return {path: _stamp_of(path) for path in (*self._watched, *others)}


def _can_start(game: Game) -> bool:
    try:
        start_of(game)
    except Exception:
        return False
    return True


def _stamp_of(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
