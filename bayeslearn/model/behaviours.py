"""How an agent decides. This is the one definition; the kernels get it as tables, from ``kinds``."""

from __future__ import annotations

import functools
import math
import re
import reprlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Flag, auto
from fractions import Fraction
from typing import Any, NamedTuple

from ..errors import InputError
from .numbers import HALF, Number, Pair, parse_distribution, parse_fraction, parse_real, real_text
from .signals import Clue

SYMMETRIC_TIE_RULES = ("own", "coin", "neighbors")
TIE_RULES = (*SYMMETRIC_TIE_RULES, "zero", "one")
#: The paper's two behaviours.
MODELS = ("bayes", "majority")
#: Likelihoods that rest on a Gaussian or logit agent exist only as floats. They tie if they are this close.
ROUNDED_TIE = Fraction(1, 2**40)

_SURE = Fraction(1)
_EVEN = _SURE, _SURE
_CHANCE_OF_ONE = {-1: Fraction(0), 0: HALF, 1: _SURE}  # by the side that is taken


class Statistic(Flag):
    """What a behaviour needs to know of the actions that an agent sees."""

    NOTHING = 0
    LIKELIHOODS = auto()
    MARGIN = auto()
    NAIVE_LIKELIHOODS = auto()


class Evidence(NamedTuple):
    """The statistics of one observation. The default is that of seeing nobody.

    Only the ratio of a pair matters. The margin is the number of 1s seen less the number of 0s.
    """

    likelihoods: Pair = _EVEN
    margin: int = 0
    naive_likelihoods: Pair = _EVEN
    rounded: bool = False  #: whether ``likelihoods`` rests on a Gaussian or logit agent


def _sign(value: Fraction | int) -> int:
    return (value > 0) - (value < 0)


def _joint(seen: Pair, clue: Clue, prior: Fraction) -> tuple[int, int]:
    """Whole numbers in the ratio of P(state, seen, signal). A value that never occurs tells nothing."""
    in_one, scale = prior.as_integer_ratio()
    zero, one = scale - in_one, in_one
    for given_zero, given_one in (seen, clue.likelihoods) if any(clue.likelihoods) else (seen,):
        zero *= given_zero.numerator * given_one.denominator
        one *= given_one.numerator * given_zero.denominator
    return zero, one


def _believed(evidence: Evidence, clue: Clue, prior: Fraction) -> tuple[int, int]:
    """If the observation rules the signal out, the observation is believed."""
    joint = _joint(evidence.likelihoods, clue, prior)
    return joint if any(joint) else _joint(evidence.likelihoods, Clue(_EVEN, 0), prior)


def posterior(evidence: Evidence, clue: Clue, prior: Fraction) -> Fraction:
    """P(theta = 1), given what an agent sees and its signal."""
    zero, one = _believed(evidence, clue, prior)
    return Fraction(one, zero + one)


def _bayes(evidence: Evidence, clue: Clue, prior: Fraction) -> int:
    zero, one = _believed(evidence, clue, prior)
    return 0 if evidence.rounded and abs(one - zero) <= ROUNDED_TIE * (one + zero) else _sign(one - zero)


def _naive(evidence: Evidence, clue: Clue, prior: Fraction) -> int:
    zero, one = _joint(evidence.naive_likelihoods, clue, prior)
    return _sign(one - zero)


class Named(NamedTuple):
    """A behaviour that leans to one state, or to neither, on its statistic, its signal and the prior."""

    statistic: Statistic
    lean: Callable[[Evidence, Clue, Fraction], int]


BEHAVIOURS = {
    "bayes": Named(Statistic.LIKELIHOODS, _bayes),
    "majority": Named(Statistic.MARGIN, lambda evidence, clue, _: _sign(evidence.margin + clue.vote)),
    "naive": Named(Statistic.NAIVE_LIKELIHOODS, _naive),
    "signal": Named(Statistic.NOTHING, lambda _, clue, __: clue.vote),
    "zero": Named(Statistic.NOTHING, lambda *_: -1),
    "one": Named(Statistic.NOTHING, lambda *_: 1),
}


@dataclass(frozen=True)
class Logit:
    """Takes action 1 with probability 1 / (1 + exp(-precision (2p - 1))), for the Bayesian posterior p."""

    precision: float

    def __post_init__(self) -> None:
        object.__setattr__(self, "precision", parse_real(self.precision, "precision", 0, 1e9))

    def __str__(self) -> str:
        return f"logit:{real_text(self.precision)}"


Pure = str | Logit


