"""Runs of Bayesian agents, who look their actions up in the exact engine's rules."""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ..compiled import Floats, Ints, inner, kernel
from ..exact.engine import solve_network
from ..exact.queries import Circuit
from ..model import Setting
from ..network import Adjacency
from ..results.arranging import setting_under
from .lanes import Chances
from .tally import Play, Tally, pass_steps

#: A call into the kernel covers about this many nodes and edges, times runs.
PLAY_STEPS = 2**23


class Lookups(NamedTuple):
    """A circuit in arrays. Lookup i has the wires and entries from ``starts[i]`` to ``starts[i + 1]``.

    ``starts[i]`` gives its first input wire, output wire and entry. A wire is a variable with its position
    in a key. An entry's key is the inputs' bits, and its value is a rule's code or the outputs' bits.
    """

    starts: Ints
    inputs: Ints
    outputs: Ints
    keys: Ints
    values: Ints
    is_rule: Ints

    @staticmethod
    def of(circuit: Circuit) -> "Lookups":
        """Pack a circuit, with each lookup's keys sorted."""
        inputs: list[tuple[int, int]] = []
        outputs: list[tuple[int, int]] = []
        starts, keys, values = [(0, 0, 0)], [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
        for node in circuit.nodes:
            positions = node.positions[len(node.outputs) :]
            inputs.extend(zip(node.parents, positions, strict=True))
            outputs.extend(zip(node.outputs, node.positions, strict=False))
            listed = np.flatnonzero(node.keys < 0) if node.kind else np.arange(len(node.keys))
            given = node.keys[listed] & np.uint64(sum(1 << position for position in positions)).view(np.int64)
            rising = given.argsort()
            keys.append(given[rising])
            values.append((node.codes if node.kind else node.keys)[listed[rising]])
            starts.append((len(inputs), len(outputs), starts[-1][2] + len(listed)))
        wires = (np.array(pairs, np.int64).reshape(-1, 2) for pairs in (inputs, outputs))
        kinds = np.array([node.kind for node in circuit.nodes], np.int64)
        return Lookups._make([np.array(starts), *wires, np.concatenate(keys), np.concatenate(values), kinds])


class BayesianAgents:
    """Bayesian agents on a graph. Each order is solved exactly before it is played."""

    def __init__(self, adjacency: Adjacency, setting: Setting, memory: int | None) -> None:
        self._adjacency, self._setting, self._memory = adjacency, setting, memory
        self._signals = Chances.of(setting).signals / 2.0**64
        self.orders_per_batch = max(1, 256 // len(adjacency))
        self.runs_per_play = max(1, PLAY_STEPS // pass_steps(adjacency))

    def under(self, order: Ints) -> Play:
        """A way to play runs under one order."""
        network, setting = self._adjacency.under(order), setting_under(self._setting, order)
        circuit = solve_network(network, setting, exact=False, memory=self._memory).circuit()
        actions = np.array(circuit.actions)[order.argsort()]
        chances = self._signals[order], float(setting.prior)
        return partial(_play, Lookups.of(circuit), circuit.variables, actions, *chances)

    def play_each(self, orders: Ints, generator: Generator) -> Tally:
        """One run under each order."""
        return Tally.total(Tally.of_independent(*self.under(order)(1, generator)) for order in orders)


def _play(
    lookups: Lookups,
    variables: int,
    actions: Ints,
    signals: Floats,
    prior: float,
    runs: int,
    generator: Generator,
) -> tuple[Ints, Ints]:
    by_node, by_run = np.zeros(len(actions), np.int64), np.zeros(runs, np.int64)
    _play_runs(lookups, np.zeros(variables, np.int64), actions, signals, prior, generator, by_node, by_run)
    return by_node, by_run


@kernel
def _play_runs(
    lookups: Lookups,
    bits: Ints,
    actions: Ints,
    signals: Floats,
    prior: float,
    generator: Generator,
    by_node: Ints,
    by_run: Ints,
) -> None:
    starts, outputs = lookups.starts, lookups.outputs
    for run in range(len(by_run)):
        theta = int(generator.random() < prior)
        for index in range(len(lookups.is_rule)):
            value = _look_up(lookups, index, bits)
            if lookups.is_rule[index]:
                agent = outputs[starts[index, 1], 0]
                halves = value % 3 if generator.random() < signals[agent, theta] else value // 3
                bits[agent] = int(generator.random() < 0.5) if halves == 1 else halves // 2
            else:
                for wire in range(starts[index, 1], starts[index + 1, 1]):
                    bits[outputs[wire, 0]] = value >> outputs[wire, 1] & 1
        for node in range(len(actions)):
            right = int(bits[actions[node]] == theta)
            by_node[node] += right
            by_run[run] += right


@inner
def _look_up(lookups: Lookups, index: int, bits: Ints) -> int:
    """The value for the inputs' present bits; 0 if they are not listed."""
    key = 0
    for wire in range(lookups.starts[index, 0], lookups.starts[index + 1, 0]):
        key |= bits[lookups.inputs[wire, 0]] << lookups.inputs[wire, 1]
    low, count = lookups.starts[index, 2], lookups.starts[index + 1, 2] - lookups.starts[index, 2]
    while count > 1:
        low += count // 2 * (lookups.keys[low + count // 2] <= key)
        count -= count // 2
    return int(lookups.values[low]) if count and lookups.keys[low] == key else 0
