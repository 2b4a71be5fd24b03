"""What an exact method tells about a solved network. Agents are numbered in decision order."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple, Protocol

from .model import Number

#: An agent's lean (-1 for state 0, 0 for a tie, +1 for state 1) with signal 0 and with signal 1.
#: For a Bayesian agent, a signal that cannot occur with an observation takes the other signal's lean.
Leans = tuple[int, int]


class Joint(NamedTuple):
    """The possible action patterns of some agents, in rising order.

    P(patterns[i] | theta) is ``weights[i][theta] / denominator``.
    """

    patterns: list[tuple[int, ...]]
    weights: list[tuple[int, int]]
    denominator: int


class Inference(Protocol):
    """A solved network. Each query raises ``TooLargeError`` rather than exhaust the machine."""

    @property
    def qualities(self) -> Sequence[Number]:
        """Each agent's P(action = theta): Fractions, or floats where those were asked for."""

    @property
    def network_quality(self) -> Number:
        """The mean of the qualities."""

    def lean_probabilities(self, agent: int) -> Mapping[Leans, tuple[Number, Number]]:
        """Under each state, the probability that what the agent sees gives it each pair of leans."""

    def joint(self, agents: Sequence[int], max_patterns: int) -> Joint:
        """The joint law of some agents' actions. More than ``max_patterns`` patterns are too large."""

    def likelihoods(self, actions: Mapping[int, int]) -> tuple[Fraction, Fraction]:
        """The probability of the given actions under each state."""

    def correct_counts(self) -> list[Fraction]:
        """Entry k is P(exactly k agents are right)."""
