"""What an agent with a Gaussian signal does on one observation, over all the values of that signal."""

import math
from statistics import NormalDist
from typing import cast

import numpy as np

from ..model import Evidence, Gaussian, Kind, Number, Statistic, chance_of_one, pure_parts
from ..model.behaviours import Pure, statistic_of
from ..model.numbers import log_ratio

#: By the chance of action 1 with a negative and with a positive signal.
_THRESHOLD_BY_SIGNS: dict[tuple[Number, ...], float] = {(0, 0): math.inf, (0, 1): 0.0, (1, 1): -math.inf}


def densities(signal: Gaussian, value: float) -> tuple[float, float]:
    """The density of a value in state 0 and in state 1."""
    return NormalDist(-1, signal.sigma).pdf(value), NormalDist(1, signal.sigma).pdf(value)


def response(kind: Kind, evidence: Evidence) -> tuple[Number, Number]:
    """P(action = 1 | theta): in floats where the agent weighs the size of its signal."""
    case = kind.case(evidence)
    reaction = kind.reactions[case]
    if reaction.share == 1:
        return kind.response(reaction.strategy)
    true, naive = (np.array([log_ratio(pair)]) for pair in (evidence.likelihoods, evidence.naive_likelihoods))
    responses = kind.responses(np.array([case]), true, naive)
    zero, one = responses[0, 1].tolist()
    return zero, one


def threshold(kind: Kind, evidence: Evidence) -> float | None:
    """The signal above which the agent favours action 1, if all its behaviours have the same one."""
    first, *others = {_threshold(pure, kind, evidence) for pure, _ in pure_parts(kind.behaviour)}
    return None if others else first


def _threshold(pure: Pure, kind: Kind, evidence: Evidence) -> float | None:
    signal, prior = cast(Gaussian, kind.signal), kind.prior
    zero, one = {
        Statistic.LIKELIHOODS: evidence.likelihoods,
        Statistic.NAIVE_LIKELIHOODS: evidence.naive_likelihoods,
    }.get(statistic_of(pure), (0, 0))
    if zero or one:  # a signal s has the log likelihood ratio 2 s / sigma^2
        return log_ratio((prior * one, (1 - prior) * zero)) * signal.sigma**2 / 2
    signs = signal.finite.clues
    return _THRESHOLD_BY_SIGNS.get(tuple(chance_of_one(pure, evidence, s, prior, kind.ties) for s in signs))
