"""Networks at or past the engine's own limit, in exact fractions on all cores."""

from collections.abc import Iterator

from .cases import available
from .reach import attempt

CASES = [
    "grid-spiral:60", "er:1000:5", "er:70:8", "pa-random:100:3", "celebrity:20:1000", "football-random",
    "pa-arrival:500:5", "dense:60", "pa-random:200:2",
]  # fmt: skip
_SECONDS = 60


def measure() -> Iterator[tuple[str, str]]:
    for case in available(CASES):
        yield case, attempt(case, n_jobs=-1, time_limit=_SECONDS)
    yield "er:1000:5 on one core", attempt("er:1000:5", time_limit=_SECONDS)
    three = attempt("celebrity:10:300", accuracies=(0.6, 0.7, 0.8), n_jobs=-1, time_limit=_SECONDS)
    yield "celebrity:10:300 with three accuracies", three
