"""Appendix A: the butterfly under the bottom-up order. The paper's depth i is rank i - 1."""

from itertools import pairwise, product
from typing import Any

import sympy
from sympy.abc import q

import bayeslearn as bl

from ..claim import ALGEBRA, ASYMPTOTIC, Scope, claim
from ..evidence import Evidences, as_example, remark
from ..methods import (
    ACCURACIES,
    ALL_RULES,
    LISTED_Q,
    Instance,
    Q,
    all_rules,
    identity,
    inequality,
    label,
    limit,
    on_instances,
    trend,
    zero,
)

NOT_STRICT = "the printed < stands for <=, which is all that the bound on L needs"


def next_quality(below: Any, q: Any) -> Any:
    """The paper's recurrence: the quality of an agent whose two children have the quality ``below``."""
    return below**2 + 2 * q * below * (1 - below)


def contraction(q: Any) -> Any:
    return (2 * q + 1) * (1 - q)


def floor_of_network_quality(k: int, q: Any) -> Any:
    return 1 - (1 - q) / (k + 1) * (1 - contraction(q) ** (k + 1)) / (1 - contraction(q))


def solved(k: int, model: str = "bayes", ties: str = "own") -> bl.SymbolicSolution:
    """The whole butterfly for every q, from the engine, which knows nothing of the recurrence."""
    return bl.solve_symbolic(bl.graphs.butterfly(k), order="bottom-up", model=model, ties=ties)


def errors(k: int) -> list[Any]:
    """The error at each depth, from the first."""
    quality = solved(k).quality
    return [1 - quality[rank, 0] for rank in range(k + 1)]


@claim(
    "App. A",
    "Each butterfly agent at depth i has quality q_i = q_(i-1)^2 + 2 q q_(i-1) (1 - q_(i-1)), with q_1 = q.",
)
def butterfly_recurrence(scope: Scope) -> Evidences:
    def cases(quality: Any, q: Any, name: str) -> list[Instance]:
        """One for each distinct quality at each depth."""
        return [
            (f"i = {rank + 1}, {name}", value, "==", next_quality(quality[rank - 1, 0], q) if rank else q)
            for rank, value in dict.fromkeys((rank, value) for (rank, _), value in quality.items())
        ]

    k = scope.agents - 2
    exact = [case for rules in all_rules() for case in cases(solved(k, **rules).quality, q, label(**rules))]
    yield on_instances(
        f"the engine's polynomials for all agents of the butterfly k = {k}; {ALL_RULES}", exact
    )
    k = scope.agents + 1
    G = bl.graphs.butterfly(k)
    numeric = [
        case
        for x, rules in product(ACCURACIES, all_rules())
        for case in cases(bl.solve(G, x, order="bottom-up", **rules).quality, x, label(q=x, **rules))
    ]
    yield on_instances(f"the engine's fractions for all {len(G):,} agents of k = {k}; {LISTED_Q}", numeric)


@claim(
    "App. A",
    "In a butterfly, the actions of an agent's two children are independent.",
    reading="given the state",
)
def butterfly_independence(scope: Scope) -> Evidences:
    k = scope.agents - 1
    solution = bl.solve(bl.graphs.butterfly(k), Q, order="bottom-up")

    def case(rank: int, theta: int) -> Instance:
        u, w = solution.sees[rank, 0]
        both, first, second = (solution.probability(ones, theta) for ones in ({u: 1, w: 1}, {u: 1}, {w: 1}))
        return label(i=rank + 1, theta=theta), both, "==", first * second

    cases = (case(rank, theta) for rank in range(1, k + 1) for theta in (0, 1))
    yield on_instances(
        f"P(both play 1 | theta) against the product, at each depth of k = {k}, q = {Q}", cases
    )


@claim(
    "App. A",
    "In a butterfly q_i = q_(i-1) (1 + (1 - q_(i-1))(2q-1)), so quality rises strictly with depth.",
    rests_on=(ALGEBRA,),
)
def butterfly_increasing(scope: Scope) -> Evidences:
    x = sympy.Symbol("x")
    yield identity(next_quality(x, q), x * (1 + (1 - x) * (2 * q - 1)))
    yield identity(1 - next_quality(x, q), (1 - x) * (1 - x * (2 * q - 1)))  # so x stays below 1
    yield inequality(sympy.And(2 * q - 1 > 0, 2 * q - 1 < 1))


