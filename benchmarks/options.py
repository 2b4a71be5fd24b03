"""What each option costs on the speed benchmark's cases, beside the default options."""

import functools
import statistics
from collections.abc import Iterator

from .cases import build
from .speed import CASES, network_quality
from .timing import best_time

_VARIANTS = {
    "prior 3/5": lambda G: {"q": 0.7, "prior": 0.6},
    "an accuracy for each agent": lambda G: {"q": {v: (0.6, 0.7, 0.8)[i % 3] for i, v in enumerate(G)}},
    "asymmetric signal": lambda G: {"q": (0.6, 0.8)},
    "coin ties": lambda G: {"q": 0.7, "ties": "coin"},
    "ties to zero": lambda G: {"q": 0.7, "ties": "zero"},
    "floats": lambda G: {"q": 0.7, "exact": False},
    "majority rule": lambda G: {"q": 0.7, "model": "majority"},
}


def _times(options) -> list[float]:
    networks = map(build, CASES)
    return [
        best_time(functools.partial(network_quality, G, order=order, **options(G)), 0.2)[0]
        for G, order in networks
    ]


def measure() -> Iterator[tuple[str, str]]:
    _times(lambda G: {"q": 0.7})
    usual = _times(lambda G: {"q": 0.7})
    for name, options in _VARIANTS.items():
        ratios = [seconds / base for seconds, base in zip(_times(options), usual, strict=True)]
        figure = f"{statistics.geometric_mean(ratios):.2f} times the time; at worst {max(ratios):.1f}"
        yield name, figure
