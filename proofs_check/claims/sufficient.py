"""Section 4, Theorem 1: a hub pools its guinea pigs' signals, and its action spreads."""

import functools
from collections.abc import Callable, Iterable
from fractions import Fraction
from itertools import product
from math import exp, isqrt
from typing import Any

import networkx as nx
import sympy
from sympy.abc import q

import bayeslearn as bl

from ..claim import ALGEBRA, ASYMPTOTIC, FAILS, Scope, Weight, claim
from ..evidence import Evidence, Evidences, corrected, refuted, remark
from ..methods import (
    ACCURACIES,
    ALL_RULES,
    LISTED_Q,
    Q,
    all_rules,
    identity,
    inequality,
    label,
    on_every_graph,
    on_instances,
    trend,
)
from ..plain import binomial

FLOAT_BOUND = "exact tails against the bound in floating point"


def printed_hub_quality(s: int, q: Any) -> Any:
    """P(X > (s+1)/2), where X ~ Bin(s+1, q)."""
    return sum(binomial(s + 1, q)[(s + 1) // 2 + 1 :])


def hub_quality(s: int, q: Any) -> Any:
    """With half of the ties."""
    return printed_hub_quality(s, q) + (binomial(s + 1, q)[(s + 1) // 2] / 2 if s % 2 else 0)


def guarantee_trend(family: str, graph: Callable[[int], Any], sizes: Iterable[int]) -> Evidence:
    """The exact lower bound on L that Theorem 1's order gives, on one graph of each size."""
    values = ((label(n=n), bl.orders.guinea_pigs(graph(n), Q).bound) for n in sizes)
    return trend(f"Theorem 1's exact lower bound on L at q = {Q}, on one seeded {family} a size", values)


@claim(
    "4, Lemma 1",
    "For X ~ Bin(n, p) of mean m and 0 < d < 1, P(X >= (1+d) m) <= exp(-d^2 m/3) and "
    "P(X <= (1-d) m) <= exp(-d^2 m/2).",
    rests_on=(ALGEBRA,),
)
def chernoff_tails(scope: Scope) -> Evidences:
    most, upper, lower = 8 * scope.agents, [], []
    for n, p in product(range(1, most + 1), (Fraction(tenths, 10) for tenths in range(1, 10))):
        law, mean = binomial(n, p), n * p
        for d in (Fraction(twentieths, 20) for twentieths in range(1, 20, 2)):
            high, low, name = (1 + d) * mean, (1 - d) * mean, label(n=n, p=p, d=d)
            upper.append((name, sum(law[-(-high // 1) :]), "<=", exp(-d * d * mean / 3)))
            lower.append((name, sum(law[: low // 1 + 1]), "<=", exp(-d * d * mean / 2)))
    covered = f"n <= {most}, p = 0.1, 0.2, ..., 0.9, d = 0.05, 0.15, ..., 0.95; {FLOAT_BOUND}"
    yield on_instances(f"the upper tail, {covered}", upper)
    yield on_instances("the lower tail, likewise", lower)


@claim(
    "4, Theorem 1",
    "A hub that sees s independent agents has quality P(X > (s+1)/2), where X ~ Bin(s+1, q).",
    FAILS,
    weight=Weight.SLIP,
    effect="None: the formula counts a tie as an error, so it is a lower bound, and the proof needs no more.",
)
def hub_formula(scope: Scope) -> Evidences:
    most = scope.agents + 3
    hubs = [
        (label(s=s, **rules), s, bl.solve_symbolic(bl.graphs.star(s), **rules).quality[s])
        for s, rules in product(range(most + 1), all_rules())
    ]

    def check(relation: str, formula: Callable[[int, Any], Any]) -> Evidence:
        cases = ((name, quality, relation, formula(s, q)) for name, s, quality in hubs)
        return on_instances(f"the engine against the formula, s <= {most}; {ALL_RULES}", cases)

    yield refuted(check("==", printed_hub_quality))
    yield from corrected("The quality is P(X > (s+1)/2) + P(X = (s+1)/2)/2.", check("==", hub_quality))
    yield from remark("The printed formula is a lower bound.", check(">=", printed_hub_quality))


@claim(
    "4, Theorem 1",
    "P(X > (s+1)/2) >= 1 - exp(-(2q-1)^2 (s+1)/(8q)), where X ~ Bin(s+1, q).",
    reading="the e^(-O(s)) that follows stands for e^(-Omega(s)), which the argument needs",
    rests_on=(ALGEBRA,),
)
def hub_chernoff(scope: Scope) -> Evidences:
    most = 25 * scope.agents
    cases = (
        (label(s=s, q=x), 1 - printed_hub_quality(s, x), "<=", exp(-((2 * x - 1) ** 2) * (s + 1) / (8 * x)))
        for s, x in product(range(most + 1), (*ACCURACIES, Fraction(99, 100)))
    )
    yield on_instances(f"P(X <= (s+1)/2) for s <= {most}; {LISTED_Q}, 99/100; {FLOAT_BOUND}", cases)


@claim(
    "4, Theorem 1",
    "Lemma 1, with a d between 0 and 1, gives the hub's exponent (2q-1)^2 (s+1)/(8q).",
    rests_on=(ALGEBRA,),
)
def hub_exponent(scope: Scope) -> Evidences:
    s = sympy.Symbol("s")
    mean, d = (s + 1) * q, 1 - 1 / (2 * q)
    yield identity((1 - d) * mean, (s + 1) / 2)
    yield inequality(sympy.And(d > 0, d < 1))
    yield identity(d**2 * mean / 2, (2 * q - 1) ** 2 * (s + 1) / (8 * q))


@claim(
    "4, Theorem 1",
    "If independent neighbours S of v act first, then v, then a traversal of v's component C in G - S, "
    "every Bayesian agent in C has quality l(v) or more, and L >= |C| l(v)/n.",
)
def sufficient_condition(scope: Scope) -> Evidences:
    def holds(net: bl.Candidate) -> bool:
        hubs = (v for v in net.agents if not any(net.sees[u] for u in net.sees[v]))
        return all(spreads(net, hub) for hub in hubs)

    def spreads(net: bl.Candidate, hub: int) -> bool:
        reached = functools.reduce(
            lambda found, v: found if found.isdisjoint(net.sees[v]) else found | {v}, net.agents, {hub}
        )
        floor, share = net.quality[hub], Fraction(len(reached), len(net.agents))
        return all(net.quality[v] >= floor for v in reached) and net.network_quality >= floor * share

    yield on_every_graph(holds, scope.agents, ties=["own"])
    cases = []
    for name, x in product(("florentine", "karate", "davis", "lesmis"), ACCURACIES):
        G = bl.graphs.social_network(name)
        order = bl.orders.guinea_pigs(G, x)
        component = nx.node_connected_component(nx.restricted_view(G, order.guinea_pigs, []), order.hub)
        worst = min(map(bl.solve(G, x, order=order).quality.__getitem__, component))
        cases.append((f"{name}, q = {x}", worst, ">=", hub_quality(len(order.guinea_pigs), x)))
    yield on_instances(
        f"the worst quality in C against the hub's, on four social networks; {LISTED_Q}", cases
    )


@claim(
    "4, Theorem 1",
    "If |S| is unbounded but o(n), and v reaches all but o(n) agents in G - S, L tends to 1.",
    ASYMPTOTIC,
)
def sufficient_condition_limit(scope: Scope) -> Evidences:
    def quality(n: int) -> Any:
        G = bl.graphs.star(n - 1)
        return bl.solve(G, Q, order=bl.orders.guinea_pigs(G, Q, count=isqrt(n))).network_quality

    values = ((label(n=4**power), quality(4**power)) for power in range(2, scope.agents + 1))
    yield trend(f"exact Bayesian L of a star with sqrt(n) guinea pigs, q = {Q}", values)
