"""The numbers that a node's codes stand for. Swapping them is all that changes the kind of arithmetic."""

import functools
import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from ..compiled import Ints
from ..model import SYMMETRIC_TIE_RULES, Signal, action_table
from .kernels.layout import BOUND_PER_BIT, CODES, PLAIN, SYMMETRIC


class Palette(NamedTuple):
    """Rows of two integer weights, one for each state, that are at most the denominator."""

    weights: Sequence[tuple[int, int]]
    denominator: int
    form: int = PLAIN

    def words(self, exact: bool) -> Ints:
        """The weights as a table of integers, or of floats that are divided by the denominator."""
        count = len(self.weights)
        if not exact:
            rows = np.array([(0, a / self.denominator, b / self.denominator) for a, b in self.weights])
            return np.concatenate([[count, 0, 0, 1, self.form], rows.view(np.int64).ravel()])
        bound = int(math.log2(self.denominator) * BOUND_PER_BIT) + 2 * (self.denominator > 1)
        limbs = bound // (64 * BOUND_PER_BIT) + 1
        packed = b"".join(
            bytes(8) + a.to_bytes(8 * limbs, "little") + b.to_bytes(8 * limbs, "little")
            for a, b in self.weights
        )
        return np.concatenate([[count, limbs, 0, bound, self.form], np.frombuffer(packed, np.int64)])


class Odds(NamedTuple):
    """A signal's accuracy in each state, over one denominator."""

    right: tuple[int, int]
    denominator: int

    @staticmethod
    def of(signal: Signal) -> "Odds":
        scale = signal.denominator
        return Odds((int(signal.zero[0] * scale), int(signal.one[1] * scale)), scale)

    def weight(self, signal: int, theta: int) -> int:
        return self.right[theta] if signal == theta else self.denominator - self.right[theta]

    def actions(self, coin: bool) -> Palette:
        """P(action | state) for each code. Without coins no odd half occurs, which saves a bit an agent."""
        halves = 1 if coin else 2

        def weight(code: int, theta: int) -> int:
            return (code // 3 * self.weight(0, theta) + code % 3 * self.weight(1, theta)) // halves

        return Palette(
            [(weight(code, 0), weight(code, 1)) for code in range(CODES)], 2 * self.denominator // halves
        )

    def evidence(self, prior: Fraction, ties: str) -> Palette:
        """P(signal, state) / 2 for each signal. The spare bit lets a tally count in halves."""
        zero, one = prior.denominator - prior.numerator, prior.numerator
        weights = [(zero * self.weight(signal, 0), one * self.weight(signal, 1)) for signal in (0, 1)]
        symmetric = zero == one and self.right[0] == self.right[1] and ties in SYMMETRIC_TIE_RULES
        return Palette(weights, 2 * prior.denominator * self.denominator, SYMMETRIC if symmetric else PLAIN)


class Arithmetic:
    """One kind of number: for each kind of node its palette, and for agents their own evidence too."""

    def __init__(self, kinds: Sequence[Sequence[Palette]], exact: bool) -> None:
        self.kinds, self.exact = kinds, exact
        tables = [np.concatenate([palette.words(exact) for palette in kind]) for kind in kinds]
        offsets = np.cumsum([len(kinds), *map(len, tables[:-1])])
        self.words: Ints = np.concatenate([offsets, *tables])
        self.unit = Palette([(1, 1)], 1, SYMMETRIC).words(exact)

    @staticmethod
    def of(signals: Sequence[Odds], prior: Fraction, ties: str, exact: bool) -> "Arithmetic":
        """Kind 0 is for nodes without a signal; kind i + 1 has ``signals[i]``."""
        certain = Palette([(1, 1)] * CODES, 1)
        return Arithmetic(
            [[certain], *([odds.actions(ties == "coin"), odds.evidence(prior, ties)] for odds in signals)],
            exact,
        )


@functools.lru_cache(maxsize=8)
def arithmetic_for(signals: tuple[Signal, ...], prior: Fraction, ties: str, exact: bool) -> Arithmetic:
    """Integers or floats for numeric accuracies."""
    return Arithmetic.of([Odds.of(signal) for signal in signals], prior, ties, exact)


@functools.cache
def codes_for(ties: str) -> Ints:
    """For each pair of leans, the code of playing 1."""
    halves = action_table(ties)
    return np.array([3 * halves[2 * (pair // 3)] + halves[2 * (pair % 3) + 1] for pair in range(CODES)])
