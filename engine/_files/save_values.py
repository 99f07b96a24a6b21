"""The standard library's and numpy's types that a save can hold, each under its tag."""

import base64
import random
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.format import descr_to_dtype, dtype_to_descr

from .._errors import InvalidValue

ARRAY_BYTES = "array bytes"
_FEW_NUMBERS = 64
_FACTORIES: dict[str, Any] = {
    getattr(kind, "__name__", "None"): kind
    for kind in (None, bool, int, float, str, list, set, dict, Counter, deque)
}
_GENERATORS = {
    name: getattr(np.random, name) for name in ("MT19937", "PCG64", "PCG64DXSM", "Philox", "SFC64")
}


class Form(NamedTuple):
    """`Form` says how a type becomes a list of simpler values, and back."""

    kind: type
    parts: Callable[[Any], Any]
    whole: Callable[[Any], Any]


def _pairs(mapping: Any) -> list[list[Any]]:
    return [[key, value] for key, value in mapping.items()]


def _default_parts(mapping: defaultdict[Any, Any]) -> list[Any]:
    factory: Any = mapping.default_factory
    if factory not in _FACTORIES.values():
        raise InvalidValue(f"a defaultdict's factory must be one of {list(_FACTORIES)}")
    return [getattr(factory, "__name__", "None"), _pairs(mapping)]


def _random(parts: list[Any]) -> random.Random:
    made = random.Random(0)
    made.setstate(tuple(parts))
    return made


def _generator_parts(generator: Any) -> list[Any]:
    """The seeds decide what `spawn` gives."""
    seeds = getattr(generator.bit_generator.seed_seq, "state", {"entropy": 0})
    return [generator.bit_generator.state, {k: v for k, v in seeds.items() if k != "pool_size"}]


def _bit_generator(state: dict[str, Any], seeds: dict[str, Any]) -> Any:
    known = {k: seeds[k] for k in ("entropy", "spawn_key", "n_children_spawned") if k in seeds}
    bits = _GENERATORS[state["bit_generator"]](np.random.SeedSequence(**known))
    bits.state = state
    return bits


def _random_state_parts(generator: Any) -> list[Any]:
    """One that was seeded with a number has no sequence of seeds, and the hash can tell."""
    _, (bits,), state = generator.__reduce__()
    return [state, None if bits.seed_seq is None else bits.seed_seq.state]


def _random_state(parts: list[Any]) -> np.random.RandomState:
    state, seeds = parts
    made = np.random.RandomState(0 if seeds is None else _bit_generator(state, seeds))
    made.set_state(state)
    return made


def _array_parts(array: Any) -> list[Any]:
    """Numbers and objects are written out. All else is kept as its bytes."""
    array = np.asarray(array)
    dtype, shape = array.dtype, list(array.shape)
    if _is_written_out(dtype):
        return [dtype.name if dtype.isnative else dtype.str, shape, array.ravel().tolist()]
    if dtype.hasobject:
        raise InvalidValue(f"an array of {dtype} cannot be saved: use one of str or of objects")
    return [dtype_to_descr(dtype), shape, array.tobytes()]


def _array(parts: list[Any]) -> Any:
    description, shape, values = parts
    dtype = descr_to_dtype(description)
    if _is_written_out(dtype):
        return np.fromiter(values, dtype).reshape(shape)
    if dtype.hasobject or not dtype.itemsize:  # the file's bytes must never become pointers
        raise InvalidValue(f"an array cannot hold {dtype}")
    return np.frombuffer(values, dtype).reshape(shape).copy()


def _is_written_out(dtype: np.dtype[Any]) -> bool:
    return dtype.kind in "biufO" and dtype.itemsize <= 8


def is_bulky(value: Any) -> bool:
    """Tell whether a value is an array of so many numbers that it is better kept as its bytes."""
    return type(value) is np.ndarray and value.dtype.kind in "biuf" and value.size > _FEW_NUMBERS


def _array_of_bytes(parts: list[Any]) -> Any:
    dtype, shape, data = parts
    if np.dtype(dtype).kind not in "biuf":
        raise InvalidValue(f"an array of numbers cannot hold {dtype}")
    return np.frombuffer(data, dtype).reshape(shape).copy()


# A new tag must have a space in it, so that it cannot be the name of a game's class.
FORMS = {
    "float": Form(float, lambda x: [repr(x)], lambda parts: float(parts[0])),
    "complex": Form(complex, lambda z: [z.real, z.imag], lambda parts: complex(*parts)),
    "bytes": Form(
        bytes, lambda b: [base64.b64encode(b).decode()], lambda p: base64.b64decode(p[0])
    ),
    "range": Form(range, lambda r: [r.start, r.stop, r.step], lambda parts: range(*parts)),
    "fraction": Form(
        Fraction, lambda f: list(f.as_integer_ratio()), lambda p: Fraction(p[0], p[1])
    ),
    "tuple": Form(tuple, list, tuple),
    "set": Form(set, lambda items: sorted(items, key=repr), set),
    "frozenset": Form(frozenset, lambda items: sorted(items, key=repr), frozenset),
    "dict": Form(dict, _pairs, dict),
    "ordered dict": Form(OrderedDict, _pairs, OrderedDict),
    "counter": Form(Counter, _pairs, lambda pairs: Counter(dict(pairs))),
    "default dict": Form(
        defaultdict, _default_parts, lambda p: defaultdict(_FACTORIES[p[0]], p[1])
    ),
    "deque": Form(deque, lambda d: [list(d), d.maxlen], lambda parts: deque(*parts)),
    "random": Form(random.Random, lambda r: list(r.getstate()), _random),
    "generator": Form(
        np.random.Generator, _generator_parts, lambda p: np.random.Generator(_bit_generator(*p))
    ),
    "random state": Form(np.random.RandomState, _random_state_parts, _random_state),
    ARRAY_BYTES: Form(
        np.ndarray, lambda a: [a.dtype.str, list(a.shape), a.tobytes()], _array_of_bytes
    ),
    "array": Form(np.ndarray, _array_parts, _array),
    "scalar": Form(np.generic, _array_parts, lambda parts: _array(parts)[()]),
}
TAG_OF = {form.kind: tag for tag, form in FORMS.items() if tag != ARRAY_BYTES}
