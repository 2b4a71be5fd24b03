"""``bl.solve``, from a networkx graph to L, beside the fastest baseline for each case.

The engine was tuned on other seeds. Set BAYESLEARN_SEED to draw networks that it has surely never met.
"""

import functools
import os
import statistics
from collections.abc import Iterator
from typing import Any

import bayeslearn as bl

from .cases import build
from .timing import best_time, timed_apart

CASES = [
    "karate", "davis", "lesmis", "er:48:8", "er:110:6", "er:1200:4", "dense:27", "complete:23",
    "grid-spiral:13", "grid-rows:14", "grid-random:50", "butterfly:7", "pa-arrival:90:5", "pa-arrival:350:3",
    "small-world:250:6",
]  # fmt: skip
ACCURACIES = (0.75, 0.65, 2 / 3)
LONG_ACCURACY = 0.7182818284590452
SEED = int(os.environ.get("BAYESLEARN_SEED", 4000))
_PATIENCE = 8.0


def network_quality(G: Any, q: Any, **options: Any) -> Any:
    return bl.solve(G, q, **options).network_quality


def _peer(name: str, sees: list[list[int]], q: float):
    from .peers import PEERS

    PEERS[name]([[], [0], [0, 1]], q)
    return functools.partial(PEERS[name], sees, q)


def _fastest_peer(solution: bl.Solution, q: float) -> float:
    """A baseline is stopped once it is slower than another. If none ends, the time is a lower bound."""
    from .peers import PEERS

    number = {label: turn for turn, label in enumerate(solution.order)}
    sees = [[number[u] for u in solution.sees[v]] for v in solution.order]
    fastest = _PATIENCE
    for name in PEERS:
        if outcome := timed_apart(_peer, name, sees, q, limit=fastest + 0.1, seconds=0.2):
            if abs(outcome[1] - solution.network_quality) > 1e-7:
                raise AssertionError(f"{name} gives L = {outcome[1]}, not {solution.network_quality}")
            fastest = min(fastest, outcome[0])
    return fastest


def _ratios(case: str, seed: int, q: float) -> tuple[float, float, float]:
    """The baseline's seconds, and our speed against it in fractions and in floats."""
    G, order = build(case, seed)
    baseline = _fastest_peer(bl.solve(G, q, order=order, exact=False), q)
    ours = (
        best_time(functools.partial(network_quality, G, q, order=order, exact=exact), 0.2)[0]
        for exact in (True, False)
    )
    return baseline, *(baseline / seconds for seconds in ours)


def _summary(rows: list[tuple[float, float, float]]) -> str:
    _, fractions, floats = zip(*rows, strict=True)
    return "; ".join(
        f"{name} {statistics.geometric_mean(ratios):.0f}x (lowest {min(ratios):.0f}x)"
        for name, ratios in (("fractions", fractions), ("floats", floats))
    )


def measure() -> Iterator[tuple[str, str]]:
    found, long = [], []
    for case in CASES:
        rows = [_ratios(case, seed, q) for seed, q in enumerate(ACCURACIES, SEED)]
        found += rows
        long.append(_ratios(case, SEED, LONG_ACCURACY))
        yield f"{case} (baseline {statistics.geometric_mean(row[0] for row in rows):.2g} s)", _summary(rows)
    yield f"all {len(found)}", _summary(found)
    yield f"those {len(CASES)} at the float 2/3", _summary(found[ACCURACIES.index(2 / 3) :: len(ACCURACIES)])
    yield f"{len(CASES)} more, at q = {LONG_ACCURACY}", _summary(long)
