"""Arithmetic on weights: the only place where floats and long integers differ."""

from ...compiled import inner
from ...words import Words, as_float, as_word, multiply_add, offset, shift_down
from .layout import BOUND_PER_BIT

_SIGN_BIT = -(2**63)
_ROUNDING = 2.0**-52  # twice the error of one rounding, which also covers the errors' products
_UNDERFLOW = 2.0**-900  # far above all that underflow can have cost a weight
UNSURE = 2
SCALING_ROUNDINGS = 4


@inner
def limbs_for(bound: int) -> int:
    """The words that an integer within ``bound`` needs."""
    return bound // (64 * BOUND_PER_BIT) + 1


@inner
def clear(words: Words, count: int) -> None:
    for i in range(count):
        words[i] = 0


@inner
def copy(words: Words, out: Words, count: int) -> None:
    for i in range(count):
        out[i] = words[i]


@inner
def add(total: Words, a: Words, limbs: int) -> int:
    """total += a. Returns the carry."""
    if limbs == 0:
        total[0] = as_word(as_float(total[0]) + as_float(a[0]))
    carry = 0
    for i in range(limbs):
        total[i], carry = multiply_add(a[i], 1, total[i], carry)
    return carry


@inner
def add_product(total: Words, limbs: int, a: Words, a_limbs: int, b: Words, b_limbs: int) -> None:
    """total += a * b, which must fit. It is quickest when b is the shorter."""
    if limbs == 0:
        total[0] = as_word(as_float(total[0]) + as_float(a[0]) * as_float(b[0]))
        return
    for j in range(min(b_limbs, limbs)):
        factor = b[j]
        if factor:
            carry = 0
            end = min(j + a_limbs, limbs)
            for i in range(j, end):
                total[i], carry = multiply_add(a[i - j], factor, total[i], carry)
            while carry and end < limbs:
                total[end], carry = multiply_add(0, 0, total[end], carry)
                end += 1


@inner
def add_row_products(
    triples: Words, count: int, out: Words, limbs: int, a: Words, a_limbs: int, b: Words, b_limbs: int
) -> None:
    """For each triple, add the products of a row of a and a row of b to a row of out.

    A triple has the rows' offsets. The last is doubled, and odd if the states are to be swapped.
    """
    if a_limbs < b_limbs:
        a, a_limbs, b, b_limbs, first = b, b_limbs, a, a_limbs, 1
    else:
        first = 0
    length = max(limbs, 1)
    for i in range(0, 3 * count, 3):
        x, y = offset(a, triples[i + first] + 1), offset(b, triples[i + 1 - first] + 1)
        row, swap = (triples[i + 2] >> 1) + 1, (triples[i + 2] & 1) * length
        zero, one = offset(out, row + swap), offset(out, row + length - swap)
        if limbs == 0:
            zero[0] = as_word(as_float(zero[0]) + as_float(x[0]) * as_float(y[0]))
            one[0] = as_word(as_float(one[0]) + as_float(x[1]) * as_float(y[1]))
        elif limbs == 1:
            zero[0] = multiply_add(x[0], y[0], zero[0], 0)[0]
            one[0] = multiply_add(x[1], y[1], one[0], 0)[0]
        elif b_limbs == 1:  # both states in one loop, so that their carries overlap
            zero_carry = one_carry = 0
            for j in range(a_limbs):
                zero[j], zero_carry = multiply_add(x[j], y[0], zero[j], zero_carry)
                one[j], one_carry = multiply_add(x[a_limbs + j], y[1], one[j], one_carry)
            if limbs > a_limbs:
                zero[a_limbs] = multiply_add(0, 0, zero[a_limbs], zero_carry)[0]
                one[a_limbs] = multiply_add(0, 0, one[a_limbs], one_carry)[0]
        else:
            add_product(zero, limbs, x, a_limbs, y, b_limbs)
            add_product(one, limbs, offset(x, a_limbs), a_limbs, offset(y, b_limbs), b_limbs)


@inner
def is_zero(weight: Words, limbs: int) -> bool:
    """Whether a weight is surely zero. A float never is: it may have underflowed."""
    bits = 0
    for i in range(limbs):
        bits |= weight[i]
    return limbs > 0 and bits == 0


@inner
def is_faint(weight: Words, limbs: int) -> bool:
    """Whether a weight is a float too small to prove that the true weight is not zero."""
    return limbs == 0 and as_float(weight[0]) <= _UNDERFLOW


@inner
def compare_floats(x: float, y: float, roundings: int) -> int:
    """The sign of x - y, or UNSURE if the worst possible error of so many roundings could change it."""
    if abs(x - y) <= roundings * _ROUNDING * (x + y) + _UNDERFLOW:
        return UNSURE
    return 1 if x > y else -1


@inner
def compare(a: Words, b: Words, limbs: int) -> int:
    """The sign of the difference of two integers."""
    for i in range(limbs - 1, -1, -1):
        if a[i] != b[i]:
            return 1 if a[i] ^ _SIGN_BIT > b[i] ^ _SIGN_BIT else -1
    return 0


@inner
def top_limb(weight: Words, limbs: int) -> int:
    """The place of an integer's highest word that is not zero, or 0."""
    top = limbs - 1
    while top > 0 and not weight[top]:
        top -= 1
    return top


@inner
def scaled(weight: Words, limbs: int, top: int) -> float:
    """An integer of at most ``top + 1`` words, divided by 2^(64 top)."""
    own_top, value = top_limb(weight, limbs), 0.0
    for i in range(max(own_top - 1, 0), own_top + 1):
        value = value * 2.0**-64 + (shift_down(weight[i], 32) * 2.0**32 + (weight[i] & 0xFFFFFFFF))
    for _ in range(min(top - own_top, 19)):  # more would underflow anyway
        value *= 2.0**-64
    return value


@inner
def in_proportion(a: Words, b: Words, limbs: int) -> tuple[float, float]:
    """Two floats in the ratio of two weights, each after at most SCALING_ROUNDINGS more roundings."""
    if not limbs:
        return as_float(a[0]), as_float(b[0])
    top = max(top_limb(a, limbs), top_limb(b, limbs))
    return scaled(a, limbs, top), scaled(b, limbs, top)


@inner
def share(a: Words, b: Words, limbs: int) -> float:
    """a / (a + b) as a float."""
    x, y = in_proportion(a, b, limbs)
    return x / (x + y)
