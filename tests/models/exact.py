"""Geometry and rays in fractions, by brute force."""

from fractions import Fraction

from jostle.components import ALL, Body, LineCollider, Position


def exact(point):
    return Fraction(point[0]), Fraction(point[1])


def minus(a, b):
    return a[0] - b[0], a[1] - b[1]


def cross(a, b):
    return a[0] * b[1] - a[1] * b[0]


def dot(a, b):
    return a[0] * b[0] + a[1] * b[1]


def along(origin, direction, t):
    return origin[0] + t * direction[0], origin[1] + t * direction[1]


def on_segment(p, a, b):
    return cross(minus(a, p), minus(b, p)) == 0 and dot(minus(a, p), minus(b, p)) <= 0


def shared_points(a0, a1, b0, b1):
    """No point, one point, or the two ends of a shared stretch, sorted."""
    a0, a1, b0, b1 = map(exact, (a0, a1, b0, b1))
    d, e, w = minus(a1, a0), minus(b1, b0), minus(b0, a0)
    if cross(d, e):
        t, u = cross(w, e) / cross(d, e), cross(w, d) / cross(d, e)
        return [along(a0, d, t)] if 0 <= t <= 1 and 0 <= u <= 1 else []
    return sorted({p for p in (a0, a1, b0, b1) if on_segment(p, a0, a1) and on_segment(p, b0, b1)})


def first_on_segment(origin, direction, a, b):
    """The least t at which a ray touches a segment, or None."""
    a, b = exact(a), exact(b)
    e, w = minus(b, a), minus(a, origin)
    if turn := cross(direction, e):
        t, u = cross(w, e) / turn, cross(w, direction) / turn
        return t if t >= 0 and 0 <= u <= 1 else None
    if cross(w, direction):
        return None
    ts = [dot(minus(p, origin), direction) / dot(direction, direction) for p in (a, b)]
    return max(min(ts), 0) if max(ts) >= 0 else None


def sides(cell):
    x, y = cell
    corners = [(x, y), (x + 1, y), (x + 1, y + 1), (x, y + 1)]
    return list(zip(corners, corners[1:] + corners[:1], strict=True))


def lines_of(world, entity):
    x, y = world.get(entity, Position) if world.has(entity, Position) else (0, 0)
    segments = world.get(entity, LineCollider).segments
    return [((a[0] + x, a[1] + y), (b[0] + x, b[1] + y)) for a, b in segments]


class Colliders:
    """What rays can meet, read from a world's components alone."""

    def __init__(self, world, ignore=(), mask=ALL):
        self.segments = [
            (entity, a, b)
            for entity, (line,) in world.query(LineCollider)
            if line.layer & mask and entity not in ignore
            for a, b in lines_of(world, entity)
        ]
        self.cells = [
            (entity, cell)
            for entity, (body,) in world.query(Body, without=[LineCollider])
            if body.layer & mask and entity not in ignore
            for cell in world.cells(entity)
        ]

    def hits(self, origin, direction):
        """(entity, t) for the first touch of each entity, in the order that they count as hit."""
        o, d = exact(origin), exact(direction)
        touches, on_face = [], set()
        for entity, a, b in self.segments:
            if (t := first_on_segment(o, d, a, b)) is not None:
                touches.append((t, False, entity))
                if a != b and any(a[k] == b[k] == int(a[k]) for k in (0, 1)):
                    on_face.add(t)
        for entity, (x, y) in self.cells:
            inside = x <= o[0] <= x + 1 and y <= o[1] <= y + 1
            ts = [0] if inside else [first_on_segment(o, d, *side) for side in sides((x, y))]
            touches += [(t, t in on_face, entity) for t in ts if t is not None]
        first = {}
        for t, _, entity in sorted(touches):
            first.setdefault(entity, t)
        return list(first.items())

    def clear(self, a, b):
        direction = minus(exact(b), exact(a))
        hits = self.hits(a, direction if any(direction) else (1, 0))
        return not hits or hits[0][1] > any(direction)
