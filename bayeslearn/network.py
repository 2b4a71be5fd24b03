"""Who sees whom, with agents numbered and adjacency packed into arrays."""

from __future__ import annotations

import reprlib
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any, Self

import networkx as nx
import numpy as np

from .errors import InputError

if TYPE_CHECKING:
    from .compiled import Ints

    Graph = nx.Graph[Any]
else:
    Graph = nx.Graph


@dataclass(frozen=True, eq=False)
class Adjacency:
    """Whom each node could see if it acted last: node i's are ``seen[starts[i]:starts[i + 1]]``."""

    labels: tuple[Hashable, ...]
    starts: Ints
    seen: Ints

    @staticmethod
    def of(G: Graph) -> Adjacency:
        """Number a graph's nodes in its own order. Self-loops and parallel edges are dropped."""
        if not isinstance(G, nx.Graph):
            raise InputError(
                f"G must be a networkx graph, not {reprlib.repr(G)}; bayeslearn.read_graph reads a file"
            )
        if not len(G):
            raise InputError("the graph has no nodes; add at least one agent")
        labels = tuple(G)
        number = dict(zip(labels, range(len(labels)), strict=True))
        sources = dict((G.reverse(copy=False) if isinstance(G, nx.DiGraph) else G).adjacency())
        rows = list(map(sources.__getitem__, labels))
        viewers = np.arange(len(labels)).repeat(np.fromiter(map(len, rows), np.int64, len(rows)))
        seen = np.fromiter(map(number.__getitem__, chain.from_iterable(rows)), np.int64)
        distinct = viewers != seen
        return Adjacency._from_pairs(labels, viewers[distinct], seen[distinct])

    @classmethod
    def _from_pairs(cls, labels: tuple[Hashable, ...], viewers: Ints, seen: Ints) -> Self:
        size = len(labels)
        pairs = np.sort(viewers * size + seen)
        return cls(labels, pairs.searchsorted(np.arange(size + 1) * size), pairs % size)

    def __len__(self) -> int:
        return len(self.labels)

    def sees(self, agent: int) -> list[int]:
        """The agents that one agent sees, in rising order."""
        return list(self.seen[self.starts[agent] : self.starts[agent + 1]].tolist())

    @cached_property
    def viewers(self) -> Ints:
        """For each entry of ``seen``, the agent that sees it."""
        return np.arange(len(self)).repeat(self.starts[1:] - self.starts[:-1])

    @cached_property
    def _numbers(self) -> dict[Hashable, int]:
        return dict(zip(self.labels, range(len(self)), strict=True))

    def number(self, label: Hashable) -> int:
        """The number of the node with a user's label."""
        try:
            return self._numbers[label]
        except (KeyError, TypeError):
            known = reprlib.repr(list(self.labels[:7]))
            raise InputError(f"{reprlib.repr(label)} is not a node; the nodes are {known}") from None

    def permutation(self, order: Iterable[Hashable]) -> Ints:
        """The node numbers of an order of labels, which must name every node once."""
        if isinstance(order, set | frozenset | dict) or not isinstance(order, Iterable):
            raise InputError(f"order = {reprlib.repr(order)} must be a list of all nodes, or an order's name")
        labels = list(order)
        try:
            numbers = np.fromiter(map(self._numbers.__getitem__, labels), np.int64, len(labels))
        except (KeyError, TypeError):
            numbers = np.array([self.number(label) for label in labels])  # names the unknown label
        counts = np.bincount(numbers, minlength=len(self))
        for fault, nodes in (("repeats", counts > 1), ("misses", counts == 0)):
            if nodes.any():
                named = reprlib.repr([self.labels[node] for node in np.flatnonzero(nodes)[:7]])
                raise InputError(f"the order {fault} {named}; name each node once")
        return numbers

    def under(self, permutation: Ints | None = None) -> Network:
        """The network in which nodes act in the given order, by default their own."""
        labels, viewers, seen = self.labels, self.viewers, self.seen
        if permutation is not None:
            labels = tuple(map(labels.__getitem__, permutation.tolist()))
            turn = permutation.argsort()
            viewers, seen = turn[viewers], turn[seen]
        earlier = seen < viewers
        return Network._from_pairs(labels, viewers[earlier], seen[earlier])


class Network(Adjacency):
    """Agents numbered in decision order, each of which sees only earlier ones."""

    def with_viewers(self, looking: np.ndarray[Any, np.dtype[np.bool_]]) -> Network:
        """The network in which only the marked agents see anybody."""
        kept = looking[self.viewers]
        return Network._from_pairs(self.labels, self.viewers[kept], self.seen[kept])

    @staticmethod
    def from_sees(sees: Sequence[Iterable[int]]) -> Network:
        """The network of agents 0, 1, ... in which agent v sees the earlier agents ``sees[v]``."""
        pairs = np.array([(v, u) for v, seen in enumerate(sees) for u in seen], np.int64).reshape(-1, 2)
        return Network._from_pairs(tuple(range(len(sees))), pairs[:, 0], pairs[:, 1])
