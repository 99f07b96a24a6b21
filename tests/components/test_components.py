import copy
import dataclasses
import math
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jostle.components import (
    ALL,
    Barrier,
    Body,
    Direction,
    Force,
    ForceField,
    LineCollider,
    Position,
    Ray,
    Reflector,
    ReportCrossings,
    Sensor,
    Shape,
    Weld,
)
from jostle.engine import (
    InvalidType,
    InvalidValue,
)

EDGE = 2**30

UP = Direction.UP
SAMPLES = [
    Position(1, -2),
    Shape([(0, 0), (1, 0)]),
    Body(resistance=2),
    Force(UP, on=3),
    ForceField(UP),
    Weld(1, 2),
    Sensor(),
    LineCollider([(0, 0), (1, 1)]),
    Ray((1, 2)),
    Reflector(),
    ReportCrossings(),
]


@pytest.mark.parametrize("component", SAMPLES, ids=lambda c: type(c).__name__)
def test_components_are_frozen_hashable_values(component):
    twins = (
        copy.deepcopy(component),
        pickle.loads(pickle.dumps(component)),
        dataclasses.replace(component),
    )
    assert {component, *twins} == {component}
    for field in dataclasses.fields(component):
        with pytest.raises(dataclasses.FrozenInstanceError):
            setattr(component, field.name, 0)


def test_values_are_brought_to_one_form():
    assert repr(Position(np.int32(1), 2.0)) == "Position(x=1, y=2)"
    assert Shape(np.array([(1, 0), (0, 0), (1, 0)])) == Shape.rectangle(2, 1)
    assert Ray(UP) == Ray((0, -1))
    assert Ray(UP, mask=~2).mask == ALL - 2


def test_cells_and_directions_add_up_as_vectors():
    assert repr(Position(1, 2) + UP) == "Position(x=1, y=1)"
    cell = 1, 2
    assert (cell + UP, UP + Direction.LEFT, 2 * UP, UP * 3) == ((1, 1), (-1, -1), (0, -2), (0, -3))
    assert (UP.dx, UP.dy) == (0, -1)
    assert Position(1, 2) in {(1, 2)}
    assert Position(1, 2) not in [(2, 1), [1, 2], Position(1, 3)]


def test_a_closed_line_gets_its_last_segment_once():
    a, b, c = (0, 0), (1, 0), (0, 1)
    assert LineCollider([a, b, c], closed=True).segments == [(a, b), (b, c), (c, a)]
    assert LineCollider([a, b], closed=True).segments == [(a, b)]


@pytest.mark.parametrize(
    ("make", "error", "words"),
    [
        (lambda: Position(1.5, 0), InvalidValue, "x must be a whole number, not 1.5"),
        (lambda: Position(0, math.nan), InvalidValue, "y must be a whole number, not nan"),
        (lambda: Position(2**30 + 1, 0), InvalidValue, "1073741825 is out of range"),
        (lambda: Position("1", 0), InvalidType, "number, not '1'"),
        (lambda: Shape([]), InvalidValue, "empty"),
        (lambda: Shape([(0, 0.5)]), InvalidValue, "0.5"),
        (lambda: Shape((1, 2)), InvalidType, "pair"),
        (lambda: Body(resistance=-1), InvalidValue, "resistance -1 .* not be negative"),
        (lambda: Body(static="yes"), InvalidType, "True or False"),
        (lambda: Body(layer=1 << 32), InvalidValue, "layer"),
        (lambda: Force((1, 0)), InvalidType, "must be a Direction"),
        (lambda: Force(UP, -2), InvalidValue, "strength -2"),
        (lambda: ForceField(UP, 0.5), InvalidValue, "whole"),
        (lambda: Weld(3, 3), InvalidValue, "both ends are entity 3"),
        (lambda: LineCollider([(0, 0)]), InvalidValue, "two points"),
        (lambda: LineCollider([(0, 0), (math.nan, 1)]), InvalidValue, r"\(nan, 1.0\)"),
        (lambda: Ray((0, 0)), InvalidValue, "is zero"),
        (lambda: Ray(UP, max_distance=math.nan), InvalidValue, "max_distance"),
        (lambda: Ray(UP, bounces=-1), InvalidValue, "bounces -1"),
    ],
)
def test_bad_values_are_refused_by_name(make, error, words):
    with pytest.raises(error, match=words):
        make()


def test_positions_sort_as_their_pairs_do():
    pairs = [(1, 0), (0, 2), (-1, 5), (0, 1)]
    assert sorted(Position(*pair) for pair in pairs) == sorted(pairs)
    assert sorted([Position(1, 0), (0, 2), Position(0, 1)]) == [(0, 1), (0, 2), (1, 0)]
    assert (0, 0) <= Position(0, 0) <= (0, 0) < Position(0, 1) > Position(0, 0) >= Position(0, 0)
    with pytest.raises(TypeError):
        assert Position(0, 0) < 3


def test_asdict_and_astuple_keep_a_direction():
    for component in (Force(UP, 2), ForceField(UP), Barrier(directions=[UP])):
        assert type(component)(**dataclasses.asdict(component)) == component
    assert dataclasses.astuple(Force(UP))[0] is UP
    with pytest.raises(ValueError, match="not a valid Direction"):
        Direction(iter([1, 1]))


CELLS = st.tuples(st.integers(-EDGE, EDGE), st.integers(-EDGE, EDGE))


@given(CELLS, CELLS)
def test_a_position_indexes_and_subtracts_as_a_pair(a, b):
    here, there = Position(*a), Position(*b)
    assert (here[0], here[-1], here[:], len(here), np.array([here]).tolist()) == (*a, a, 2, [[*a]])
    offset = here - there
    assert offset == a - there == (a[0] - b[0], a[1] - b[1])
    assert (there + offset, offset + there, here - offset) == (here, here, there)
    assert type(here - offset) is Position
