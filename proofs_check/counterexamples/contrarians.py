"""A network at q = 7/10 whose last agent trusts its own signal over 510 unanimous neighbours."""

from collections.abc import Hashable
from fractions import Fraction
from typing import Any

import bayeslearn as bl

from ..methods import Q
from ..plain import binomial, network

WITNESSES, BLOCKS = 7, 72


def contrarian_network(witnesses: int = WITNESSES, blocks: int = BLOCKS) -> tuple[Any, list[Hashable]]:
    """A network in decision order but for its last agent, and whom that agent sees.

    When the six h agree, every y copies them. A w then goes against the h only if its x sides with them
    while its z and its own signal oppose them. So if all the w agree with the h, the x probably did not,
    and the x outnumber the h.
    """
    h: list[Hashable] = [("h", i) for i in range(6)]
    sees: dict[Hashable, list[Hashable]] = {agent: [] for agent in h}
    for j in range(witnesses):
        sees["x", j] = []
        sees["y", j], sees["y'", j] = [*h[:3], ("x", j)], [*h[3:], ("x", j)]
    watched = list(h)
    for k in range(blocks):
        fresh: list[Hashable] = [("fresh", k, i) for i in range(6)]
        sees |= {agent: [] for agent in fresh}
        sees["z", k] = fresh
        for j in range(witnesses):
            sees["w", j, k] = [("x", j), ("y", j), ("y'", j), ("z", k)]
            watched.append(("w", j, k))
    return network(sees), watched


def unanimity(witnesses: int, blocks: int, ties: str = "own") -> tuple[Any, Any]:
    """From the engine: P(everyone whom the last agent sees plays 1) in state 1, and in state 0."""
    G, watched = contrarian_network(witnesses, blocks)
    solution, ones = bl.solve(G, Q, ties=ties), dict.fromkeys(watched, 1)
    return solution.probability(ones, theta=1), solution.probability(ones, theta=0)


def unanimity_in_closed_form(c: Fraction) -> Any:
    """The same probability in closed form, where a signal is 1 with probability c."""
    z = sum(binomial(7, c)[4:])
    return c**6 * sum(
        chance * (z + (1 - z) * c**j) ** BLOCKS for j, chance in enumerate(binomial(WITNESSES, c))
    )
