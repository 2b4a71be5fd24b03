"""Networks past the baselines' reach, in exact fractions with default settings."""

from collections.abc import Iterator
from typing import Any

import bayeslearn as bl

from .cases import available, build
from .speed import network_quality
from .timing import timed_apart

CASES = [
    "er:60:8", "dense:50", "grid-rows:20", "grid-spiral:30", "grid-spiral:40", "pa-arrival:200:5",
    "pa-arrival:1000:3", "butterfly-random:9", "butterfly:10", "complete:1000", "star:10000",
    "celebrity:10:300", "email-guinea-pigs:18", "email-guinea-pigs:28", "lesmis-alphabetical",
]  # fmt: skip


def _prepare(case: str, options: dict[str, Any]):
    for name in ("complete:40", "star:30", "lesmis", "er:50:8"):  # these load every kernel
        network_quality(G := build(name)[0], 0.7, order=sorted(G))
    G, order = build(case)
    accuracies = options.pop("accuracies", None)
    q = {v: accuracies[i % len(accuracies)] for i, v in enumerate(G)} if accuracies else options.pop("q", 0.7)

    def solve() -> str:
        try:
            return f"L = {float(network_quality(G, q, order=order, rng=1, **options)):.10f}"
        except bl.TooLargeError as refusal:
            return f"refused with {len(refusal.partial):,} of {len(G):,} agents solved"

    return solve


def attempt(case: str, limit: float = 120, **options: Any) -> str:
    """The outcome, time and added memory of one solve in a new process."""
    if outcome := timed_apart(_prepare, case, options, limit=limit, seconds=1e-9):
        seconds, result, memory = outcome
        return f"{result}; {seconds:.2f} s, {memory / 2**20:,.0f} MiB"
    return f"stopped after {limit:.0f} s"


def measure() -> Iterator[tuple[str, str]]:
    for case in available(CASES):
        yield case, attempt(case)
