"""``method="enumerate"`` beside a vectorised NumPy enumeration, and at its limit."""

import statistics
import tracemalloc
from collections.abc import Iterator
from typing import Any

import networkx as nx
import numpy as np

import bayeslearn as bl

from .timing import timed

AGENTS = 24


def numpy_enumeration(G: Any, q: float) -> float:
    """L in floats. The signal vectors double with each agent, and the complement lemma gives state 0."""
    actions, chances, total = np.zeros(1, np.int32), np.ones(1), 0.0
    for agent in G:
        seen = [other for other in G[agent] if other < agent]
        patterns = np.zeros(len(actions), np.int32)
        for other in seen:
            patterns = patterns << 1 | actions >> other & 1
        one = np.bincount(patterns, chances, 2 ** len(seen))
        zero = one[::-1]
        on_zero, on_one = one * (1 - q) > zero * q * (1 + 1e-9), one * q * (1 + 1e-9) >= zero * (1 - q)
        total += (1 - q) * one[on_zero].sum() + q * one[on_one].sum()
        if agent < len(G) - 1:
            played = [actions | (rule.astype(np.int32) << agent)[patterns] for rule in (on_zero, on_one)]
            actions, chances = np.concatenate(played), np.concatenate([chances * (1 - q), chances * q])
    return total / len(G)


def measure() -> Iterator[tuple[str, str]]:
    bl.solve(bl.graphs.star(3), 0.7, method="enumerate")
    graphs = {
        "complete graph": nx.complete_graph(AGENTS),
        "G(n, 1/2)": nx.gnp_random_graph(AGENTS, 0.5, seed=1),
        "G(n, 1/5)": nx.gnp_random_graph(AGENTS, 0.2, seed=1),
        "grid": nx.convert_node_labels_to_integers(nx.grid_2d_graph(4, AGENTS // 4)),
        "hub that sees all": bl.graphs.star(AGENTS - 1),
    }
    ratios = []
    for name, G in graphs.items():
        plain, expected = timed(numpy_enumeration, G, 0.7)
        seconds, solution = timed(bl.solve, G, 0.7, method="enumerate")
        if abs(solution.network_quality - expected) > 1e-9:
            raise AssertionError(f"NumPy gives L = {expected} on the {name}, not {solution.network_quality}")
        ratios.append(plain / seconds)
        yield (
            f"Enumeration against NumPy, {AGENTS} agents: {name}",
            f"{ratios[-1]:.1f}x ({seconds:.3f} s)",
        )
    yield "Enumeration against NumPy: geometric mean", f"{statistics.geometric_mean(ratios):.0f}x"

    tracemalloc.start()
    seconds, _ = timed(bl.solve, bl.graphs.star(27), 0.7, method="enumerate")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    yield "Enumeration of 28 agents, a hub that sees all", f"{peak / 2**20:.0f} MiB, {seconds:.1f} s"
