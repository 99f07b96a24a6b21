"""The standard library's and numpy's types that a save can hold, each under its tag."""

import base64
import random
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from .._errors import InvalidValue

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


def _generator(parts: list[Any]) -> np.random.Generator:
    seeds = {
        k: parts[1][k] for k in ("entropy", "spawn_key", "n_children_spawned") if k in parts[1]
    }
    bits = _GENERATORS[parts[0]["bit_generator"]](np.random.SeedSequence(**seeds))
    bits.state = parts[0]
    return np.random.Generator(bits)


def _array_parts(array: Any) -> list[Any]:
    if array.dtype.kind not in "biuf":
        raise InvalidValue(f"an array must hold real numbers or booleans, not {array.dtype}")
    return [array.dtype.name, list(array.shape), array.ravel().tolist()]


def _array(parts: list[Any]) -> Any:
    name, shape, values = parts
    if np.dtype(name).kind not in "biuf":
        raise InvalidValue(f"an array must hold real numbers or booleans, not {name}")
    return np.array(values, name).reshape(shape)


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
    "generator": Form(np.random.Generator, _generator_parts, _generator),
    "array": Form(np.ndarray, _array_parts, _array),
    "scalar": Form(np.generic, _array_parts, lambda parts: _array(parts)[()]),
}
TAG_OF = {form.kind: tag for tag, form in FORMS.items()}
