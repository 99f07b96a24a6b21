import json
import math
import random
from fractions import Fraction

import numpy as np
import pytest
from models.exact import along, cross, exact, minus, shared_points

from jostle.engine import InvalidValue
from jostle.engine.geometry import (
    intersect_lines,
    intersect_lines_many,
    intersect_segments,
    intersect_segments_many,
)


def assert_close(found, true, inputs):
    scale = max(abs(Fraction(c)) for point in (*inputs, true) for c in point)
    for got, want in zip(found, true, strict=True):
        if abs(want) > 1.8e308:
            assert got == (math.inf if want > 0 else -math.inf)
        else:
            assert abs(Fraction(got) - want) <= scale / 10**12


def check_segments(points):
    found, shared = intersect_segments(*points), shared_points(*points)
    assert found.kind == ["none", "point", "overlap"][len(shared)], points
    assert bool(found) == bool(shared)
    if found.kind == "overlap":
        assert sorted(map(exact, found.ends)) == shared
    if found.kind == "point":
        a0, a1, b0, b1 = map(exact, points)
        assert_close(found.point, shared[0], points)
        assert_close(along(a0, minus(a1, a0), Fraction(found.t)), shared[0], points)
        assert_close(along(b0, minus(b1, b0), Fraction(found.u)), shared[0], points)
    return found


def nudged(rng, point):
    return tuple(math.nextafter(c, rng.choice([-math.inf, c, math.inf])) if c else c for c in point)


def cases(seed):
    """Random, on a lattice, nearly collinear, and of wildly mixed magnitudes."""
    rng = random.Random(seed)
    for _ in range(500):
        scale = 10.0 ** rng.choice([-90, -8, 0, 0, 9, 99])
        a, b, c, d = ((rng.uniform(-1, 1) * scale, rng.uniform(-1, 1) * scale) for _ in range(4))
        yield a, b, c, d
        yield tuple((rng.randint(0, 3) * scale, rng.randint(0, 3) * scale) for _ in range(4))
        yield a, b, *(nudged(rng, along(a, minus(b, a), rng.uniform(-0.5, 1.5))) for _ in "cd")
        yield a, b, c, nudged(rng, b)
        yield tuple((k * scale, -k * scale) for k in rng.choices(range(5), k=4))
        sizes = [0, 1e-100, -3e-100, 1, -1e50, 1e100, -7e99]
        yield tuple((rng.choice(sizes), rng.choice(sizes)) for _ in range(4))


def test_segments_match_fractions_singly_and_in_a_batch():
    every = list(cases(1))
    batch = intersect_segments_many(*zip(*every, strict=True))
    assert [check_segments(points) for points in every] == [batch[i] for i in range(len(batch))]
    assert all((batch.kind == kind).sum() > 20 for kind in ("none", "point", "overlap"))
    assert (np.isnan(batch.point[:, 0]) == (batch.kind != "point")).all()
    assert (np.isnan(batch.ends[:, 1, 1]) == (batch.kind != "overlap")).all()


def test_lines_match_fractions_singly_and_in_a_batch():
    every = [case for case in cases(2) if any(case[1]) and any(case[3])]
    batch = intersect_lines_many(*zip(*every, strict=True))
    for i, case in enumerate(every):
        p1, d1, p2, d2 = map(exact, case)
        found, w = intersect_lines(*case), minus(p2, p1)
        assert found == batch[i]
        if cross(d1, d2):
            assert_close(found.point, along(p1, d1, cross(w, d2) / cross(d1, d2)), case[::2])
        else:
            assert found.kind == ("none" if cross(w, d1) else "overlap")


def test_both_parameters_give_the_same_point():
    found = intersect_lines((0, 0), (2, 0), (3, 4), (0, -1))
    assert (found.kind, found.point, found.t, found.u) == ("point", (3, 0), 1.5, 4)


def test_an_overlap_runs_the_way_of_the_first_segment():
    assert intersect_segments((4, 0), (0, 4), (1, 3), (9, -5)).ends == ((4, 0), (1, 3))


def test_pairs_that_broke_other_libraries(public_data):
    for case in json.loads((public_data / "geometry" / "hard_segments.json").read_text()):
        kind = "point" if case["exact"] in ("cross", "touch") else case["exact"]
        assert check_segments((*case["a"], *case["b"])).kind == kind


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: intersect_lines((0, 0), (0, 0), (1, 1), (1, 0)), "d1 .* is zero"),
        (lambda: intersect_segments((0, 0), (1, 1), (math.nan, 0), (1, 0)), "b0 .*nan"),
        (lambda: intersect_segments((0, 0), (1e101, 1), (0, 0), (1, 0)), "a1 .* out of range"),
        (lambda: intersect_lines_many([(0, 0)], [(1, 0)], [(0, 0)], [(0, 0)]), r"d2\[0\]"),
        (lambda: intersect_segments_many([(0, 0, 0)], [], [], []), r"a0 .* not \(1, 3\)"),
    ],
)
def test_bad_input_is_refused_by_name(call, words):
    with pytest.raises(InvalidValue, match=words):
        call()
