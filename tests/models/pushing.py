"""The movement rules, word for word, with sets."""

from itertools import combinations

from jostle.components import (
    Barrier,
    Body,
    Direction,
    Force,
    ForceField,
    LineCollider,
    Position,
    Weld,
)
from jostle.engine import Cause

from .closure import best_closed_set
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


def precedence(blame):
    return list(Cause).index(blame[0]), blame[1]


class Tick:
    """One tick of a world, worked out from its components. `moves` and `blocked` are the answer.

    `queue` has the tick in which each waiting body first lost a merge, and is brought up to date.
    `claimed` has the way that each body went before the mover began, or None if it was held.
    """

    def __init__(self, world, rule, gravity=None, pushes=(), queue=None, claimed=()):
        self.rule, self.gravity, self.moves, self.gave_up = rule, gravity, dict(claimed), False
        self.queue, self.tick = {} if queue is None else queue, world.tick
        self.body = {e: body for e, (body, _) in world.query(Body, Position)}
        self.position = {e: tuple(at) for e, (_, at) in world.query(Body, Position)}
        self.cells = {e: set(world.cells(e)) for e in self.body}
        forces = [(f.on or e, f.direction, f.strength) for e, (f,) in world.query(Force)]
        holder = {cell: e for e in self.body for cell in self.cells[e]}
        self.forces = [(*force, False) for force in [*forces, *pushes]] + [
            (holder[cell], field.direction, field.strength, True)
            for owner, (field,) in world.query(ForceField, without=[Body])
            for cell in world.cells(owner)
            if cell in holder
        ]
        welds = [{w.a, w.b} for _, (w,) in world.query(Weld)]
        self.welds = [weld for weld in welds if weld <= self.body.keys()]
        self.blocked = []
        self.fences = [
            (e, segment)
            for e, (line,) in world.query(LineCollider)
            if line.solid or world.has(e, Barrier)
            if e not in self.body or self.body[e].static
            for segment in lines_of(world, e)
        ]
        self.barrier = {e: barrier for e, (barrier,) in world.query(Barrier)}
        self.doors = {
            e: set(world.cells(e)) for e, _ in world.query(Barrier, without=[Body, LineCollider])
        }
        self.order = ORDERS[world.tick % (4 if rule == "flow" else 2)]
        if rule is None:  # then it only answers questions
            return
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
        entered = shifted(self.cells[e], way)
        return {o for o in self.body if self.cells[o] & entered} - {e}

    def group(self, e, way):
        return reachable([e], lambda b: self.ahead(b, way) | self.welded(b))

    def pinned(self, e):
        return self.body[e].static or e in self.moves

    def stops_step(self, owner, e, way):
        barrier = self.barrier.get(owner)
        return not barrier or (way in barrier.directions and self.body[e].layer & barrier.mask)

    def bars(self, e, cell, way):
        """The lines and doors that stop the body's step from one cell, as (cause, by)."""
        (x, y), new = cell, shifted([cell], way) - self.cells[e]
        start, end = (x + 0.5, y + 0.5), (x + 0.5 + way[0], y + 0.5 + way[1])
        found = {(Cause.WALL, door) for door, cells in self.doors.items() if cells & new}
        for owner, fence in self.fences:
            if shared_points(start, end, *fence) not in ([], [exact(start)]):
                found.add((Cause.LINE, owner))
        return {(cause, by) for cause, by in found if self.stops_step(by, e, way)}

    def barriers(self, e, way):
        """The lines, doors and edge that stop one of the body's cells, as (cause, by)."""
        found = set().union(*(self.bars(e, cell, way) for cell in self.cells[e]))
        for x, y in shifted([*self.cells[e], self.position[e]], way):
            if max(abs(x), abs(y)) > MAX_CELL:
                found.add((Cause.EDGE, None))
        return found

    def stuck(self, group, way):
        return any(self.pinned(e) or self.barriers(e, way) for e in group)

    def ask(self, e, way, fixed=(), ignore=()):
        """What `spatial.group` must answer. Those that have moved count as claimed."""

        def held(b):
            return b in fixed or self.pinned(b)

        def stops(b):
            if held(b):
                return {(Cause.WALL if b in fixed or self.body[b].static else Cause.CLAIMED, b)}
            return {blame for blame in self.barriers(b, way) if blame[1] not in ignore}

        def onward(b):
            return () if held(b) else (self.ahead(b, way) | self.welded(b)) - {*ignore}

        blamed = reachable([e], lambda b: () if stops(b) else onward(b))
        blames = sorted(set().union(*map(stops, blamed)), key=precedence)
        return sorted(b for b in reachable([e], onward) if not held(b)), *[*blames, (None, None)][0]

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
            first = min(blames, key=precedence, default=(Cause.OPPOSED, e))
            self.blocked.append((e, way, *first))

    def move(self, bodies, way):
        for e in bodies:
            self.cells[e], self.moves[e] = shifted(self.cells[e], way), way
            self.queue.pop(e, None)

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
            since = min(self.queue.get(e, self.tick) for e in u)
            return u not in reachable(leaders(u), leaders), since, self.order.index(wants[u])

        drop([])
        merges = {
            cell: sorted((u for u in wants if cell in enters[u]), key=rank)
            for a, b in combinations(wants, 2)
            for cell in enters[a] & enters[b]
        }
        losers = {u for rivals in merges.values() for u in rivals[1:]}
        drop(losers)
        for e in set().union(*losers):
            self.queue.setdefault(e, self.tick)
        held = set().union(*(cells[u] for u in units if u not in wants))
        for cell, (winner, *_) in merges.items():
            for e in winner if winner not in wants and cell not in held else ():
                self.gave_up |= self.queue.pop(e, None) is not None
        for u, way in wants.items():
            self.move(u, way)


class LargeTick(Tick):
    """The plain model tries every union of groups, which suits only a few dozen bodies."""

    def move_best(self, way, score_of):
        free = [e for e in self.body if not self.stuck(self.group(e, way), way)]
        ahead = {e: self.group(e, way) - {e} for e in free}
        self.move(best_closed_set({e: score_of(e) for e in free}, ahead), way)