@claim(
    "App. A",
    "A butterfly's errors e_i = 1 - q_i obey e_i = (2q-1) e_(i-1)^2 + 2(1-q) e_(i-1).",
    rests_on=(ALGEBRA,),
)
def butterfly_error_recurrence(scope: Scope) -> Evidences:
    e = sympy.Symbol("e")
    yield identity(1 - next_quality(1 - e, q), (2 * q - 1) * e**2 + 2 * (1 - q) * e)


@claim("App. A", "The factor c = (2q+1)(1-q) lies strictly between 0 and 1.", rests_on=(ALGEBRA,))
def butterfly_factor(scope: Scope) -> Evidences:
    yield inequality(sympy.And(contraction(q) > 0, contraction(q) < 1))


@claim(
    "App. A",
    "A butterfly's error at depth i obeys e_i <= c e_(i-1), where c = (2q+1)(1-q).",
    reading=NOT_STRICT,
)
def butterfly_contraction(scope: Scope) -> Evidences:
    steps = list(enumerate(pairwise(errors(scope.agents - 1)), 2))

    def check(relation: str) -> Any:
        cases = ((label(i=i), e, relation, contraction(q) * before) for i, (before, e) in steps)
        return on_instances(f"the engine's errors at depths 2 to {scope.agents}", cases)

    yield check("<=")
    yield from remark("The sides are equal at depth 2.", as_example(check("<")))


@claim(
    "App. A",
    "A butterfly's error at depth i obeys e_i <= c^(i-1) (1-q), where c = (2q+1)(1-q).",
    reading=NOT_STRICT,
)
def butterfly_error_bound(scope: Scope) -> Evidences:
    depths = list(enumerate(errors(scope.agents - 1), 1))

    def check(relation: str) -> Any:
        cases = ((label(i=i), e, relation, contraction(q) ** (i - 1) * (1 - q)) for i, e in depths)
        return on_instances(f"the engine's errors at depths 1 to {scope.agents}", cases)

    yield check("<=")
    yield from remark("The sides are equal at depths 1 and 2.", as_example(check("<")))


@claim("App. A", "A butterfly has L >= 1 - (1-q)(1 - c^(k+1)) / ((k+1)(1-c)), where c = (2q+1)(1-q).")
def butterfly_bound(scope: Scope) -> Evidences:
    most = scope.agents - 2
    exact = (
        (label(k=k, **rules), solved(k, **rules).network_quality, ">=", floor_of_network_quality(k, q))
        for k, rules in product(range(most + 1), all_rules())
    )
    yield on_instances(f"k <= {most}; {ALL_RULES}", exact)
    graphs = {k: bl.graphs.butterfly(k) for k in range(most + 1, scope.agents + 3)}
    numeric = (
        (
            label(k=k, q=x),
            bl.solve(G, x, order="bottom-up").network_quality,
            ">=",
            floor_of_network_quality(k, x),
        )
        for (k, G), x in product(graphs.items(), ACCURACIES)
    )
    yield on_instances(f"k = {min(graphs)} to {max(graphs)}; {LISTED_Q}; bayes, own ties", numeric)


@claim("App. A", "The lower bound on a butterfly's L tends to 1 as k grows.", rests_on=(ALGEBRA,))
def butterfly_bound_limit(scope: Scope) -> Evidences:
    a, k = sympy.symbols("a k", positive=True)
    c = sympy.exp(-a)  # any number between 0 and 1
    yield limit("its distance from 1", (1 - q) / (k + 1) * (1 - c ** (k + 1)) / (1 - c), k, zero)


@claim("3.1", "Butterflies learn under the bottom-up order, under both models.", ASYMPTOTIC)
def butterfly_learning(scope: Scope) -> Evidences:
    graphs = {k: bl.graphs.butterfly(k) for k in range(1, scope.agents + 4, 2)}
    for model in ("bayes", "majority"):
        values = (
            (label(k=k), bl.solve(G, Q, order="bottom-up", model=model).network_quality)
            for k, G in graphs.items()
        )
        yield trend(f"exact L, {model}, q = {Q}", values)
