"""Easy networks at two sizes, of which the larger has about ten times the agents."""

from collections.abc import Iterator
from typing import Any

import bayeslearn as bl

from .cases import build
from .reach import attempt
from .timing import timed

_PAIRS: list[tuple[str, str, dict[str, Any]]] = [
    ("path:10000", "path:100000", {}),
    ("path:10000", "path:100000", {"ties": "coin"}),
    ("path:10000", "path:100000", {"q": "gaussian:1"}),
    ("tree-random:10000", "tree-random:100000", {}),
    ("tree-bottom-up:12", "tree-bottom-up:16", {}),
    ("grid-random:100", "grid-random:316", {}),
    ("butterfly:10", "butterfly:13", {}),
    ("star:1000", "star:10000", {"exact": False}),
]


def measure() -> Iterator[tuple[str, str]]:
    for small, large, options in _PAIRS:
        figures = (attempt(case, **options).split("; ")[-1] for case in (small, large))
        yield (
            ", ".join([f"{small} and {large}", *(f"{name} {value}" for name, value in options.items())]),
            "; ".join(figures),
        )
    for case in ("path:3000", "complete:1000"):
        solutions = (bl.solve(build(case)[0], 0.7, exact=exact) for exact in (True, False))
        fractions, floats = (timed(solution.correct_counts)[0] for solution in solutions)
        yield f"correct_counts of {case}", f"{fractions:.2f} s; in floats {floats:.2f} s"
