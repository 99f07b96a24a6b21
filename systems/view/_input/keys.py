"""The names of keys, and what the loop makes of each."""

import pygame

from ....components import Direction
from .layouts import WASD

Meaning = Direction | str
"""A direction, the name of one of the loop's commands, or "" for nothing."""

_ARROWS = pygame.K_UP, pygame.K_DOWN, pygame.K_LEFT, pygame.K_RIGHT
_KEYPAD = pygame.K_KP_8, pygame.K_KP_2, pygame.K_KP_4, pygame.K_KP_6
MEANINGS: dict[int, Meaning] = {
    **dict(zip(_ARROWS + _KEYPAD + WASD, [*Direction] * 3, strict=True)),
    pygame.K_SPACE: "wait",
    pygame.K_KP_5: "wait",
    pygame.K_z: "undo",
    pygame.K_y: "redo",
    pygame.K_r: "restart",
    pygame.K_F5: "save",
    pygame.K_F9: "load",
    pygame.K_m: "levels",
    pygame.K_n: "next level",
    pygame.K_b: "last level",
    pygame.K_RETURN: "go on",
    pygame.K_i: "inspect",
    pygame.K_PERIOD: "one tick",
    pygame.K_COMMA: "one pass",
    pygame.K_p: "pause",
    pygame.K_EQUALS: "zoom in",
    pygame.K_MINUS: "zoom out",
    pygame.K_0: "fit",
    pygame.K_ESCAPE: "quit",
}
