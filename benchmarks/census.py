"""The census and the search for counterexamples."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import bayeslearn as bl

from .plain_walk import plain_walk
from .timing import timed

AGENTS = 8
GRAPHS = 2 ** (AGENTS * (AGENTS - 1) // 2)


def _last_total(agents: int, **options: Any) -> int:
    """What ``plain_walk`` sums, after all the numerators are built. The prior doubles them."""
    return sum(int(batch.numerators[:, -1].sum()) for batch in bl.census(agents, 0.7, **options)) // 2


def _is_monotone(batch: bl.Batch) -> bool:
    quality = batch.numerators
    pairs = combinations(range(batch.agents), 2)
    return not any((batch.has_edge(u, v) & (quality[:, v] < quality[:, u])).any() for u, v in pairs)


def _monotone(net: bl.Candidate) -> bool:
    return all(net.quality[v] >= net.quality[u] for u, v in net.edges)


def measure() -> Iterator[tuple[str, str]]:
    _last_total(3), plain_walk(3, 7, 3)  # these compile
    plain, expected = timed(plain_walk, AGENTS, 7, 3)
    yield f"a plain walk over {GRAPHS:,} graphs on {AGENTS} agents, bayes, 1 core", f"{plain:.1f} s"
    for model, n_jobs, cores in (("bayes", 1, "1 core"), ("bayes", 2, "2 cores"), ("majority", 2, "2 cores")):
        seconds, total = timed(_last_total, AGENTS, model=model, n_jobs=n_jobs)
        figure = f"{seconds:.1f} s, {GRAPHS / seconds / 1e6:.0f} million graphs/s"
        if model == "bayes":
            if total != expected:
                raise AssertionError(f"the census sums to {total}, and the plain walk to {expected}")
            figure = f"{figure}, {plain / seconds:.1f}x the plain walk"
        yield f"their census, {model}, {cores}", figure

    seconds, holds = timed(all, bl.census(AGENTS, 0.7, summarize=_is_monotone))
    yield f"monotonicity on {AGENTS} agents at q = 7/10 ({holds})", f"{seconds:.1f} s"

    seconds, finding = timed(
        bl.find_counterexample, _monotone, exhaustive=7, samples=0, up_to_isomorphism=True
    )
    what = f"monotonicity on up to 7 agents for every q, up to isomorphism ({not finding})"
    yield what, f"{seconds:.1f} s"
