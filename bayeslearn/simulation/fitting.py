"""Estimates the likelihood ratio of what an agent sees, from worlds in which the earlier agents have acted.

A logistic regression on the actions gives every observation a first estimate. The observation's own counts
in the two states then correct it, as far as they are large or plainly differ.
"""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..compiled import Floats, Ints, lean_kernel
from .regression import regress
from .worlds import Bytes, Index, Worlds, count_states, observations, powers_of_two

#: Up to this many neighbours, every observation has a cell of its own.
MOST_TABULATED = 10
#: How far the regression is expected to miss a log ratio, and the squared deviations that show it has.
MISFIT, PLAINLY = 0.15, 9.0
#: A wide agent's key is its log ratio in units of 2^-44. The last 30 bits are random, and make it a hash too.
UNIT_BITS, HASH_BITS = 44, 30
#: Its bins are 1/64 wide, and reach to log ratios of 16.
BIN_BITS, LAST_BIN = 6, 1024
#: The regression reads at most one distinct observation for this many worlds.
WORLDS_PER_ROW = 32


class Ratios(NamedTuple):
    """For each cell of an index on some agents' actions: the log likelihood ratio, and how near is a tie."""

    inputs: list[int]
    index: Index
    log_ratios: Floats
    tie_widths: Floats


#: Those of seeing nobody.
NO_RATIOS = Ratios([], Index(powers_of_two(0), np.zeros((0, 2), np.int64), 1, 0, 0), np.zeros(1), np.zeros(1))


