"""From a user's graph and options to a solution for every q."""

from typing import Any

from .. import progress
from ..arguments import parse_memory
from ..model import HALF, MODELS, TIE_RULES, check_choice
from ..network import Adjacency, Graph
from ..results.arranging import arrange
from ..results.options import EVERY_Q, Options
from .pieces import Probe, at_every_q
from .probing import Probed, Problem
from .result import SymbolicSolution
from .values import Form


def solve_symbolic(
    G: Graph,
    *,
    order: Any = None,
    model: str = "bayes",
    ties: str = "own",
    memory: int | None = None,
    rng: Any = None,
) -> SymbolicSolution:
    """Find every agent's quality for all q in (1/2, 1), with the prior 1/2. Options are as for ``solve``.

    The engine runs once for each breakpoint and once for each interval between them.

    >>> import networkx as nx
    >>> solve_symbolic(nx.complete_graph(3)).quality[2]
    -2*q**3 + 3*q**2
    """
    check_choice("model", model, MODELS)
    check_choice("ties", ties, TIE_RULES)
    network, name, seed = arrange(G, Adjacency.of(G), order, rng)
    problem = Problem(network, model, ties, parse_memory(memory))
    with progress.task("Solving for every q", 1) as update:

        def qualities(probe: Probe) -> tuple[Form, ...]:
            with progress.reported_to(None):
                return Probed(problem, probe).qualities()

        pieces = at_every_q(qualities, update)
    return SymbolicSolution(
        problem, pieces, Options(EVERY_Q, HALF, model, ties, name, seed, memory=problem.memory)
    )
