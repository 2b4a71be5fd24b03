"""Brute force in plain Fractions. It shares no code with the package."""

from collections import defaultdict
from fractions import Fraction

import networkx as nx

TIE_RULES = ("own", "coin", "neighbors", "zero", "one")
NAMES = ("bayes", "majority", "naive", "signal", "zero", "one")
HALF = Fraction(1, 2)


def graph_of(sees):
    G = nx.DiGraph()
    G.add_nodes_from(range(len(sees)))
    G.add_edges_from((u, v) for v, seen in enumerate(sees) for u in seen)
    return G


def random_sees(rng, n, density):
    return [[u for u in range(v) if rng.random() < density] for v in range(n)]


def random_options(rng, n):
    """Keyword arguments for both ``histories`` and ``bl.solve``, over all the options."""
    accuracies = [Fraction(text) for text in ("1/2", "3/5", "2/3", "7/10", "7/10", "9/10", "1")]
    pairs = [(Fraction(2, 7), Fraction(6, 7)), (Fraction(1), Fraction(1, 3)), (Fraction(0), Fraction(1))]
    q = rng.choice(accuracies + pairs[:1])
    if rng.random() < 0.4:
        q = {v: rng.choice(accuracies + pairs) for v in range(n)}
    return {
        "q": q,
        "prior": rng.choice([HALF, HALF, Fraction(2, 5), Fraction(7, 10)]),
        "model": rng.choice(["bayes", "bayes", "majority"]),
        "ties": rng.choice(TIE_RULES),
    }


def random_table(rng):
    """A finite signal as {"zero": ..., "one": ...}. It may be symmetric or rule a state out."""
    size = rng.randint(2, 4)
    zero, one = ([rng.choice([0, 1, 1, 2, 3, 5]) for _ in range(size)] for _ in range(2))
    zero[0], one[-1] = zero[0] + 1, one[-1] + 1
    one = zero[::-1] if rng.random() < 0.5 else one
    return {"zero": [Fraction(x, sum(zero)) for x in zero], "one": [Fraction(x, sum(one)) for x in one]}


def random_behaviour(rng):
    """A name, or a mixture as a tuple of (name, probability)."""
    if rng.random() < 0.7:
        return rng.choice(NAMES + NAMES[:3] + NAMES[:1])
    weights = {name: rng.randint(1, 4) for name in rng.sample(NAMES + NAMES[:2], rng.randint(2, 3))}
    return tuple((name, Fraction(weight, sum(weights.values()))) for name, weight in weights.items())


def random_wide_options(rng, n):
    """As ``random_options``, with finite signals and every behaviour that gives fractions."""
    options = random_options(rng, n)
    signals = [
        rng.choice([random_table(rng), Fraction(7, 10), Fraction(1)]) for _ in range(rng.randint(1, 2))
    ]
    behaviours = [random_behaviour(rng) for _ in range(rng.randint(1, 3))]
    return options | {
        "q": {v: rng.choice(signals) for v in range(n)},
        "model": {v: rng.choice(behaviours) for v in range(n)},
    }


def signal_chance(q, v, signal, theta):
    return signal_values(q, v)[signal][theta]


def signal_values(q, v):
    """For each value of v's signal: its chance in state 0 and in state 1, and its vote as -1, 0 or 1."""
    own = q[v] if isinstance(q, dict) else q
    if isinstance(own, dict):
        return [(a, b, (b > a) - (b < a)) for a, b in zip(own["zero"], own["one"], strict=True)]
    zero, one = map(Fraction, own if isinstance(own, tuple) else (own, own))
    return [(zero, 1 - one, -1), (1 - zero, one, 1)]


def _plays_one(name, sides, vote, ties):
    zero, one = sides[name]
    if zero != one:
        return int(one > zero)
    follows = Fraction(1 + vote, 2)
    return {"own": follows, "coin": HALF, "neighbors": 1 - follows, "zero": 0, "one": 1}[ties]


def _responses(q, v, seen, view, chances, prior, behaviour, ties):
    """P(v plays 1 | theta) on one view, which has the given joint chances with each state."""
    naive = [1 - Fraction(prior), Fraction(prior)]
    for u, action in zip(seen, view, strict=True):
        for t in (0, 1):
            naive[t] *= sum(
                value[t] * Fraction(1 + value[2] * (2 * action - 1), 2) for value in signal_values(q, u)
            )
    responses = [0, 0]
    for *likelihoods, vote in signal_values(q, v):
        sides = {
            "bayes": [chances[t] * likelihoods[t] for t in (0, 1)],
            "naive": [naive[t] * likelihoods[t] for t in (0, 1)],
            "majority": (view.count(0), view.count(1) + vote),
            "signal": (0, vote),
            "zero": (1, 0),
            "one": (0, 1),
        }
        parts = ((behaviour, 1),) if isinstance(behaviour, str) else behaviour
        plays_one = sum(share * _plays_one(name, sides, vote, ties) for name, share in parts)
        responses = [responses[t] + likelihoods[t] * plays_one for t in (0, 1)]
    return responses


def histories(sees, q, prior=HALF, model="bayes", ties="own"):
    """Maps each possible (theta, actions) to its probability."""
    law = {(0, ()): 1 - Fraction(prior), (1, ()): Fraction(prior)}
    for v, seen in enumerate(sees):
        observed = defaultdict(lambda: [0, 0])
        for (theta, actions), chance in law.items():
            observed[tuple(actions[u] for u in seen)][theta] += chance
        behaviour = model[v] if isinstance(model, dict) else model
        responses = {
            view: _responses(q, v, seen, view, chances, prior, behaviour, ties)
            for view, chances in observed.items()
        }
        extended = {}
        for (theta, actions), chance in law.items():
            plays_one = responses[tuple(actions[u] for u in seen)][theta]
            for action, share in ((0, 1 - plays_one), (1, plays_one)):
                if share:
                    extended[theta, (*actions, action)] = chance * share
        law = extended
    return law


def qualities(sees, q, **options):
    law = histories(sees, q, **options)
    return [sum(p for (theta, actions), p in law.items() if actions[v] == theta) for v in range(len(sees))]
