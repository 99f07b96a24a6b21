"""Cross products with the right sign for any floats: a quick test, then exact arithmetic.

The exact path keeps a number as an expansion, a sum of floats that share no bits, smallest first
(Shewchuk's method). It is exact as long as no product overflows or underflows.
"""

from .hints import scratch_floats, seldom
from .jit import kernel, outlined
from .layout import Arrow

SIGN_ERROR = 4.5e-16  # three roundings in each product, and one in their difference
SPLITTER = 134217729.0  # 2^27 + 1 cuts a float into halves whose products are exact


@kernel
def rough_cross(u: Arrow, v: Arrow) -> tuple[float, bool]:
    """Return u x v in plain floats, and whether that is as good as `cross` promises."""
    left, right = (u[2] - u[0]) * (v[3] - v[1]), (u[3] - u[1]) * (v[2] - v[0])
    return left - right, abs(left - right) * 256.0 >= abs(left) + abs(right)


@kernel
def cross(u: Arrow, v: Arrow) -> float:
    """Return u x v, with the exact sign and a relative error under 1e-13."""
    value, holds = rough_cross(u, v)
    return value if holds else _exact_cross(u, v)


@kernel
def rough_side(u: Arrow, v: Arrow) -> tuple[bool, bool]:
    """Tell whether u x v is positive in plain floats, and whether it surely has that sign."""
    left, right = (u[2] - u[0]) * (v[3] - v[1]), (u[3] - u[1]) * (v[2] - v[0])
    return left > right, abs(left - right) > SIGN_ERROR * (abs(left) + abs(right))


@kernel
def side(u: Arrow, v: Arrow) -> int:
    """Return the exact sign of u x v."""
    left, right = (u[2] - u[0]) * (v[3] - v[1]), (u[3] - u[1]) * (v[2] - v[0])
    value = left - right
    if abs(value) < SIGN_ERROR * (abs(left) + abs(right)):
        value = _exact_cross(u, v)
    return int(value > 0.0) - int(value < 0.0)


@outlined
def cross_of_crosses(
    a: tuple[Arrow, Arrow], b: tuple[Arrow, Arrow], c: tuple[Arrow, Arrow], d: tuple[Arrow, Arrow]
) -> float:
    """Return a float with the exact sign of a·b - c·d, where each letter is a cross product."""
    seldom()
    total, first, second = scratch_floats(), scratch_floats(), scratch_floats()
    size = 0
    for sign, left, right in ((1.0, a, b), (-1.0, c, d)):
        second_size = _expand_cross(second, right[0], right[1])
        for i in range(_expand_cross(first, left[0], left[1])):
            for j in range(second_size):
                size = _add_product(total, size, sign * first[i], second[j])
    return total[size - 1] if size else 0.0


@outlined
def _exact_cross(u: Arrow, v: Arrow) -> float:
    seldom()
    terms = scratch_floats()
    total = 0.0
    for i in range(_expand_cross(terms, u, v)):
        total += terms[i]
    return total


@outlined
def _expand_cross(terms: list[float], u: Arrow, v: Arrow) -> int:
    seldom()
    size = 0
    left = _two_sum(u[2], -u[0]), _two_sum(v[3], -v[1])
    right = _two_sum(u[1], -u[3]), _two_sum(v[2], -v[0])
    for factors in (left, right):
        for k in range(4):
            a, b = factors[0][k >> 1], factors[1][k & 1]
            if a != 0.0 and b != 0.0:
                size = _add_product(terms, size, a, b)
    return size


@outlined
def _add_product(terms: list[float], size: int, a: float, b: float) -> int:
    """Add a·b to the expansion, and return its new size."""
    seldom()
    a_high, b_high = SPLITTER * a - (SPLITTER * a - a), SPLITTER * b - (SPLITTER * b - b)
    a_low, b_low = a - a_high, b - b_high
    product = a * b
    error = a_low * b_low - (product - a_high * b_high - a_low * b_high - a_high * b_low)
    for carry in (error, product):
        kept = 0
        for i in range(size):
            carry, terms[kept] = _two_sum(carry, terms[i])
            kept += terms[kept] != 0.0  # the next term overwrites a zero
        terms[kept] = carry
        size = kept + (carry != 0.0)
    return size


@kernel
def _two_sum(a: float, b: float) -> tuple[float, float]:
    """The rounded sum, and exactly what the rounding lost."""
    total = a + b
    from_b = total - a
    return total, (a - (total - from_b)) + (b - from_b)
