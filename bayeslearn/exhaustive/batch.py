"""A run of labelled graphs with their exact qualities, as arrays of whole numbers."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import prod
from typing import Any

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from ..compiled import Ints
from ..errors import InputError, TooLargeError
from ..model import Setting, action_table
from ..results.options import Options, accuracies
from .labelled import graph_of, masks_in
from .walk import LANES, last_gains, walk


@dataclass(frozen=True)
class Weights:
    """A setting in whole numbers that are known to fit 64 bits."""

    setting: Setting

    @staticmethod
    def parse(agents: int, q: Any, prior: Any, model: str, ties: str) -> Weights:
        """Check q, prior, model and ties, and refuse a denominator that could overflow."""
        weights = Weights(Setting.parse_papers_model(range(agents), q, prior, model, ties))
        # Users add up a row of numerators, and the kernels double a gain twice.
        if weights.denominator * max(agents, 4) >= 2**63:
            raise TooLargeError(
                f"on {agents} agents the census would need more than 64 bits for this q and prior; use "
                "smaller denominators, or find_counterexample or symbolic_census, which have no such limit"
            )
        return weights

    @property
    def coin(self) -> int:
        """1 where weights count halves, else 0."""
        return int(self.setting.ties == "coin")

    @cached_property
    def scales(self) -> list[int]:
        """The factor by which each agent raises the denominator."""
        return [self.setting.signals[kind].denominator << self.coin for kind in self.setting.kind_numbers]

    @property
    def denominator(self) -> int:
        """The denominator of every probability."""
        return self.setting.prior.denominator * prod(self.scales)

    @cached_property
    def likelihoods(self) -> Ints:
        """Entry [agent, signal, theta] is P(signal | theta) times the signal's denominator."""
        signals = [self.setting.signals[kind] for kind in self.setting.kind_numbers]
        return np.array(
            [[[int(s.likelihood(bit, t) * s.denominator) for t in (0, 1)] for bit in (0, 1)] for s in signals]
        )

    def walk(self, masks: Ints) -> tuple[Ints, Ints]:
        """For prefixes of all agents but the last: their laws, and their agents' numerators."""
        agents, graphs = masks.shape
        prior = self.setting.prior
        stack = np.zeros((2, 2 << agents, 2), np.int64)
        stack[0, 1] = prior.denominator - prior.numerator, prior.numerator
        laws, right = np.empty((graphs, 1 << agents, 2), np.int64), np.empty_like(masks)
        walk(masks, self.likelihoods, *self._rule, self.coin, stack, laws, right)
        for agent in range(agents):
            right[agent] *= prod(self.scales[agent + 1 :])
        return laws, right

    def last_agent(self, laws: Ints) -> Ints:
        """Entry [prefix, mask] is the numerator of a last agent that sees ``mask``."""
        gains = np.zeros(laws.shape[:2], np.int64)
        table, sums = np.zeros(2 * LANES * laws.shape[1], np.int64), np.zeros(LANES, np.int64)
        likelihoods = self.likelihoods[-1] << self.coin
        for signal in (1,) if self.setting.symmetric else (0, 1):
            last_gains(laws, likelihoods[signal], signal, *self._rule, table, sums, gains)
        if self.setting.symmetric:
            # By the complement lemma, signal 0 gains what signal 1 does, less (2q - 1) / 2.
            gains += int(self.denominator * (1 - self.setting.signal(-1).one[1]))
        else:
            gains >>= 1
            gains += int(self.denominator * self.setting.state_probability(0))
        return gains

    @property
    def _rule(self) -> tuple[Ints, bool]:
        return np.array(action_table(self.setting.ties)), self.setting.model == "bayes"