def fitting_states(count: int, symmetric: bool) -> Bytes:
    """Both states equally often; or, where the complement lemma gives the other, only state 1."""
    return np.full(count // 8, 0xFF if symmetric else 0xAA, np.uint8)


def fit(worlds: Worlds, seen: Sequence[int], symmetric: bool, generator: np.random.Generator) -> Ratios:
    """The ratios of seeing these variables. Those that agree in all the worlds count once."""
    inputs = list({zlib.crc32(worlds.rows[each].data): each for each in seen}.values())
    rows, states = worlds.stacked(inputs), worlds.states
    # Either way the first row becomes all 1s, which gives the regression its constant.
    if symmetric and inputs:
        rows, states = ~(rows ^ rows[0]), rows[0]  # mirrors each world in which the first input is 0
    elif inputs:
        rows = np.vstack([np.full_like(states, 0xFF), rows])
    else:
        return NO_RATIOS
    if len(inputs) <= MOST_TABULATED:
        return Ratios(inputs, *_tabulated(worlds, rows, states, symmetric))
    return Ratios(inputs, *_binned(worlds, rows, states, symmetric, generator))


def _tabulated(worlds: Worlds, rows: Bytes, states: Bytes, symmetric: bool) -> tuple[Index, Floats, Floats]:
    """A cell for each observation."""
    size = 1 << len(rows) - 1
    index, counts = Index.of(powers_of_two(len(rows) - 1), bins=size), np.zeros((size, 2))
    count_states(worlds.cells(rows[1:], index), states, counts)
    features = (2 * np.arange(size) + 1 >> np.arange(len(rows))[:, None] & 1).astype(np.uint8)
    log_ratios, widths, _ = _corrected(regress(features, counts)[1], counts, len(rows))
    if not symmetric:
        return index, log_ratios, widths
    both = np.stack([-log_ratios[::-1], log_ratios], axis=1), np.stack([widths[::-1], widths], axis=1)
    return Index.of(powers_of_two(len(rows)), bins=2 * size), both[0].ravel(), both[1].ravel()


def _binned(
    worlds: Worlds, rows: Bytes, states: Bytes, symmetric: bool, generator: np.random.Generator
) -> tuple[Index, Floats, Floats]:
    """A cell for each bin of the regression's log ratio, and one for each observation that it misses."""
    features, counts, whole = _sample(worlds, rows, states, generator)
    slopes, odds = regress(features, counts)
    log_ratios, widths, bin_width = _corrected(odds, counts, len(rows))
    missed = np.flatnonzero(whole & (np.abs(log_ratios - odds) * 2**BIN_BITS > 1))
    log_ratios, widths = log_ratios[missed], widths[missed]

    halves = (slopes * 2.0**UNIT_BITS).astype(np.int64) ^ generator.integers(2**HASH_BITS, size=len(rows))
    first = 0 if symmetric else 1
    weights = 2 * halves[first:]
    keys = weights @ features[first:, missed]
    if symmetric:
        keys = np.concatenate([keys, weights.sum() - keys])
        log_ratios, widths = np.concatenate([log_ratios, -log_ratios]), np.tile(widths, 2)

    last, shift = min(LAST_BIN, int(np.abs(slopes).sum() * 2**BIN_BITS) + 1), UNIT_BITS - BIN_BITS
    offset = int(halves[:first].sum() - halves[first:].sum()) + (2 * last + 1 << shift - 1)
    centres = np.arange(-last, last + 1) / 2**BIN_BITS
    index = Index.of(weights, keys, len(centres) + np.arange(len(keys)), len(centres), offset, shift)
    return index, np.concatenate([centres, log_ratios]), np.r_[np.full(len(centres), bin_width), widths]


def _sample(
    worlds: Worlds, rows: Bytes, states: Bytes, generator: np.random.Generator
) -> tuple[Bytes, Floats, np.typing.NDArray[np.bool_]]:
    """Distinct observations, their counts in each state, and whether those are whole and not scaled up.

    If there are too many, each is kept with a chance in proportion to the surprise that it holds for an agent
    who only counts the 1s, and its counts are divided by that chance.
    """
    unit = 2**62 >> len(rows).bit_length()
    keys = worlds.keys(rows, unit + generator.integers(unit // len(rows), size=len(rows)))
    cells, firsts = worlds.distinct(keys)
    counts = np.zeros((len(firsts), 2))
    count_states(cells, states, counts)
    chances, most = np.ones(len(firsts)), worlds.count // WORLDS_PER_ROW
    if len(firsts) > most:
        _surprises(keys[firsts] // unit, counts, np.ones((len(rows) + 1, 2)), chances)
        chances *= most / np.minimum(chances, 1).sum()
    kept = np.flatnonzero(generator.random(len(chances)) < chances)
    chances = np.minimum(chances[kept], 1)
    return observations(rows, firsts[kept]), counts[kept] / chances[:, None], chances == 1


@lean_kernel
def _surprises(ones: Ints, counts: Floats, by_ones: Floats, surprises: Floats) -> None:
    for row in range(len(ones)):
        by_ones[ones[row], 0] += counts[row, 0]
        by_ones[ones[row], 1] += counts[row, 1]
    for row in range(len(ones)):
        zero, one = by_ones[ones[row], 0], by_ones[ones[row], 1]
        surprises[row] = (counts[row, 0] * one + counts[row, 1] * zero) / (zero + one)


def _corrected(odds: Floats, counts: Floats, features: int) -> tuple[Floats, Floats, float]:
    """Each row's log ratio and tie width, and the tie width of an observation that was never met."""
    found = np.empty((2, len(odds)))
    width = _correct(odds, counts, features, found[0], found[1])
    return found[0], found[1], width


@lean_kernel
def _correct(odds: Floats, counts: Floats, features: int, log_ratios: Floats, widths: Floats) -> float:
    """The regression is worth some made-up counts, and next to none where the real ones plainly differ."""
    information = 1.0
    for row in range(len(odds)):
        information += (counts[row, 0] + counts[row, 1]) / (2 + 2 * np.cosh(odds[row]))
    shared = features / information
    for row in range(len(odds)):
        zero, one = counts[row, 0], counts[row, 1]
        ratio = np.exp(min(max(odds[row], -30.0), 30.0))
        deviation = (one - ratio * zero) ** 2 / (ratio * (zero + one) + (1 + ratio) ** 2 / 4)
        trust = 1 / (1 + ratio) if deviation > PLAINLY else 1 / MISFIT**2
        made_up_zero, made_up_one = trust * (1 + 1 / ratio), trust * (1 + ratio)
        if deviation > PLAINLY:
            made_up_zero, made_up_one = 0.5, 0.5
        log_ratios[row] = np.log((one + made_up_one) / (zero + made_up_zero))
        own = (zero + one) / (zero + one + made_up_zero + made_up_one)
        noise = own * (1 / (zero + made_up_zero) + 1 / (one + made_up_one))
        widths[row] = _tie_width(noise + (1 - own) ** 2 * shared)
    return _tie_width(shared)


@lean_kernel
def _tie_width(variance: float) -> float:
    """Exact ties are common, and noise must not break them. Within this width a tie is the likelier account."""
    return np.sqrt(variance * max(-np.log(variance), 0.0))
