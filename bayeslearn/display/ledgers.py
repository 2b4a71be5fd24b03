"""The running total that an agent keeps of its evidence: odds, naive odds, or votes.

A ledger words each step. What the agent then does comes from its rule, or from the model's own definition.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from fractions import Fraction
from functools import lru_cache
from math import lcm
from typing import Any, NamedTuple, Protocol

from ..errors import InputError
from ..model import Evidence, Kind, Number, Statistic, chance_of_one, lean
from ..solution.decision import Decision
from ..solution.result import Solution
from ..solution.rules import Rule
from . import wording

TRUSTED_DIGITS = 11
_OTHER_UNITS = {Statistic.NOTHING: "", Statistic.MARGIN: "Votes", Statistic.NAIVE_LIKELIHOODS: "Naive odds"}


class Entry(NamedTuple):
    """What one piece of evidence adds, the state that it favours, if any, and the total after it."""

    adds: str
    favours: int | None
    total: str


class Outcome(NamedTuple):
    """P(action = 1), whether every signal gives the same action, and the words that lead up to the action."""

    chance: float
    ignored: bool
    belief: str
    reason: str


Closing = list[tuple[Entry, Outcome]]


class Ledger(Protocol):
    """Its state is all that it remembers of the actions so far."""

    listed: bool  #: whether its states count against the page's limit on observations

    def open(self) -> tuple[Entry, Any]:
        """The entry and the state before any evidence."""

    def step(self, state: Any, depth: int, action: int) -> tuple[Entry, Hashable] | None:
        """The same after the next action seen, unless that is impossible."""

    def close(self, state: Any) -> Closing:
        """The last entry, and the outcome, for each value of the agent's signal."""


def weighs_odds(kind: Kind) -> bool:
    """Whether the agent's observations must be listed. They must for a mixture of statistics too."""
    return kind.statistics not in _OTHER_UNITS


def unit_of(kind: Kind) -> str:
    """What an agent's total is in. An agent with several behaviours shows the odds that a Bayesian would."""
    return _OTHER_UNITS.get(kind.statistics, "Odds")


def ledger_of(solution: Solution, turn: int, max_observations: int) -> Ledger:
    """The ledger that suits an agent's behaviour."""
    kind = solution.setting.kind(turn)
    if weighs_odds(kind):
        rule = solution.rule(solution.order[turn], max_observations=max_observations)
        return Odds(rule, kind, solution.setting.rounded)
    return NaiveOdds(solution, turn) if kind.statistics == Statistic.NAIVE_LIKELIHOODS else Votes(kind)


class Odds:
    """The state is the actions so far. Each adds its likelihood ratio, given those before it."""

    listed = True

    def __init__(self, rule: Rule, kind: Kind, rounded: bool) -> None:
        self._rounded = rounded
        self._prior, self._by_odds_alone = _prior_odds(kind), kind.statistics == Statistic.LIKELIHOODS
        self._closings: dict[Hashable, Closing] = {}
        self._decisions: dict[tuple[int, ...], list[Decision]] = defaultdict(list)
        for decision in rule:
            self._decisions[tuple(decision.seen.values())].append(decision)
        self._weights = _with_beginnings({seen: d[0].seen_likelihoods for seen, d in self._decisions.items()})

    def open(self) -> tuple[Entry, tuple[int, ...]]:
        return Entry("", None, wording.odds(self._prior)), ()

    def step(self, state: tuple[int, ...], depth: int, action: int) -> tuple[Entry, Hashable] | None:
        if (longer := (*state, action)) not in self._weights:
            return None
        return _weighed(
            self._prior.as_integer_ratio(), self._weights[state], self._weights[longer], self._rounded
        ), longer

    def close(self, state: tuple[int, ...]) -> Closing:
        key = self._weights[state] if self._by_odds_alone else state
        if key not in self._closings:
            decisions = self._decisions[state]
            zero, one = self._weights[state]
            before = self._prior * one / zero
            entries = [
                _multiplied(before, Fraction(each.posterior_odds), self._rounded) for each in decisions
            ]
            beliefs = [
                f"P(blue) {wording.belief(_kept(each.posterior, self._rounded))}." for each in decisions
            ]
            choices = [
                (each.chance_of_one, isinstance(each.behaviour, str) and each.tie) for each in decisions
            ]
            self._closings[key] = list(zip(entries, _outcomes(choices, beliefs), strict=True))
        return self._closings[key]