@dataclass(frozen=True, eq=False, repr=False)
class Batch:
    """Consecutive graphs of a census. Arrays have a row for each graph and a column for each agent.

    Every probability is a 64-bit numerator over ``denominator``. Rows can be summed safely; convert
    with ``.astype(object)`` before multiplying by large numbers. Arrays are built on first use.
    """

    _weights: Weights
    _prefixes: range
    _early: Ints
    _last: Ints

    @staticmethod
    def solve(weights: Weights, prefixes: range) -> Batch:
        """All graphs whose agents before the last form one of the ranked prefixes."""
        laws, early = weights.walk(masks_in(len(weights.scales) - 1, prefixes))
        return Batch(weights, prefixes, early, weights.last_agent(laws))

    def __len__(self) -> int:
        return self._last.size

    def __repr__(self) -> str:
        return f"<Batch of graphs {self.start:,} to {self.start + len(self) - 1:,} on {self.agents} agents>"

    @property
    def agents(self) -> int:
        """The number of agents in each graph."""
        return len(self._early) + 1

    @property
    def start(self) -> int:
        """How many graphs of the census come before this batch."""
        return self._prefixes.start << self.agents - 1

    @property
    def options(self) -> Options:
        """The q, prior, model and tie rule of the census."""
        setting = self._weights.setting
        return Options(accuracies(setting, range(self.agents)), setting.prior, setting.model, setting.ties)

    @property
    def denominator(self) -> int:
        """The denominator of every probability. It does not depend on the model."""
        return self._weights.denominator

    @cached_property
    def sees(self) -> NDArray[np.int16]:
        """Bit u of ``sees[g, v]`` says that v sees u."""
        return self._columns(self._masks, np.arange(self._last.shape[1], dtype=np.int16))

    @cached_property
    def numerators(self) -> Ints:
        """l(v) in graph g is ``numerators[g, v] / denominator``."""
        return self._columns(self._early, self._last)

    @cached_property
    def totals(self) -> Ints:
        """The row sums of ``numerators``: L in graph g is ``totals[g] / (agents * denominator)``."""
        return _read_only((self._last + self._early.sum(axis=0)[:, None]).ravel())

    @cached_property
    def all_right(self) -> Ints:
        """The numerators of P(everyone whom v sees is right)."""
        return self._unanimous(self._right_patterns)

    @cached_property
    def all_wrong(self) -> Ints:
        """The numerators of P(everyone whom v sees is wrong)."""
        return self._unanimous(self._right_patterns[::-1])

    def has_edge(self, u: int, v: int) -> NDArray[np.bool_]:
        """For each graph, whether v sees u."""
        if u not in range(self.agents) or v not in range(self.agents):
            raise InputError(f"({u}, {v}) must be two of the agents 0 to {self.agents - 1}")
        return np.asarray(self.sees[:, v] & (1 << u) != 0)

    def graph(self, g: int) -> nx.DiGraph[int]:
        """Graph g, ready for ``solve``."""
        return graph_of(tuple(self.sees[g].tolist()))

    def quality(self, g: int) -> tuple[Fraction, ...]:
        """Each l(v) in graph g."""
        return tuple(Fraction(numerator, self.denominator) for numerator in self.numerators[g].tolist())

    def under(self, **changes: Any) -> Batch:
        """The same graphs with another q, prior, model or tie rule."""
        arguments = {name: getattr(self.options, name) for name in ("q", "prior", "model", "ties")}
        return Batch.solve(Weights.parse(self.agents, **arguments | changes), self._prefixes)

    @property
    def _masks(self) -> Ints:
        return masks_in(self.agents - 1, self._prefixes)

    @cached_property
    def _right_patterns(self) -> Ints:
        """Entry [mask, prefix] is the numerator of P(exactly the agents in the mask are right)."""
        laws, _ = self._weights.walk(self._masks)
        return np.asarray((laws[:, :, 1] + laws[:, ::-1, 0]).T * self._weights.scales[-1])

    def _unanimous(self, exactly: Ints) -> Ints:
        at_least = np.array(exactly, order="C")
        for agent in range(self.agents - 1):
            halves = at_least.reshape(-1, 2, len(self._prefixes) << agent)
            halves[:, 0] += halves[:, 1]
        return self._columns(np.take_along_axis(at_least, self._masks, axis=0), at_least.T)

    def _columns(self, early: Ints, last: NDArray[Any]) -> NDArray[Any]:
        """Spread each prefix's values over its graphs, column by column, as claims read them."""
        columns = np.empty((self.agents, *self._last.shape), last.dtype)
        columns[:-1], columns[-1] = early.astype(last.dtype)[:, :, None], last
        return _read_only(columns.reshape(self.agents, -1).T)


def _read_only(array: NDArray[Any]) -> NDArray[Any]:
    array.flags.writeable = False
    return array
