"""Estimates the likelihood ratio of what an agent sees, from worlds in which the earlier agents have acted.

A logistic regression on the actions gives every observation a first estimate. The observation's own counts
in the two states then correct it, as far as they are large or plainly differ.
"""

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ..compiled import Floats, Ints, lean_kernel
from ..model import Kind
from .regression import regress
from .strata import FittingWorlds
from .worlds import Bytes, Index, observations, powers_of_two

#: Up to this many neighbours, every observation has a cell of its own.
MOST_TABULATED = 10
#: How far the regression is expected to miss a log ratio, and the squared deviations that show it has.
MISFIT, PLAINLY = 0.15, 9.0
#: Exact ties are common, and noise must not break them: within this many standard errors is a tie. But a rare
#: observation is seldom one, so no tie is wider than the second number over the root of the worlds.
TIE_ERRORS, WIDEST_TIE = 4.0, 16.0
#: A wide agent's key is its log ratio in units of 2^-44. The last 30 bits are random, and make it a hash too.
UNIT_BITS, HASH_BITS = 44, 30
#: Its bins are 1/64 wide, and reach to log ratios of 16.
BIN_BITS, LAST_BIN = 6, 1024
#: The regression reads at most one distinct observation for this many worlds.
WORLDS_PER_ROW = 32
#: Mirroring negates a log ratio, and keeps its tie width.
_MIRROR = np.array([[-1.0], [1.0]])


class Ratios(NamedTuple):
    """For each cell of an index on some agents' actions: the log likelihood ratio, and how near is a tie."""

    inputs: list[int]
    index: Index
    log_ratios: Floats
    tie_widths: Floats


#: Those of seeing nobody.
NO_RATIOS = Ratios([], Index(powers_of_two(0), np.zeros((0, 2), np.int64), 1, 0, 0), np.zeros(1), np.zeros(1))


def fit(
    worlds: FittingWorlds, seen: Sequence[int], kind: Kind, symmetric: bool, generator: Generator
) -> Ratios:
    """The ratios of seeing these variables. Those that agree in all the worlds count once.

    The regression's last feature is always 1. In a symmetric setting it is the last input, as the worlds
    in which that is 0 are mirrored into state 0. Otherwise it is a constant.
    """
    inputs = worlds.different(seen)
    if not inputs:
        return NO_RATIOS
    if len(inputs) <= MOST_TABULATED:
        return _tabulated(worlds, inputs, symmetric)
    return _binned(worlds, inputs, kind, symmetric, generator)


def _tabulated(worlds: FittingWorlds, inputs: list[int], symmetric: bool) -> Ratios:
    """A cell for each observation."""
    index, features = _all_observations(len(inputs), symmetric)
    counts = worlds.counts(worlds.cells(inputs, index), worlds.states, index.bins)
    half = index.bins // 2
    if symmetric:
        counts[:, half:, 0] = counts[:, half - 1 :: -1, 1]
        counts = counts[:, half:].copy()
    found = _estimated(worlds, features, counts)[2]
    return Ratios(inputs, index, *np.hstack([found[:, ::-1] * _MIRROR, found]) if symmetric else found)


@functools.cache
def _all_observations(width: int, symmetric: bool) -> tuple[Index, Bytes]:
    """The index whose cells are the observations, and the features of those that are not mirrored."""
    features = width + (not symmetric)
    keys = np.arange(1 << features - 1, 1 << features)
    return Index.of(powers_of_two(width), bins=1 << width), (
        keys & powers_of_two(features)[:, None] > 0
    ).view(np.uint8)


def _binned(
    worlds: FittingWorlds, inputs: list[int], kind: Kind, symmetric: bool, generator: Generator
) -> Ratios:
    """A cell for each bin of the regression's log ratio, and one for each observation that it misjudges."""
    rows, states = worlds.stacked(inputs), worlds.states
    if symmetric:
        rows, states = ~(rows ^ rows[-1]), rows[-1]
    else:
        rows = np.vstack([rows, np.full_like(states, 0xFF)])
    features, counts, scales = _sample(worlds, rows, states, generator)
    slopes, odds, found, bin_width = _estimated(worlds, features, counts, scales)
    if kind.smooth:
        misjudged = np.abs(found[0] - odds) * 2**BIN_BITS > 1
    else:
        misjudged = kind.rounded_levels(*found) != kind.rounded_levels(
            np.rint(odds * 2**BIN_BITS) / 2**BIN_BITS, bin_width
        )
    misjudged &= scales == 1
    found, features = found[:, misjudged], features[: len(inputs), misjudged]

    halves = (slopes * 2.0**UNIT_BITS).astype(np.int64) ^ generator.integers(2**HASH_BITS, size=len(rows))
    weights = 2 * halves[: len(inputs)]
    keys = weights @ features
    if symmetric:
        keys, found = np.append(keys, weights.sum() - keys), np.hstack([found, found * _MIRROR])

    last, shift = min(LAST_BIN, int(np.abs(slopes).sum() * 2**BIN_BITS) + 1), UNIT_BITS - BIN_BITS
    offset = int(halves.sum() - weights.sum()) + (2 * last + 1 << shift - 1)
    centres = np.arange(-last, last + 1) / 2**BIN_BITS
    index = Index.of(weights, keys, len(centres) + np.arange(len(keys)), len(centres), offset, shift)
    return Ratios(inputs, index, *np.hstack([[centres, np.full(len(centres), bin_width)], found]))


