"""From a user's graph and options to a simulation."""

from typing import Any

from ..arguments import parse_memory, seed_of, whole_number
from ..errors import InputError, TooLargeError
from ..jobs import check_jobs
from ..model import HALF, Setting
from ..network import Adjacency, Graph
from ..orders.resolve import prepare_order
from ..results.arranging import order_name
from ..results.options import Options, accuracies
from .batches import Agents, run_batches
from .majority import MajorityAgents
from .result import Simulation

MOST_RUNS = 10**8


def simulate(
    G: Graph,
    q: Any,
    *,
    order: Any = None,
    model: str = "bayes",
    ties: str = "own",
    prior: Any = HALF,
    runs: int = 1000,
    runs_per_order: int = 1,
    rng: Any = None,
    n_jobs: int | None = None,
    memory: int | None = None,
) -> Simulation:
    """Estimate every agent's quality by drawing the state and the signals again and again.

    Majority agents run on any graph. Bayesian agents follow their exact rules, so each order must be within
    the reach of ``solve``. ``G``, ``q``, ``model``, ``ties``, ``prior`` and ``memory`` are as in ``solve``.

    Args:
        order: All the nodes, the name of a construction, or a function of ``(G)`` or ``(G, rng)``. A random
            construction or a function is drawn afresh for each run.
        runs: The number of runs, at most 10^8.
        runs_per_order: How many runs share each drawn order. More is much quicker per run, above all for
            Bayesian agents, and the standard errors allow for it.
        rng: A seed or a NumPy generator. One seed gives one result, whatever ``n_jobs`` is.
        n_jobs: The number of joblib workers; -1 for all cores. Each may use ``memory``.

    >>> import networkx as nx
    >>> found = simulate(nx.complete_graph(4), 0.7, model="majority", runs=100_000, rng=1)
    >>> abs(found.network_quality - 0.742) < 3 * found.standard_error
    True
    """
    runs, runs_per_order = _checked_runs(runs, runs_per_order)
    check_jobs(n_jobs)
    seed, memory = seed_of(rng), parse_memory(memory)
    adjacency = Adjacency.of(G)
    labels = adjacency.labels
    setting = Setting.parse_papers_model(labels, q, prior, model, ties)
    prepared = prepare_order(G, adjacency, order)
    agents = _agents(adjacency, setting, memory)
    tally = run_batches(agents, prepared, runs, runs_per_order, seed, n_jobs)
    name = order_name(order)
    options = Options(
        accuracies(setting, labels), setting.prior, model, ties, name, seed, "simulate", False, memory
    )
    if callable(prepared):
        return Simulation(options, None, runs_per_order, labels, tally)
    return Simulation(options, tuple(map(labels.__getitem__, prepared.tolist())), 1, labels, tally)


def _agents(adjacency: Adjacency, setting: Setting, memory: int | None) -> Agents:
    if setting.model == "majority":
        return MajorityAgents(adjacency, setting)
    from .bayes import BayesianAgents

    return BayesianAgents(adjacency, setting, memory)


def _checked_runs(runs: Any, runs_per_order: Any) -> tuple[int, int]:
    runs, runs_per_order = whole_number("runs", runs, 1), whole_number("runs_per_order", runs_per_order, 1)
    if runs > MOST_RUNS:
        raise TooLargeError(
            f"runs = {runs:,} is past the limit of {MOST_RUNS:,}, as each run's share is kept; "
            "average several simulations with different seeds"
        )
    if runs % runs_per_order:
        raise InputError(
            f"runs = {runs} must be a multiple of runs_per_order = {runs_per_order}, "
            f"such as {runs - runs % -runs_per_order}"
        )
    return runs, runs_per_order
