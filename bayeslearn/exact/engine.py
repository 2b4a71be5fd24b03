"""The engine's entry: a network and a setting in, an ``Inference`` out."""

import math
from collections.abc import Hashable

import numpy as np

from ..errors import TooLargeError
from ..model import Number, Setting
from ..network import Network
from .limits import PastLimit
from .palettes import arithmetic_for
from .queries import SolvedNetwork
from .solver import Solver
from .tallies import qualities_of
from .workspace import Workspace, machine_memory

_MOST_DEFAULT_MEMORY = 6 * 2**30
_SHORT_INTEGER_BITS = 128  # these cost less than floats and the second pass that each tie then needs


def default_memory() -> int:
    """Half of the machine's memory, and at most 6 GiB."""
    return min(machine_memory() // 2, _MOST_DEFAULT_MEMORY)


def solve_network(
    network: Network,
    setting: Setting,
    *,
    exact: bool = True,
    memory: int | None = None,
    deadline: float = math.inf,
) -> SolvedNetwork:
    """Every agent's rule and quality. The rules are exact even where the qualities are floats."""
    numbers = setting.signals, setting.prior, setting.ties
    integers = arithmetic_for(*numbers, True)
    bits = len(network) * math.log2(max(kind[0].denominator for kind in integers.kinds))
    first = integers if exact or bits < _SHORT_INTEGER_BITS else arithmetic_for(*numbers, False)
    kinds = np.add(setting.kind_numbers, 1) if len(setting.signals) > 1 else np.ones(1, np.int64)
    majority, memory = setting.model == "majority", memory or default_memory()
    solver = Solver(network, kinds, majority, setting.ties, first, integers, Workspace(memory, deadline))
    try:
        solver.run()
    except PastLimit as refusal:
        error = _too_large(solver, refusal, exact)
    else:
        return SolvedNetwork(solver.rules, solver.agents, integers, setting.prior, exact, memory)
    del solver  # a caller that keeps the error should not keep the tables
    raise error


def _too_large(solver: Solver, refusal: PastLimit, exact: bool) -> TooLargeError:
    labels, solved = solver.network.labels, np.flatnonzero(solver.agents["tally"])
    found = qualities_of(solver.rules.pool, solver.agents[solved], exact)[0] if len(solved) else []
    partial: dict[Hashable, Number] = dict(zip((labels[agent] for agent in solved), found, strict=True))
    job = f"agent {labels[solver.current]!r} (number {solver.current + 1} of {len(labels)} in the order)"
    mends = ["ask for floats instead of fractions"] * exact + [
        "try another order",
        "simulate majority agents",
    ]
    return TooLargeError(refusal.explain(job, solver.workspace.memory, *mends), partial)