def _sample(
    worlds: FittingWorlds, rows: Bytes, states: Bytes, generator: Generator
) -> tuple[Bytes, Floats, Floats]:
    """Distinct observations, their counts in each state, and how many each stands for.

    If there are too many, each is kept with a chance in proportion to the surprise that it holds for an agent
    who only counts the 1s.
    """
    unit = 2**62 >> len(rows).bit_length()
    keys = worlds.keys(rows, unit + generator.integers(unit // len(rows), size=len(rows)))
    cells, firsts = worlds.distinct(keys)
    counts = worlds.counts(cells, states, len(firsts))
    chances, most = np.ones(len(firsts)), worlds.count // WORLDS_PER_ROW
    if len(firsts) > most:
        _surprises(keys[firsts] // unit, counts[0], np.ones((len(rows) + 1, 2)), chances)
        chances *= most / np.minimum(chances, 1).sum()
    kept = np.flatnonzero(generator.random(len(chances)) < chances)
    return observations(rows, firsts[kept]), counts.take(kept, axis=1), 1 / np.minimum(chances[kept], 1)


@lean_kernel
def _surprises(ones: Ints, counts: Floats, by_ones: Floats, surprises: Floats) -> None:
    for row in range(len(ones)):
        by_ones[ones[row], 0] += counts[row, 0]
        by_ones[ones[row], 1] += counts[row, 1]
    for row in range(len(ones)):
        zero, one = by_ones[ones[row], 0], by_ones[ones[row], 1]
        surprises[row] = (counts[row, 0] * one + counts[row, 1] * zero) / (zero + one)


def _estimated(
    worlds: FittingWorlds, features: Bytes, counts: Floats, scales: Floats | float = 1.0
) -> tuple[Floats, Floats, Floats, float]:
    """The regression's slopes and log odds; the log ratios above their tie widths; and a bin's tie width.

    A row stands for ``scales`` like it. The regression is for rare observations, so no frequent one may
    outweigh what its misfit allows.
    """
    zero, one = counts[0].T
    weights = scales / (1 + MISFIT**2 * zero * one / (zero + one + 1))
    slopes, odds = regress(features, counts[0] * weights[:, None])
    found, widest = np.empty((2, len(odds))), WIDEST_TIE / math.sqrt(worlds.count)
    bin_error = _correct(odds, counts[0], counts[1], len(features), found[0], found[1])
    np.minimum(TIE_ERRORS * found[1], widest, out=found[1])
    return slopes, odds, found, min(TIE_ERRORS * bin_error, widest)


@lean_kernel
def _correct(
    odds: Floats, counts: Floats, variances: Floats, features: int, log_ratios: Floats, errors: Floats
) -> float:
    """The regression is worth some made-up counts, and next to none where the real ones plainly differ.

    Returns the standard error of the regression alone.
    """
    information = 1.0
    for row in range(len(odds)):
        zero, one = counts[row, 0], counts[row, 1]
        information += (zero + one) / (2 + 2 * math.cosh(odds[row]))
    shared = features / information
    for row in range(len(odds)):
        # Thanks to the strata, a world may be worth many independent ones.
        worth = min(
            (counts[row, 0] + 1) / (variances[row, 0] + 1), (counts[row, 1] + 1) / (variances[row, 1] + 1)
        )
        zero, one = worth * counts[row, 0], worth * counts[row, 1]
        ratio = math.exp(min(max(odds[row], -30.0), 30.0))
        made_up_zero, made_up_one = (1 + 1 / ratio) / MISFIT**2, (1 + ratio) / MISFIT**2
        if (one - ratio * zero) ** 2 > PLAINLY * (ratio * (zero + one) + (1 + ratio) ** 2 / 4):
            made_up_zero, made_up_one = 0.5, 0.5
        log_ratios[row] = math.log((one + made_up_one) / (zero + made_up_zero))
        own = (zero + one) / (zero + one + made_up_zero + made_up_one)
        variance = own * (1 / (zero + made_up_zero) + 1 / (one + made_up_one))
        errors[row] = math.sqrt(variance + (1 - own) ** 2 * shared)
    return math.sqrt(shared)
