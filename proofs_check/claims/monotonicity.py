"""Appendix B: a Bayesian agent does as well as anyone it sees, and the complement lemma behind that."""

from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

import bayeslearn as bl

from ..claim import ENGINE, ENUMERATION, FAILS, Scope, Weight, claim
from ..controls import census_matches_solve, solve_matches_enumeration
from ..evidence import Evidence, Evidences, as_example, corrected, refuted, remark, sees_text
from ..methods import TIE_RULES, Q, label, on_census, on_every_graph, on_instances
from ..plain import flipped, labelled_graphs, network, observations, play


def monotone(net: bl.Candidate) -> bool:
    return all(net.quality[v] >= net.quality[u] for u, v in net.edges)


def monotone_in(batch: bl.Batch) -> NDArray[np.bool_]:
    quality, holds = batch.numerators, np.ones(len(batch), bool)
    for u, v in combinations(range(batch.agents), 2):
        holds &= (quality[:, v] >= quality[:, u]) | ~batch.has_edge(u, v)
    return holds


def only_one_right(net: Any, right: Any, wrong: Any) -> Any:
    """P(the first agent is right and the second wrong), in a candidate or a solution."""
    return sum(net.probability({right: theta, wrong: 1 - theta}, theta) for theta in (0, 1)) / 2


def flips_with_signals(agents: int, ties: str) -> Evidence:
    """The complement lemma by plain enumeration. The search supplies only the graphs and the symbol q."""

    def unmatched(sees: Any, q: Any) -> list[Any]:
        law = play(sees, q, ties)
        return [key for key, chance in law.items() if law.get((flipped(key[0]), flipped(key[1]))) != chance]

    def values(solution: bl.Solution) -> str:
        signals, actions = unmatched(list(solution.sees.values()), solution.options.q)[0]
        return (
            f"signals {signals} give actions {actions}, but {flipped(signals)} do not give {flipped(actions)}"
        )

    return on_every_graph(lambda net: not unmatched(net.sees, net.q), agents, ties=[ties], values=values)


@claim("4, App. B", "A Bayesian agent has l(v) >= l(u) for each earlier neighbour u.")
def monotonicity(scope: Scope) -> Evidences:
    yield on_every_graph(monotone, scope.agents, ties=[*TIE_RULES, "zero"])
    yield on_census(monotone_in, scope.census)
    yield from census_matches_solve(scope.census)


@claim("4", "Under majority rule, an agent can do worse than an earlier neighbour.")
def majority_not_monotone(scope: Scope) -> Evidences:
    for ties in TIE_RULES:
        yield as_example(on_every_graph(monotone, 5, models=["majority"], ties=[ties]))


@claim(
    "App. B",
    "For v and its best earlier neighbour u, P(u wrong, v right) >= P(u right, v wrong).",
    reading="the printed > stands for >=, which is all that monotonicity needs",
)
def monotonicity_strict(scope: Scope) -> Evidences:
    def strict(net: bl.Candidate) -> bool:
        best = ((max(seen, key=net.quality.__getitem__), v) for v, seen in enumerate(net.sees) if seen)
        return all(only_one_right(net, v, u) > only_one_right(net, u, v) for u, v in best)

    def weak(net: bl.Candidate) -> bool:
        return all(only_one_right(net, v, u) >= only_one_right(net, u, v) for u, v in net.edges)

    def values(solution: bl.Solution) -> str:
        u, v = solution.order[-2:]
        return (
            f"the two probabilities are {only_one_right(solution, v, u)} and {only_one_right(solution, u, v)}"
        )

    yield on_every_graph(weak, scope.agents - 1)
    yield from remark("The sides can be equal.", as_example(on_every_graph(strict, 2, values=values)))


@claim(
    "App. B",
    "Flipping every signal flips every Bayesian action.",
    reading="the tie rule treats the two states alike; under coin ties, the law of the actions flips",
    rests_on=(ENUMERATION, ENGINE),
    effect="The engine assumes this lemma, so the verdict rests on plain enumeration alone. The control then "
    "holds the engine to that enumeration.",
)
def complement_lemma(scope: Scope) -> Evidences:
    for ties in TIE_RULES:
        yield flips_with_signals(min(scope.agents - (ties != "own"), 6), ties)
    yield from remark("The lemma fails if ties always go to 0.", as_example(flips_with_signals(3, "zero")))
    yield from solve_matches_enumeration(4)


@claim(
    "App. B",
    "The action that a Bayesian agent chooses has a strictly larger posterior than the other.",
    FAILS,
    rests_on=(ENGINE, ENUMERATION),
    weight=Weight.RESULT,
    effect="The paper names no tie rule. The complement lemma needs one that treats the two states alike, "
    "and the qualities and the tables depend on which. Ties that go to the own signal reproduce the tables.",
)
def no_ties(scope: Scope) -> Evidences:
    networks = {n: bl.solve(bl.graphs.complete(n), Q) for n in range(1, scope.agents)}
    cases = ((label(n=n), solution.ties.get(n - 1, 0), "==", 0) for n, solution in networks.items())
    yield refuted(on_instances(f"P(the last agent of a complete graph meets a tie), q = {Q}", cases))
    yield from corrected(
        "Its posterior is at least as large. If a tie goes to the own signal, the complement lemma follows.",
        flips_with_signals(scope.agents - 1, "own"),
    )
    own, coin, neighbors = (bl.solve(bl.graphs.complete(3), Q, ties=ties).quality[2] for ties in TIE_RULES)
    yield from remark(
        "The tie rule changes the qualities.",
        on_instances(
            f"the third agent of a complete graph, q = {Q}", [("own and coin ties", own, ">", coin)]
        ),
        on_instances("the same agent", [("coin and neighbors ties", coin, ">", neighbors)]),
    )


@claim(
    "App. B",
    "Every observation that an agent can make is induced by some vector of signals.",
    rests_on=(ENGINE, ENUMERATION),
    quote="a vector of binary values that $B_{k}$ can possibly take on",
)
def every_observation_occurs(scope: Scope) -> Evidences:
    agents, cases = min(scope.agents, 5), []
    for sees in labelled_graphs(agents):
        rule = bl.solve(network(sees), Q).rule(agents - 1)
        listed = {tuple(decision.seen[u] for u in sees[-1]) for decision in rule}
        cases.append((sees_text(sees), len(listed ^ observations(play(sees, Q, "own"), sees[-1])), "==", 0))
    yield on_instances(
        "the observations that the last agent's rule lists or that some signals induce, but not both, on "
        f"every graph of {agents} agents, q = {Q}",
        cases,
    )
