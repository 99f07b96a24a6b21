"""Small games that several tests play."""

from jostle import Body, Direction, GridGame, Look, Piece, Position


class Player: ...


class Crate: ...


class Goal: ...


class Pull(GridGame):
    legend = {
        "#": Piece(Body(static=True), join="all"),
        "@": [Body(), Player(), Look("blue", figure="face")],
        "$": [Body(), Crate(), Look(figure="crate")],
        ".": Goal(),
        "*": "$.",
        "+": "@.",
    }

    def turn(self, world, way):
        player = world.first(Player)
        cell = world.get(player, Position)
        if way and world.move(player, way, strength=0):
            for crate in world.at(cell - way, Crate):
                world.move(crate, way)
                world.emit(("pulled", crate))

    def outcome(self, world):
        goals = world.positions(world.ids(Goal))
        return "won" if all(world.at(cell, Crate) for cell in goals) else None


class Ice(Pull):
    """The player slides for up to 300 cells, and X kicks the crate on its right."""

    keys = {"x": "kick"}

    def turn(self, world, action):
        player = world.first(Player)
        if action == "x":
            for crate in world.at(world.get(player, Position) + Direction.RIGHT, Crate):
                world.move(crate, (1, 0), strength=0)
        elif action:
            for number in range(300):
                if not world.move(player, action, strength=0):
                    break
                world.emit(number)
