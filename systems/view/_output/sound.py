"""Sounds that are silent, and no error, where nothing can play them."""

import os
from typing import Any

from ....components import _checks as check
from ....engine import FileError, InvalidValue

_MOST_AT_ONCE = 64


class Sound:
    """`Sound` is a WAV or Ogg file, which is loaded when it is first played."""

    def __init__(self, path: str | os.PathLike[str], *, volume: float = 1.0) -> None:
        if not 0 <= check.real("volume", volume) <= 1:
            raise InvalidValue(f"volume must be from 0 to 1, not {volume}")
        self._path, self._volume = os.fspath(path), volume
        self._loaded: Any = None
        self._has_device = True

    def play(self) -> bool:
        """Start the sound, and tell whether there is a device to play it on."""
        if not os.path.isfile(self._path):
            raise FileError(self._path, "there is no such sound file")
        if not self._has_device:
            return False
        import pygame  # only now, so that a game's rules need none

        try:
            if not pygame.mixer.get_init():
                self._loaded = None  # a sound does not outlive the mixer
                pygame.mixer.init()
        except (pygame.error, NotImplementedError):
            self._has_device = False
            return False
        try:
            self._loaded = self._loaded or pygame.mixer.Sound(self._path)
        except pygame.error as error:
            raise FileError(self._path, f"cannot load the sound: {error}") from error
        self._loaded.set_volume(self._volume)
        if pygame.mixer.find_channel() is None and pygame.mixer.get_num_channels() < _MOST_AT_ONCE:
            pygame.mixer.set_num_channels(pygame.mixer.get_num_channels() + 1)
        channel = pygame.mixer.find_channel(True)  # past the limit, the oldest sound gives way
        if channel is not None:
            channel.play(self._loaded)
        return channel is not None
