"""One agent's decision on one observation and signal, with the working."""

import math
import reprlib
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal

from ..model import MODELS, Number, check_choice, halves_for_one
from ..reporting.formats import Table
from ..reporting.tabular import Tabular
from ..reporting.text import decimal_text, printable
from ..results.options import Options

Action = Literal[0, 1, "coin"]
ACTIONS: tuple[Action, ...] = (0, "coin", 1)  # by halves_for_one


@dataclass(frozen=True, repr=False)
class Decision(Tabular):
    """What an agent believes and does. Its numbers are always exact.

    The likelihoods are the probabilities of ``seen`` and of ``signal`` in state 0 and in state 1.
    Odds and ratios are for state 1 against state 0, and are ``math.inf`` where state 0 is ruled out.
    """

    agent: Hashable
    seen: Mapping[Hashable, int]
    signal: int
    seen_likelihoods: tuple[Fraction, Fraction]
    signal_likelihoods: tuple[Fraction, Fraction]
    options: Options

    @property
    def probability(self) -> Fraction:
        """The probability that the agent sees this and gets this signal."""
        zero, one, denominator = self._weights
        return printable(Fraction(zero + one, denominator))

    @property
    def posterior(self) -> Fraction:
        """P(theta = 1 | seen, signal)."""
        zero, one, _ = self._weights
        return printable(Fraction(one, zero + one))

    @property
    def prior_odds(self) -> Number:
        """The odds before any evidence."""
        return _ratio(1 - self.options.prior, self.options.prior)

    @property
    def seen_ratio(self) -> Number:
        """The likelihood ratio of the actions seen."""
        return _ratio(*self.seen_likelihoods)

    @property
    def signal_ratio(self) -> Number:
        """The likelihood ratio of the signal."""
        return _ratio(*self.signal_likelihoods)

    @property
    def posterior_odds(self) -> Number:
        """The product of the prior odds and the two ratios."""
        return _ratio(*self._weights[:2])

    @property
    def votes(self) -> tuple[int, int]:
        """The votes for 0 and for 1 among the actions seen and the signal."""
        ones = sum(self.seen.values()) + self.signal
        return len(self.seen) + 1 - ones, ones

    @property
    def tie(self) -> bool:
        """Whether the evidence is even, so that the tie rule decides."""
        return not self._lean(self.options.model)

    @property
    def action(self) -> Action:
        """0, 1, or ``"coin"`` where the agent tosses one."""
        return self.action_under(self.options.model)

    def action_under(self, model: str) -> Action:
        """What an agent of either model would do in this agent's place."""
        check_choice("model", model, MODELS)
        return ACTIONS[halves_for_one(self._lean(model), self.signal, self.options.ties)]

    @cached_property
    def _weights(self) -> tuple[int, int, int]:
        """P(theta, seen, signal) for each state, and their denominator. Not reducing them is faster."""
        prior_one, scale = self.options.prior.as_integer_ratio()
        (zero, under_zero), (one, under_one) = (
            (seen.numerator * signal.numerator, seen.denominator * signal.denominator)
            for seen, signal in zip(self.seen_likelihoods, self.signal_likelihoods, strict=True)
        )
        return (
            (scale - prior_one) * zero * under_one,
            prior_one * one * under_zero,
            scale * under_zero * under_one,
        )

    def _lean(self, model: str) -> int:
        zero, one = self.votes if model == "majority" else self._weights[:2]
        return (one > zero) - (one < zero)

    def _working(self) -> dict[str, Any]:
        names = ("prior_odds", "seen_ratio", "signal_ratio", "posterior_odds", "posterior", "probability")
        return {name: getattr(self, name) for name in names}

    def _facts(self) -> dict[str, Any]:
        facts = self.options.facts() | {"agent": self.agent, "seen": self.seen, "signal": self.signal}
        votes = {"votes_for_0_and_1": list(self.votes)} if self.options.model == "majority" else {}
        return facts | votes | {"tie": self.tie, "action": self.action}

    def as_table(self) -> Table:
        steps = (
            "prior odds of state 1",
            "times the likelihood ratio of the actions seen",
            "times the likelihood ratio of the signal",
            "posterior odds",
            "posterior, P(theta = 1)",
            "probability of seeing this with this signal",
        )
        return Table(
            ("step", "value"), list(zip(steps, self._working().values(), strict=True)), self._facts()
        )

    def as_record(self) -> Mapping[str, Any]:
        return self._facts() | self._working()

    def __repr__(self) -> str:
        return (
            f"<Decision of {reprlib.repr(self.agent)} on seeing {self.seen!r} with signal {self.signal}: "
            f"posterior {decimal_text(self.posterior)}, {'tie, ' * self.tie}action {self.action}>"
        )


def _ratio(zero: Fraction | int, one: Fraction | int) -> Number:
    return printable(Fraction(one, zero)) if zero else math.inf
