"""Reads the numbers that the kernels leave in the pool for each solved agent."""

import math
from collections import Counter, defaultdict
from fractions import Fraction

from ..compiled import Floats, Ints
from ..model import Number
from .factors import Factor, size_of
from .kernels.layout import FACTOR_HEADER, LIMBS, Records


def float_qualities(agents: Records, prior: Fraction) -> Floats:
    in_zero, in_one = agents["right_in_zero"], agents["right_in_one"]
    qualities: Floats = in_zero + float(prior) * (in_one - in_zero)
    return qualities


def right_and_total(words: memoryview, marginal: int, prior: tuple[int, int]) -> tuple[int, int]:
    """An agent's quality as two integers. ``words`` is the pool, and ``prior`` the weight of each state."""
    limbs = words[marginal + LIMBS]
    zero = marginal + FACTOR_HEADER + 1
    one = zero + 2 * limbs + 1
    right_in_zero = int.from_bytes(words[zero : zero + limbs], "little")
    right_in_one = int.from_bytes(words[one + limbs : one + 2 * limbs], "little")
    total = right_in_zero + int.from_bytes(words[one : one + limbs], "little")
    return prior[0] * right_in_zero + prior[1] * right_in_one, (prior[0] + prior[1]) * total


class ExactQualities:
    """Agents that share a marginal share its quality. Reducing fractions is slow, so that waits."""

    def __init__(self, pool: Ints, agents: Records, prior: Fraction) -> None:
        self._marginals: list[int] = agents["marginal"].tolist()
        self._counts, words = Counter(self._marginals), pool.data
        weights = prior.denominator - prior.numerator, prior.numerator
        self._ratios = [right_and_total(words, marginal, weights) for marginal in self._counts]

    def each(self) -> list[Number]:
        fractions = {ratio: Fraction(*ratio) for ratio in set(self._ratios)}
        by_marginal = dict(zip(self._counts, map(fractions.__getitem__, self._ratios), strict=True))
        return list(map(by_marginal.__getitem__, self._marginals))

    def mean(self) -> Fraction:
        sums: dict[int, int] = defaultdict(int)
        for (right, total), count in zip(self._ratios, self._counts.values(), strict=True):
            sums[total] += count * right
        common = math.lcm(*sums)
        return Fraction(
            sum(right * (common // total) for total, right in sums.items()), common * len(self._marginals)
        )


def law_at(pool: Ints, at: int, exact: bool) -> dict[int, tuple[Number, Number]]:
    """The probability of each key of a stored law, under each state."""
    law = Factor(pool[at : at + size_of(pool[at:])], {})
    if not law.limbs:
        return dict(zip(law.keys.tolist(), map(tuple, law.floats.tolist()), strict=True))  # type: ignore[arg-type]
    weights = law.weights()
    total = sum(zero for zero, _ in weights)
    return {
        key: (Fraction(a, total), Fraction(b, total)) if exact else (a / total, b / total)
        for key, (a, b) in zip(law.keys.tolist(), weights, strict=True)
    }
