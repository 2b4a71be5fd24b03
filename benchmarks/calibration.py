"""Fitted rules against the exact engine, at about a million runs. The fit was tuned on other seeds."""

import statistics
from collections.abc import Iterator
from typing import Any

import bayeslearn as bl

from .cases import build

RUNS, SEED = 2**20, 21
THREE_VALUES = "signal(1/2 3/10 1/5)"
#: Each is a network, its q, and other options. Every rule is fitted.
CASES: list[tuple[str, Any, dict[str, Any]]] = [
    ("er:800:2", 0.7, {}), ("er:300:3", 0.6, {"ties": "coin"}), ("er:150:4", 0.8, {}),
    ("er:70:6", 0.65, {"prior": 0.4}), ("er:120:4", (0.8, 0.6), {}), ("er:50:5", "gaussian:1.5", {}),
    ("small-world:120:6", 0.75, {}), ("grid-random:20", 0.6, {"ties": "zero"}), ("grid-rows:10", 0.8, {}),
    ("tree-random:600", 0.7, {"ties": "neighbors"}), ("butterfly-random:5", 0.7, {}),
    ("dense:42", 0.7, {}), ("dense:36", 0.55, {}), ("dense:40", 0.85, {}),
    ("dense:32", 0.65, {"ties": "coin"}),
    ("dense:33", (0.65, 0.75), {"prior": 0.55}), ("dense:24", THREE_VALUES, {}),
    ("dense:18", 0.7, {"model": "logit:5"}), ("complete:100", 0.6, {}),
    ("complete:40", 0.7, {"model": "bayes+0.1signal"}),
    ("pa-arrival:400:2", 0.7, {}), ("pa-arrival:200:3", 0.6, {}), ("pa-arrival:100:5", 0.8, {"prior": 0.6}),
    ("pa-random:120:2", 0.75, {}), ("pa-random:60:3", 0.65, {"ties": "one"}),
    ("star:400", 0.55, {}), ("celebrity:3:200", 0.6, {}), ("celebrity:5:120", 0.75, {}),
    ("celebrity:4:80", 0.65, {"ties": "coin"}), ("tree-bottom-up:8", 0.55, {}),
    ("karate", 0.7, {}), ("karate", 0.6, {"model": "bayes+0.2majority"}), ("lesmis", 0.65, {}),
    ("lesmis", 0.8, {"ties": "coin"}), ("lesmis-alphabetical", (0.7, 0.6), {}), ("karate", "gaussian:2", {}),
]  # fmt: skip
SPIRALS = [("grid-spiral:15", 0.6), ("grid-spiral:20", 0.7), ("grid-spiral:30", 0.8)]


def _row(name: str, q: Any, options: dict[str, Any], rules: str, seed: int) -> tuple[str, str, float, float]:
    """What was run and found, the error of L, and its standard error."""
    G, order = build(name, seed)
    exact = float(bl.solve(G, q, order=order, exact=False, **options).network_quality)
    found = bl.simulate(G, q, order=order, rules=rules, runs=RUNS, rng=seed, n_jobs=2, **options)
    error = found.network_quality - exact
    what = ", ".join([name, f"q = {q}", *(f"{key} {value}" for key, value in options.items())])
    figure = f"L = {exact:.4f}, error {error:+.5f}, standard error {found.standard_error:.5f}"
    return what, figure, abs(error), found.standard_error


def measure() -> Iterator[tuple[str, str]]:
    errors, covered = [], 0
    for seed, case in enumerate(CASES, SEED):
        what, figure, error, standard_error = _row(*case, "fitted", seed)
        errors.append(error)
        covered += error <= 3 * standard_error
        yield what, figure
    yield f"the median error of the {len(CASES)}", f"{statistics.median(errors):.5f}"
    yield "the worst error", f"{max(errors):.5f}"
    yield "errors within three standard errors", f"{covered} of {len(CASES)}"
    for name, q in SPIRALS:
        for rules in ("auto", "fitted"):
            what, figure, *_ = _row(name, q, {}, rules, SEED)
            yield f"{what}, rules {rules}", figure
