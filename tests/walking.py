"""A game that only walks, and a session that plays it on a surface."""

from jostle.components import Body, Look, Position
from jostle.engine import World
from jostle.systems import physics, view
from jostle.systems.view import Game


class Walk(Game):
    """The player starts at (0, 0), and wins at x = 2."""

    bounds = (-3, -3, 4, 3)

    def __init__(self, title="Walk", **attributes):
        vars(self).update(attributes, title=title)

    def start(self):
        world = World(physics())
        world.spawn(Position(0, 0), Body(), Look(sprite="hero" if self.sprites else None))
        return world

    def player(self, world):
        return 1

    def outcome(self, world):
        return "won" if world.get(1, Position).x >= 2 else None


class Session:
    def __init__(self, pygame, games, **options):
        self.pygame, self.loop = pygame, view.Loop(games, **options)
        self.surface = pygame.Surface((640, 480))
        self.wait(0)

    def wait(self, seconds=0.2):
        for _ in range(4):
            self.loop.update(seconds / 4)
        self.loop.draw(self.surface)

    def send(self, kind, **fields):
        self.loop.handle(self.pygame.event.Event(kind, **fields))

    def tap(self, *labels, place=None, mod=0):
        for label in labels:
            key = ord(label) if len(label) == 1 else getattr(self.pygame, f"K_{label}")
            scancode = getattr(self.pygame, f"KSCAN_{place}") if place else 0
            for kind in self.pygame.KEYDOWN, self.pygame.KEYUP:
                self.send(kind, key=key, scancode=scancode, mod=mod)
            self.wait()

    def at(self, x, y):
        column, row = self.loop.view.camera.to_screen((x, y))
        return self.surface.get_at((int(column), int(row) + 68))[:3]

    @property
    def cell(self):
        return self.loop.world.get(1, Position)