class NaiveOdds:
    """The state is the likelihood ratio of the actions so far, were each its agent's vote."""

    listed = True

    def __init__(self, solution: Solution, turn: int) -> None:
        self._kind = solution.setting.kind(turn)
        self._prior, even = _prior_odds(self._kind), Evidence().likelihoods
        self._likelihoods = [
            [solution.setting.evidence({earlier: action}, even).naive_likelihoods for action in (0, 1)]
            for earlier in solution.network.sees(turn)
        ]

    def open(self) -> tuple[Entry, Fraction]:
        return Entry("", None, wording.odds(self._prior)), Fraction(1)

    def step(self, state: Fraction, depth: int, action: int) -> tuple[Entry, Fraction]:
        zero, one = self._likelihoods[depth][action]
        return _multiplied(self._prior * state, self._prior * state * one / zero), state * one / zero

    def close(self, state: Fraction) -> Closing:
        before = self._prior * state
        entries = [
            _multiplied(before, before * one / zero) for (zero, one), _ in self._kind.signal.finite.clues
        ]
        outcomes = _outcomes_on(Evidence(naive_likelihoods=(Fraction(1), state)), self._kind)
        return list(zip(entries, outcomes, strict=True))


class Votes:
    """The state is the number of votes for 0 and for 1."""

    listed = False

    def __init__(self, kind: Kind) -> None:
        self._kind = kind

    def open(self) -> tuple[Entry, tuple[int, int]]:
        return Entry("", None, "0 : 0"), (0, 0)

    def step(self, state: tuple[int, int], depth: int, action: int) -> tuple[Entry, tuple[int, int]]:
        return _counted(state, 2 * action - 1)

    def close(self, state: tuple[int, int]) -> Closing:
        entries = [_counted(state, vote)[0] for vote in self._kind.signal.finite.votes]
        outcomes = _outcomes_on(Evidence(margin=state[1] - state[0]), self._kind)
        return list(zip(entries, outcomes, strict=True))


def _prior_odds(kind: Kind) -> Fraction:
    return kind.prior / (1 - kind.prior)


def _with_beginnings(law: dict[tuple[int, ...], Any]) -> dict[tuple[int, ...], tuple[int, int]]:
    """The weight in each state of every observation and of each of its beginnings, over one denominator."""
    ratios = {seen: (zero.as_integer_ratio(), one.as_integer_ratio()) for seen, (zero, one) in law.items()}
    if not all(zero[0] and one[0] for zero, one in ratios.values()):
        raise InputError(
            "a logit agent errs too rarely for floats to hold; lower its precision, or use bayes"
        )
    scale = lcm(*{under for pair in ratios.values() for _, under in pair})
    level = {seen: (a * scale // b, c * scale // d) for seen, ((a, b), (c, d)) in ratios.items()}
    weights = dict(level)
    while () not in level:
        shorter: dict[tuple[int, ...], tuple[int, int]] = {}
        for seen, (zero, one) in level.items():
            other_zero, other_one = shorter.get(seen[:-1], (0, 0))
            shorter[seen[:-1]] = zero + other_zero, one + other_one
        weights |= (level := shorter)
    return weights


@lru_cache(maxsize=2**14)  # whole numbers, since fractions are slow to hash
def _weighed(prior: tuple[int, int], before: tuple[int, int], after: tuple[int, int], rounded: bool) -> Entry:
    old, new = (Fraction(prior[0] * one, prior[1] * zero) for zero, one in (before, after))
    return _multiplied(old, new, rounded)


def _multiplied(before: Fraction, after: Fraction, rounded: bool = False) -> Entry:
    ratio = _kept(after / before, rounded)
    favours = None if ratio == 1 else int(ratio > 1)
    return Entry(wording.factor(ratio), favours, wording.odds(_kept(after, rounded)))


def _kept(value: Number, rounded: bool) -> Fraction:
    """With a logit agent, numbers are floats, and their last digits must not show as evidence."""
    return Fraction(f"{float(value):.{TRUSTED_DIGITS}e}" if rounded else value)


def _counted(votes: tuple[int, int], vote: int) -> tuple[Entry, tuple[int, int]]:
    zeros, ones = votes[0] + (vote < 0), votes[1] + (vote > 0)
    return Entry(f"+ {abs(vote)}", int(vote > 0) if vote else None, f"{ones} : {zeros}"), (zeros, ones)


def _outcomes_on(evidence: Evidence, kind: Kind) -> list[Outcome]:
    choices = [
        (
            chance_of_one(kind.behaviour, evidence, clue, kind.prior, kind.ties),
            isinstance(kind.behaviour, str) and not lean(kind.behaviour, evidence, clue, kind.prior),
        )
        for clue in kind.signal.finite.clues
    ]
    return _outcomes(choices, [""] * len(choices))


def _outcomes(choices: Sequence[tuple[Number, bool]], beliefs: Sequence[str]) -> list[Outcome]:
    """From the chance of action 1 with each value of the signal, and whether a pure behaviour ties there."""
    ignored = len({chance for chance, _ in choices}) == 1
    return [
        Outcome(float(chance), ignored, belief, _reason(chance, tie))
        for (chance, tie), belief in zip(choices, beliefs, strict=True)
    ]


def _reason(chance: Number, tie: bool) -> str:
    if chance in (0, 1):
        return "A tie, so by the tie rule it chooses" if tie else "It chooses"
    return "A tie. " * tie + f"It chooses blue with probability {wording.chance(chance)}, and this time"
