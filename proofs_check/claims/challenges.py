"""Section 3: agents who see too little, and agents who see too much."""

from fractions import Fraction
from itertools import product
from typing import Any

import networkx as nx
from sympy.abc import q

import bayeslearn as bl

from ..claim import ASYMPTOTIC, ENUMERATION, Scope, claim
from ..controls import all_orders_match_solve, search_matches_solve, symbolic_matches_solve
from ..evidence import Evidences, remark
from ..methods import (
    ACCURACIES,
    ALL_RULES,
    LISTED_Q,
    MODELS,
    Q,
    all_rules,
    label,
    on_every_graph,
    on_instances,
    trend,
)


def small_graphs(most: int) -> list[Any]:
    """One graph of each isomorphism class, of up to 7 nodes."""
    return [G for G in nx.graph_atlas_g() if 1 <= len(G) <= most]


def all_wrong(G: Any, accuracy: Any, **rules: Any) -> Any:
    return bl.solve(G, accuracy, **rules).probability(dict.fromkeys(G, 0), theta=1)


def mean_degree(G: Any) -> Fraction:
    return Fraction(2 * G.number_of_edges(), len(G))


def edges_text(G: Any) -> str:
    return label(n=len(G), edges=" ".join(f"{u}-{v}" for u, v in G.edges) or "none")


@claim("1.1, 3", "An agent who sees nobody has quality q. If r agents see nobody, L <= 1 - (1-q) r/n.")
def independent_agents(scope: Scope) -> Evidences:
    def holds(net: bl.Candidate) -> bool:
        alone = [net.quality[v] for v in net.agents if not net.sees[v]]
        ceiling = 1 - (1 - net.q) * len(alone) / len(net.agents)
        return all(quality == net.q for quality in alone) and net.network_quality <= ceiling

    yield on_every_graph(holds, scope.agents - 1, models=MODELS)
    yield from search_matches_solve(min(scope.agents - 1, 4))


@claim("3", "On a complete graph all agents are wrong with probability (1-q)^2 or more, so L <= 1 - (1-q)^2.")
def complete_graph_herding(scope: Scope) -> Evidences:
    most = 2 * scope.agents
    networks = [(n, bl.graphs.complete(n), rules) for n in range(1, most + 1) for rules in all_rules()]
    ceilings = (
        (label(n=n, **rules), bl.solve_symbolic(G, **rules).network_quality, "<=", 1 - (1 - q) ** 2)
        for n, G, rules in networks
    )
    yield on_instances(f"L for n <= {most}; {ALL_RULES}", ceilings)
    cascades = (
        (label(n=n, q=x, **rules), all_wrong(G, x, **rules), ">=", (1 - x) ** 2)
        for (n, G, rules), x in product(networks, ACCURACIES)
    )
    yield on_instances(f"P(all wrong) on the same networks, {LISTED_Q}", cascades)
    yield from symbolic_matches_solve()


@claim(
    "3.1, App. A",
    "Under a random order, l(u) <= 1 - (1-q)/(d(u)+1), and so L <= 1 - (1-q)/(2(2D+1)) at mean degree D.",
)
def sparse_random_order(scope: Scope) -> Evidences:
    most = scope.agents - 1
    averages = [
        (f"{edges_text(G)}, {label(q=x, **rules)}", G, x, bl.average_over_orders(G, x, **rules))
        for G, x, rules in product(small_graphs(most), ACCURACIES, all_rules())
    ]
    covered = f"the exact mean over all orders of every graph of up to {most} agents; {LISTED_Q}; {ALL_RULES}"
    agents = (
        (f"u = {u}, {name}", average.quality[u], "<=", 1 - (1 - x) / (degree + 1))
        for name, G, x, average in averages
        for u, degree in G.degree
    )
    yield on_instances(f"l(u), {covered}", agents)
    means = [(name, average.network_quality, 1 - x, mean_degree(G)) for name, G, x, average in averages]
    printed = ((name, L, "<=", 1 - miss / (2 * (2 * D + 1))) for name, L, miss, D in means)
    yield on_instances("L on the same networks", printed)
    sharper = ((name, L, "<=", 1 - miss / (D + 1)) for name, L, miss, D in means)
    yield from remark("Convexity gives the sharper L <= 1 - (1-q)/(D+1).", on_instances("the same", sharper))
    yield from all_orders_match_solve()


@claim(
    "App. A", "At mean degree D, at least half of the nodes have degree 2D or less.", rests_on=(ENUMERATION,)
)
def low_degree_half(scope: Scope) -> Evidences:
    cases = (
        (
            edges_text(G),
            sum(degree <= 2 * mean_degree(G) for _, degree in G.degree),
            ">=",
            Fraction(len(G), 2),
        )
        for G in small_graphs(scope.agents)
    )
    yield on_instances(f"every graph of up to {scope.agents} nodes", cases)


@claim("3.1", "No family of constant mean degree learns under a random order.", ASYMPTOTIC)
def sparse_no_learning(scope: Scope) -> Evidences:
    sizes = range(4, 2 * scope.agents + 1, 2)
    values = ((label(n=n), bl.average_over_orders(nx.cycle_graph(n), Q).network_quality) for n in sizes)
    yield trend(f"exact Bayesian L of a cycle, averaged over all orders, q = {Q}", values, "constant")
    yield from all_orders_match_solve()


@claim("3.1", "The celebrity graph learns under a random order.", ASYMPTOTIC)
def celebrity_learning(scope: Scope) -> Evidences:
    graphs = {f"{m} x {m * m}": bl.graphs.celebrity(m, m * m) for m in range(1, max(scope.agents - 2, 3))}
    values = ((shape, bl.average_over_orders(G, Q).network_quality) for shape, G in graphs.items())
    yield trend(f"exact Bayesian L, averaged over all orders, q = {Q}", values)
