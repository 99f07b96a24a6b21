"""The movement rules, word for word, with sets."""

from itertools import combinations

from jostle.components import Body, Direction, Force, ForceField, LineCollider, Position, Weld
from jostle.engine import Cause

from .exact import exact, lines_of, shared_points

UP, DOWN, LEFT, RIGHT = Direction
MAX_CELL = 2**30
ORDERS = [
    (UP, DOWN, LEFT, RIGHT),
    (RIGHT, LEFT, DOWN, UP),
    (DOWN, UP, RIGHT, LEFT),
    (LEFT, RIGHT, UP, DOWN),
]


def shifted(cells, way):
    return {(x + way[0], y + way[1]) for x, y in cells}


def reachable(starts, successors):
    found, pending = set(starts), list(starts)
    while pending:
        new = set(successors(pending.pop())) - found
        found |= new
        pending += new
    return frozenset(found)


class Tick:
    """One tick of a world, worked out from its components. `moves` and `blocked` are the answer."""

    def __init__(self, world, rule, gravity=None, pushes=()):
        self.rule, self.gravity, self.moves = rule, gravity, {}
        self.body = {e: body for e, (body, _) in world.query(Body, Position)}
        self.position = {e: tuple(at) for e, (_, at) in world.query(Body, Position)}
        self.cells = {e: set(world.cells(e)) for e in self.body}
        forces = [(f.on or e, f.direction, f.strength) for e, (f,) in world.query(Force)]
        self.forces = [(*force, False) for force in [*forces, *pushes]] + [
            (e, field.direction, field.strength, True)
            for owner, (field,) in world.query(ForceField, without=[Body])
            for e in self.body
            for _ in self.cells[e] & set(world.cells(owner))
        ]
        welds = [{w.a, w.b} for _, (w,) in world.query(Weld)]
        self.welds = [weld for weld in welds if weld <= self.body.keys()]
        self.blocked = []
        self.fences = [
            (e, segment)
            for e, (line,) in world.query(LineCollider)
            if line.solid and (e not in self.body or self.body[e].static)
            for segment in lines_of(world, e)
        ]
        self.order = ORDERS[world.tick % (4 if rule == "flow" else 2)]
        if gravity:
            self.move_best(gravity, lambda e: self.body[e].weight - max(-self.net(e, gravity), 0))
        if rule == "flow":
            self.flow()
        for way in self.order:
            claimed = set(self.moves)
            if rule == "alternate":
                self.alternate(way)
            else:
                self.move_best(way, lambda e, way=way: self.score(e, way, rule != "flow"))
            self.note_blocked(way, claimed)
        self.blocked.sort(key=lambda entry: (entry[0], list(Direction).index(entry[1])))

    def net(self, e, way, fields_help=True):
        mine = [(d, s, field) for on, d, s, field in self.forces if on == e]
        helping = sum(s for d, s, field in mine if d == way and (fields_help or not field))
        return helping - sum(s for d, s, _ in mine if d == way.opposite)

    def score(self, e, way, fields_help):
        lifted = self.body[e].weight if way.opposite == self.gravity else 0
        return self.net(e, way, fields_help) - self.body[e].resistance - lifted

    def welded(self, e):
        return {other for weld in self.welds if e in weld for other in weld}

    def ahead(self, e, way):
        return {o for o in self.body if self.cells[o] & shifted(self.cells[e], way)} - {e}

    def group(self, e, way):
        return reachable([e], lambda b: self.ahead(b, way) | self.welded(b))

    def pinned(self, e):
        return self.body[e].static or e in self.moves

    def barriers(self, e, way):
        """The lines and the edge that stop one of the body's cells, as (cause, by)."""
        found = set()
        for x, y in self.cells[e]:
            start, end = (x + 0.5, y + 0.5), (x + 0.5 + way[0], y + 0.5 + way[1])
            for owner, fence in self.fences:
                if shared_points(start, end, *fence) not in ([], [exact(start)]):
                    found.add((Cause.LINE, owner))
        for x, y in shifted([*self.cells[e], self.position[e]], way):
            if max(abs(x), abs(y)) > MAX_CELL:
                found.add((Cause.EDGE, None))
        return found

    def stuck(self, group, way):
        return any(self.pinned(e) or self.barriers(e, way) for e in group)

    def note_blocked(self, way, claimed):
        """After a pass, given who was claimed before it. Those that it moved are out of the way."""
        gone = self.moves.keys() - claimed

        def stops(b):
            if self.pinned(b):
                return {(Cause.WALL if self.body[b].static else Cause.CLAIMED, b)}
            return self.barriers(b, way)

        def drags(b):
            opposed = any(f[:2] == (b, way.opposite) and f[2] for f in self.forces)
            applies = {
                Cause.OPPOSED: opposed and self.rule != "alternate",
                Cause.WEIGHT: self.body[b].weight
                and way.opposite == self.gravity
                and self.rule != "alternate",
                Cause.RESISTANCE: self.body[b].resistance,
            }
            return {(cause, b) for cause in applies if applies[cause]}

        def onward(b):
            return () if stops(b) else (self.ahead(b, way) | self.welded(b)) - gone

        pushed = {
            e
            for e, direction, strength, field in self.forces
            if direction == way and strength and e in self.body and self.moves.get(e) != way
            if not (field and self.body[e].static)
        }
        for e in pushed:
            group = reachable([e], onward)
            blames = {blame for b in group for blame in stops(b) | drags(b)}
            blames |= {(Cause.IN_THE_WAY, other) for other in self.ahead(e, way) - gone}
            first = min(
                blames,
                key=lambda blame: (list(Cause).index(blame[0]), blame[1]),
                default=(Cause.OPPOSED, e),
            )
            self.blocked.append((e, way, *first))

    def move(self, bodies, way):
        for e in bodies:
            self.cells[e], self.moves[e] = shifted(self.cells[e], way), way

    def alternate(self, way):
        before = None
        while before != len(self.moves):
            before = len(self.moves)
            for e, direction, strength, _ in self.forces:
                if direction == way and e in self.body:
                    group = self.group(e, way)
                    resistance = sum(self.body[b].resistance for b in group)
                    if strength > resistance and not self.stuck(group, way):
                        self.move(group, way)

    def move_best(self, way, score_of):
        """A group whose leader scores nothing adds nothing to the smallest best union."""
        score = {e: score_of(e) for e in self.body}
        groups = {self.group(e, way) for e in self.body if score[e] > 0}
        unions = {frozenset()}
        for group in groups:
            if not self.stuck(group, way):
                unions |= {union | group for union in unions}
        self.move(max(unions, key=lambda u: (sum(score[e] for e in u), -len(u))), way)

    def flow(self):
        units = {reachable([e], self.welded) for e in self.body}
        cells = {u: set().union(*(self.cells[e] for e in u)) for u in units}
        wants = {}
        for u in units:
            scores = {way: sum(self.score(e, way, True) for e in u) for way in self.order}
            way = max(scores, key=scores.get)
            if scores[way] > 0 and not self.stuck(u, way):
                wants[u] = way
        enters = {u: shifted(cells[u], wants[u]) - cells[u] for u in wants}

        def leaders(u):
            return [o for o in units if cells[o] & enters[u]]

        def yields(leader, u):
            if leader not in wants or wants[leader] == wants[u].opposite:
                return False
            return not shifted(cells[leader], wants[leader]) & cells[leader] & enters[u]

        def drop(dropped):
            while True:
                for u in dropped:
                    del wants[u]
                if not (dropped := [u for u in wants if not all(yields(o, u) for o in leaders(u))]):
                    return

        def rank(u):
            return u not in reachable(leaders(u), leaders), self.order.index(wants[u])

        drop([])
        drop({max(a, b, key=rank) for a, b in combinations(wants, 2) if enters[a] & enters[b]})
        for u, way in wants.items():
            self.move(u, way)
