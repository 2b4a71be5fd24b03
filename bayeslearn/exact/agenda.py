"""The sequence in which agents are solved. Any will do in which the seen precede their observers."""

from functools import cached_property

import numpy as np

from ..compiled import Floats, Ints
from ..network import Network
from .kernels.layout import Records


class Agenda:
    """Agents by turn. One that sees nobody comes just before its first observer, beside those of its kind."""

    def __init__(self, network: Network, kinds: Ints, rank: Ints) -> None:
        self.network = network
        size = len(network)
        rank = rank * size + np.arange(size)
        first_seen = np.full(size, rank.max() + 1)
        np.minimum.at(first_seen, network.seen, rank[network.viewers])
        alone = network.starts[1:] == network.starts[:-1]
        self.agents: Ints = np.lexsort((kinds, np.where(alone, 2 * first_seen - 1, 2 * rank)))
        self.turns: Ints = self.agents.argsort()
        #: For each agent, the turn of its last observer, or its own.
        self.last_seen: Ints = self.turns.copy()
        np.maximum.at(self.last_seen, network.seen, self.turns[network.viewers])
        #: For each turn, how many agents have acted by its end and have an observer left.
        self.in_view: Ints = np.cumsum(1 - np.bincount(self.last_seen, minlength=size))

    @staticmethod
    def narrowest(network: Network, agents: Records) -> "Agenda":
        """By decision order or by depth, whichever keeps fewer agents in view at once."""
        ranks = np.zeros(len(agents), np.int64), agents["depth"]
        return min((Agenda(network, agents["kind"], rank) for rank in ranks), key=Agenda._log_cost)

    def _log_cost(self) -> float:
        return float(np.logaddexp2.reduce(self.in_view))

    @cached_property
    def _observers(self) -> tuple[Ints, Ints]:
        size = len(self.agents)
        pairs = np.sort(self.network.seen * size + self.turns[self.network.viewers])
        return pairs % size, pairs.searchsorted(np.arange(size + 1) * size)

    @cached_property
    def widths(self) -> Floats:
        """For each turn, a guess at the bits in view: log2(1 + k) for k agents with the same observers."""
        (ends, starts), size = self._observers, len(self.agents)
        agents = np.arange(size).repeat(np.diff(starts))
        begins = np.where(np.arange(len(ends)) == starts[agents], self.turns[agents], np.roll(ends, 1))
        # Between two of its observers, an agent belongs to the group named by a checksum of those to come.
        sums = np.append(0, np.random.default_rng(0).integers(2**62, size=size)[ends].cumsum())
        groups = sums[starts[agents + 1]] - sums[:-1]
        by_group = np.lexsort((begins, groups))
        groups = groups[by_group]
        bits = np.log2(1 + 1 / (1 + np.arange(len(ends)) - groups.searchsorted(groups)))
        changes = np.bincount(begins[by_group] + 1, bits, size + 1) - np.bincount(
            ends[by_group] + 1, bits, size + 1
        )
        return changes.cumsum()

    def invites_folding(self, turn: int) -> bool:
        """Whether most agents in view at a turn share their observers with others."""
        return turn > 0 and bool(self.in_view[turn - 1] > 1.5 * self.widths[turn] + 4)

    def observers(self, agent: int, turn: int) -> Ints:
        """The turns, from the given one on, at which an agent is seen."""
        turns, starts = self._observers
        turns = turns[starts[agent] : starts[agent + 1]]
        return turns[turns.searchsorted(turn) :]
