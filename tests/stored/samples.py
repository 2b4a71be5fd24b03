"""The stored samples. Run under release 0.1.0, this script writes the files that lie beside it."""

import datetime
import gzip
import json
import pickle
from fractions import Fraction
from pathlib import Path

import networkx as nx
import numpy as np

import bayeslearn as bl

FOLDER = Path(__file__).parent
LABELS = [
    (0, "a"),
    "é",
    frozenset({1}),
    np.int64(7),
    np.str_("n"),
    Fraction(1, 3),
    datetime.date(2024, 2, 29),
    b"x",
]


def samples():
    """Each protocol holds all of these."""
    labelled = nx.relabel_nodes(nx.wheel_graph(len(LABELS)), dict(enumerate(LABELS)))
    accuracies = dict(zip(LABELS, ["0.7", (0.8, 0.6), "2/3", 1] * 2, strict=True))
    solutions = {
        "plain": bl.solve(nx.complete_graph(4), 0.7),
        "labels": bl.solve(labelled, accuracies, prior=0.4, ties="coin", order=LABELS[::-1]),
        "floats": bl.solve(nx.cycle_graph(5), "0.6666666666666666", exact=False, memory=2**28),
        "majority": bl.solve(nx.wheel_graph(5), 0.8, model="majority", order="random", rng=3),
        "enumerate": bl.solve(nx.wheel_graph(4), (0.9, 0.6), method="enumerate", ties="one"),
        "enumerate floats": bl.solve(nx.path_graph(3), 0.7, method="enumerate", exact=False),
        "long": bl.solve(nx.complete_graph(3), "0." + "7" * 250),
        "optimum": bl.best_order(nx.star_graph(3), 0.7),
    }
    answers(solutions["plain"])  # that release pickled its cached answers too
    return solutions


def answers(solution):
    """Every kind of answer, as text."""
    rule = solution.rule(solution.order[-1])
    results = [solution, solution.herding, rule, rule.summary(), rule[0]]
    deep = [solution.correct_counts(), list(solution.ties.values()), solution.probability({rule.agent: 1})]
    if not solution.options.exact:  # the last digits of a float depend on the engine's sequence of sums
        return [repr(solution), solution.to_json(), *(result.to_text() for result in results)]
    exports = [export() for result in results for export in (result.to_json, result.to_text, result.to_csv)]
    return [*map(repr, results), *exports, str(deep)]


if __name__ == "__main__":
    for protocol in range(6):
        (FOLDER / f"{protocol}.pickle.gz").write_bytes(
            gzip.compress(pickle.dumps(samples(), protocol), mtime=0)
        )
    G = nx.complete_graph(4)
    (FOLDER / "comparison.pickle").write_bytes(pickle.dumps(bl.compare(G, 0.7)))
    (FOLDER / "over-all.pickle").write_bytes(
        pickle.dumps([bl.solve_symbolic(G), bl.average_over_orders(G, 0.7)])
    )
    expected = {name: answers(solution) for name, solution in samples().items()}
    (FOLDER / "answers.json.gz").write_bytes(gzip.compress(json.dumps(expected).encode(), mtime=0))