@dataclass(frozen=True, init=False, repr=False)
class Mixture:
    """Draws one of several behaviours in secret, independently of everything else.

    >>> print(Mixture({"bayes": 0.9, "signal": 0.1}))
    9/10 bayes + 1/10 signal
    """

    parts: tuple[tuple[Pure, Fraction], ...]

    def __init__(self, shares: Mapping[Any, Any]) -> None:
        if not isinstance(shares, Mapping) or not shares:
            raise InputError(
                f"a mixture maps behaviours to probabilities, as in {{'bayes': 0.9, 'signal': 0.1}}, "
                f"not {reprlib.repr(shares)}"
            )
        totals: dict[Pure, Fraction] = {}
        for behaviour, share in zip(shares, parse_distribution(shares.values(), "the mixture"), strict=True):
            for pure, inner_share in pure_parts(parse_behaviour(behaviour, "a mixture's behaviour")):
                totals[pure] = totals.get(pure, Fraction()) + share * inner_share
        parts = sorted((part for part in totals.items() if part[1]), key=lambda part: str(part[0]))
        object.__setattr__(self, "parts", tuple(parts))

    def __str__(self) -> str:
        return " + ".join(f"{share} {pure}" for pure, share in self.parts)

    def __repr__(self) -> str:
        return f"Mixture({ {pure: str(share) for pure, share in self.parts} })"


Behaviour = str | Logit | Mixture


def pure_parts(behaviour: Behaviour) -> tuple[tuple[Pure, Fraction], ...]:
    """The behaviours that an agent may follow, each with its probability."""
    return behaviour.parts if isinstance(behaviour, Mixture) else ((behaviour, _SURE),)


def statistic_of(pure: Pure) -> Statistic:
    """What a behaviour needs to know."""
    return Statistic.LIKELIHOODS if isinstance(pure, Logit) else BEHAVIOURS[pure].statistic


def lean(name: str, evidence: Evidence, clue: Clue, prior: Fraction) -> int:
    """-1 if a named behaviour favours state 0, +1 if it favours state 1, and 0 at a tie."""
    return BEHAVIOURS[name].lean(evidence, clue, prior)


def chance_at_tie(vote: int, ties: str) -> Fraction:
    """P(action = 1) at a tie."""
    return _CHANCE_OF_ONE[{"own": vote, "coin": 0, "neighbors": -vote, "zero": -1, "one": 1}[ties]]


def chance_of_one(behaviour: Behaviour, evidence: Evidence, clue: Clue, prior: Fraction, ties: str) -> Number:
    """P(action = 1), given what an agent sees and its signal."""
    if isinstance(behaviour, Mixture):
        return sum(
            share * chance_of_one(pure, evidence, clue, prior, ties) for pure, share in behaviour.parts
        )
    if isinstance(behaviour, Logit):
        zero, one = _believed(evidence, clue, prior)
        drive = behaviour.precision * ((one - zero) / (one + zero))
        return math.exp(min(drive, 0)) / (1 + math.exp(-abs(drive)))
    side = lean(behaviour, evidence, clue, prior)
    return _CHANCE_OF_ONE[side] if side else chance_at_tie(clue.vote, ties)


def halves_for_one(lean: int, signal: int, ties: str) -> int:
    """Twice P(action = 1) for a binary signal. Only the sign of ``lean`` counts."""
    return 1 + _sign(lean) if lean else int(2 * chance_at_tie(2 * signal - 1, ties))


@functools.cache
def action_table(ties: str) -> tuple[int, ...]:
    """``halves_for_one`` for kernels: entry ``2 * (lean + 1) + signal``."""
    return tuple(halves_for_one(sign, signal, ties) for sign in (-1, 0, 1) for signal in (0, 1))


def parse_behaviour(model: Any, name: str = "model") -> Behaviour:
    """One agent's behaviour, checked: a name, a ``Logit``, a ``Mixture``, or its text.

    The texts are ``naive``, ``logit:4`` and ``0.9 bayes + 0.1 signal``. One part of a mixture may go without
    a probability, and then gets the rest: ``bayes+0.1signal``.
    """
    if isinstance(model, Logit | Mixture):
        return model
    if isinstance(model, str):
        if model in BEHAVIOURS:
            return model
        terms = [_TERM.fullmatch(term) for term in re.split(r"(?<!\de)\+", model.lower())]
        if all(terms):
            return _from_terms([term for term in terms if term], name)
    raise InputError(
        f"{name} = {reprlib.repr(model)} is unknown; choose one of {', '.join(BEHAVIOURS)}, a logit agent "
        "such as logit:4, or a mixture such as bayes+0.1signal"
    )


_TERM = re.compile(rf"\s*([\d./]+(?:e-\d+)?)?[\s*]*(?:({'|'.join(BEHAVIOURS)})|logit\s*[:(](.+?)\)?)\s*")


def _from_terms(terms: list[re.Match[str]], name: str) -> Behaviour:
    pures: list[Pure] = [term[2] or Logit(parse_real(term[3], "precision", 0, math.inf)) for term in terms]
    shares = [parse_fraction(term[1], name) if term[1] else None for term in terms]
    if shares == [None]:
        return pures[0]
    if shares.count(None) > 1 or len(set(pures)) < len(pures):
        raise InputError(f"{name} must give each behaviour once, with its probability, as in bayes+0.1signal")
    rest = 1 - sum(filter(None, shares))
    return Mixture(
        {pure: rest if share is None else share for pure, share in zip(pures, shares, strict=True)}
    )
