"""From a user's graph and options to a solution."""

from typing import Any

from ..model import HALF, Setting
from ..network import Adjacency, Graph
from ..results.arranging import arrange, unused_edges
from .result import Solution


def solve(
    G: Graph,
    q: Any,
    *,
    order: Any = None,
    model: Any = "bayes",
    ties: str = "own",
    prior: Any = HALF,
    method: str = "auto",
    exact: bool = True,
    memory: int | None = None,
    rng: Any = None,
) -> Solution:
    """Find every agent's decision rule and its probability of being right.

    Args:
        G: A networkx graph. In a directed one, an edge u -> v lets v see u if u acted earlier.
        q: The accuracy of a signal, in [1/2, 1]; or a pair with one for each state; or a mapping from
            each node to one of these. A float is read by its decimal text.
        order: All the nodes, first to last; or the name of a construction, such as ``"random"``.
            By default the graph's own order.
        model: ``"bayes"`` or ``"majority"``.
        ties: ``"own"``, ``"coin"``, ``"neighbors"``, ``"zero"`` or ``"one"``.
        prior: P(theta = 1).
        method: ``"auto"``, or ``"enumerate"`` for a plain enumeration of the signals of a small network.
        exact: Whether to report fractions or floats. The decision rules are exact either way.
        memory: A budget in bytes.
        rng: A seed or a NumPy generator, for a random order.

    Raises:
        InputError: An argument is wrong.
        TooLargeError: The network is past the budget. Its ``partial`` has the qualities found until then.

    >>> import networkx as nx
    >>> solve(nx.complete_graph(3), 0.7).quality[2]
    Fraction(98, 125)
    """
    adjacency = Adjacency.of(G)
    network, name, seed = arrange(G, adjacency, order, rng, q)
    setting = Setting.parse(network.labels, q, prior, model, ties)
    return Solution.of(
        network,
        setting,
        order=name,
        seed=seed,
        unused_edges=unused_edges(G, adjacency, network),
        method=method,
        exact=exact,
        memory=memory,
    )
