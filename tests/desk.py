"""Work a loop, or the editor, as a person at a desk would."""

FRAME = 1 / 60


class Desk:
    def __init__(self, pygame, loop, size=(640, 480)):
        self.pygame, self.loop, self.surface = pygame, loop, pygame.Surface(size)
        loop.draw(self.surface)

    def send(self, kind, **fields):
        self.loop.handle(self.pygame.event.Event(getattr(self.pygame, kind), **fields))

    def key(self, kind, name, mod=0):
        self.send(kind, key=self.pygame.key.key_code(name), mod=mod, scancode=0)

    def tap(self, *names, mod=0, then=0.0):
        for name in names:
            self.key("KEYDOWN", name, mod)
            self.key("KEYUP", name, mod)
            self.wait(then)

    def click(self, pixel, button=1):
        for kind in "MOUSEBUTTONDOWN", "MOUSEBUTTONUP":
            self.send(kind, pos=pixel, button=button)

    def pixel_of(self, x, y, top=68):
        """Return the pixel in the middle of a cell."""
        column, row = self.loop.view.camera.to_screen((x + 0.5, y + 0.5))
        return int(column), int(row) + top

    def wait(self, seconds, *, draws=False):
        for _ in range(round(seconds / FRAME)):
            self.loop.update(FRAME)
            if draws:
                self.loop.draw(self.surface)

    def picture(self):
        self.loop.draw(self.surface)
        return self.pygame.surfarray.array3d(self.surface)
