"""Reads the numbers that the kernels leave in the pool for each solved agent."""

import math
from collections import Counter, defaultdict
from fractions import Fraction

import numpy as np

from ..compiled import Ints
from ..inference import Leans
from ..model import Number
from .kernels.layout import Records
from .table import Table, size_of


def outcomes_of(pool: Ints, agents: Records) -> list[bytes]:
    """Each agent's weights of being wrong and right, as two integers of equal length."""
    starts = agents["outcome"] + 1
    ends = starts + 2 * pool[agents["outcome"]]
    words = pool.data
    return [words[start:end].tobytes() for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]


def right_and_total(outcome: bytes) -> tuple[int, int]:
    half = len(outcome) // 2
    right = int.from_bytes(outcome[half:], "little")
    return right, right + int.from_bytes(outcome[:half], "little")


def qualities_of(pool: Ints, agents: Records, exact: bool) -> tuple[list[Number], Number]:
    """The agents' qualities, and their mean."""
    if not exact:
        floats = agents["quality"].tolist()
        return floats, math.fsum(floats) / len(floats)
    outcomes = outcomes_of(pool, agents)
    fractions: dict[bytes, Number] = {}
    sums: dict[int, int] = defaultdict(int)
    for outcome, count in Counter(outcomes).items():
        right, total = right_and_total(outcome)
        fractions[outcome] = Fraction(right, total)
        sums[total] += count * right
    common = math.lcm(*sums)
    mean = Fraction(sum(right * (common // total) for total, right in sums.items()), common * len(outcomes))
    return [fractions[outcome] for outcome in outcomes], mean


def lean_probabilities(pool: Ints, tally: int, exact: bool) -> dict[Leans, tuple[Number, Number]]:
    table = Table(pool[tally : tally + size_of(pool[tally:])], {})
    chances: list[tuple[Number, Number]]
    if table.limbs:
        weights = table.weights()
        total = sum(zero for zero, _ in weights)
        chances = [
            (Fraction(a, total), Fraction(b, total)) if exact else (a / total, b / total) for a, b in weights
        ]
    else:
        chances = [(a, b) for a, b in table.rows[:, 1:].view(np.float64).tolist()]
    return {
        (key // 3 % 3 - 1, key % 3 - 1): chance
        for key, chance in zip(table.keys.tolist(), chances, strict=True)
    }
