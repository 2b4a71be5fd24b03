"""Section 4.3 and its proof: a binary tree laid into a corner of the grid. Cells are (x, y) from (1, 1)."""

from dataclasses import replace
from fractions import Fraction
from itertools import product
from typing import Any

import networkx as nx
import sympy
from sympy.abc import q

import bayeslearn as bl

from ..claim import ALGEBRA, ASYMPTOTIC, ENGINE, ENUMERATION, FAILS, Scope, Weight, claim
from ..evidence import Evidence, Evidences, as_example, corrected, refuted, remark
from ..methods import (
    ACCURACIES,
    LISTED_Q,
    TIE_RULES,
    Q,
    identity,
    inequality,
    label,
    on_instances,
    trend,
)
from .butterfly import next_quality

BASE_TWO = "logarithms are to base 2"
Cell = tuple[int, int]


def sequences(log_n: int) -> list[list[Cell]]:
    """Step 1 as printed, given the floor of log n. Each sequence ends in its (m, a)."""
    found = []
    for a in range(1, log_n.bit_length() - 1):
        k = max(x for x in range(log_n) if 2 ** (x + 1 + a) <= log_n)
        for m in ((2 * h - 1) * 2**a for h in range(1, 2**k + 1)):
            arm = 2 ** (a - 1)
            found.append([(x, a) for x in (*range(m - arm, m), *range(m + arm, m - 1, -1))])
    return found


def step_one(log_n: int) -> list[Cell]:
    return [cell for sequence in sequences(log_n) for cell in sequence]


def corner(rows: int) -> Any:
    """Who sees whom in step 1, for the least log n = 2^(rows+1) that gives so many rows. Alpha is last."""
    G: Any = nx.DiGraph()
    for x, y in step_one(2 ** (rows + 1)):
        G.add_node((x, y))
        G.add_edges_from((cell, (x, y)) for cell in ((x - 1, y), (x + 1, y), (x, y - 1)) if cell in G)
    return G


def alpha_error(rows: int, accuracy: Fraction, **rules: Any) -> Any:
    solution = bl.solve(corner(rows), accuracy, **rules)
    return 1 - solution.quality[solution.order[-1]]


def tree_error(depth: int, accuracy: Fraction) -> Any:
    """The error at the root of a binary tree of depth + 1 levels, from the engine."""
    solution = bl.solve(bl.graphs.binary_tree(depth), accuracy)
    return 1 - solution.quality[solution.order[-1]]


def unreached(rows: int) -> int:
    """The cells that the traversal from alpha misses, on a grid with room all round step 1."""
    G, cells = nx.grid_2d_graph(range(1, 2 ** (rows + 1) + 2), range(1, rows + 3)), step_one(2 ** (rows + 1))
    size = len(G)
    G.remove_nodes_from(cells[:-1])
    return size - len(nx.node_connected_component(G, cells[-1]))


def geometric(depths: range) -> Evidence:
    """Whether alpha's error stays between one and three times (1-q) (2(1-q))^depth."""
    ratios = [
        (label(g=g, q=x), alpha_error(g, x) / ((1 - x) * (2 * (1 - x)) ** g))
        for g, x in product(depths, ACCURACIES)
    ]
    cases = ((name, ratio, *side) for name, ratio in ratios for side in ((">=", 1), ("<=", 3)))
    return on_instances(
        f"alpha's error with g rows over (1-q) (2(1-q))^g, against 1 and 3; g <= {depths[-1]}; {LISTED_Q}",
        cases,
    )


@claim(
    "App. B (4.3)",
    "Step 1 of the grid order lists no cell twice, keeps to x <= log n and y <= log log n, and ends in a "
    "cell alpha.",
    reading=f"{BASE_TWO}, and n >= 16",
    rests_on=(ENUMERATION,),
)
def grid_cells(scope: Scope) -> Evidences:
    most, cases = 2 ** (scope.agents + 1), []
    for log_n in range(4, most + 1):
        cells, name = step_one(log_n), f"log n = {log_n}"
        cases.append((f"repeats, {name}", len(cells) - len(set(cells)), "==", 0))
        cases.append((f"the largest x, {name}", max(x for x, _ in cells), "<=", log_n))
        cases.append((f"2 to the largest y, {name}", 2 ** max(y for _, y in cells), "<=", log_n))
    yield on_instances(f"floor(log n) = 4 to {most}", cases)
    sizes = ((f"log n = {log_n}", len(step_one(log_n)), ">", 0) for log_n in (3, 2, 1))
    yield from remark(
        "Below floor(log n) = 4, step 1 is empty and there is no alpha.",
        as_example(on_instances("the number of cells", sizes)),
    )


@claim(
    "App. B (4.3)",
    "Each (m, a) aggregates two separate signals: (m-1, a) and (m+1, a) share no ancestor.",
    rests_on=(ENUMERATION,),
)
def grid_inputs(scope: Scope) -> Evidences:
    rows, cases = scope.agents, []
    G = corner(rows)
    for *_, (m, a) in sequences(2 ** (rows + 1)):
        left, right = (nx.ancestors(G, cell) | {cell} for cell in ((m - 1, a), (m + 1, a)))
        cases.append((label(m=m, a=a), len(left & right), "==", 0))
    yield on_instances(f"the shared ancestors at every (m, a) of {rows} rows", cases)


@claim("App. B (4.3)", "With g rows, a Bayesian alpha does as well as the root of a binary tree of depth g.")
def grid_root(scope: Scope) -> Evidences:
    exact = []
    for g, ties in product(range(1, 4), TIE_RULES):
        alpha, root = (bl.solve_symbolic(G, ties=ties) for G in (corner(g), bl.graphs.binary_tree(g)))
        exact.append(
            (label(g=g, ties=ties), alpha.quality[alpha.order[-1]], ">=", root.quality[root.order[-1]])
        )
    yield on_instances("the two qualities for g <= 3; own, coin and neighbors ties", exact)
    points = product(range(4, scope.agents + 1), ACCURACIES)
    errors = ((label(g=g, q=x), alpha_error(g, x), "<=", tree_error(g, x)) for g, x in points)
    yield on_instances(f"the two errors for g = 4 to {scope.agents}; {LISTED_Q}; own ties", errors)


@claim(
    "App. B (4.3)",
    "The root of a binary tree of g levels has an error of Theta(e^(-g)), and so the cell alpha that ends "
    "the grid order's aggregation has one of O(1/log n).",
    FAILS,
    rests_on=(ENGINE, ALGEBRA),
    quote=r"we have the error rate of $\alpha$ is $O(\frac{1}{\lfloor\log(n)\rfloor})$",
    weight=Weight.RESULT,
    effect="The tree's error shrinks by 2(1-q) a level, and log n doubles, so the rate needs q >= 3/4. At "
    "q = 7/10 it is (log n)^(-0.737). The error still tends to 0, so the theorem stands. That alpha does no "
    "better than the tree is computed for the g listed here, and not proved for all g.",
)
def grid_error_rate(scope: Scope) -> Evidences:
    depths, e = range(1, scope.agents + 3), sympy.Symbol("e")
    steps = (
        (label(g=g, q=x), alpha_error(g, x), "==", 1 - next_quality(1 - tree_error(g - 1, x), x))
        for g, x in product(depths, ACCURACIES)
    )
    yield on_instances(
        f"the engine's error at alpha against the tree's recurrence; g <= {depths[-1]}; {LISTED_Q}; own ties",
        steps,
    )
    yield identity((1 - next_quality(1 - e, q)) / e, 2 * (1 - q) + (2 * q - 1) * e)
    rate = inequality(4 * (1 - q) <= 1)
    detail = (
        "each row doubles log n and multiplies the error by more than 2(1-q), so their product is bounded"
    )
    yield refuted(replace(rate, detail=f"{detail} only if 4(1-q) <= 1, and {rate.detail}"))
    yield from corrected(
        "The error is of order (2(1-q))^g, which is (log n)^(-r) for r = -log2(2(1-q)).",
        geometric(depths),
    )
    scaled = ((f"log n = {2 ** (g + 1)}", alpha_error(g, Q) * 2 ** (g + 1)) for g in depths)
    yield from remark("The error times log n keeps growing.", trend(f"its exact value at q = {Q}", scaled))


@claim(
    "App. B (4.3)",
    "The traversal from alpha reaches all but floor(log n)^2 cells.",
    reading=BASE_TWO,
    rests_on=(ENUMERATION,),
)
def grid_traversal(scope: Scope) -> Evidences:
    cases = (
        (f"log n = {2 ** (g + 1)}", unreached(g), "<=", 4 ** (g + 1)) for g in range(1, scope.agents + 2)
    )
    yield on_instances(f"the cells missed, with 1 to {scope.agents + 1} rows", cases)


@claim("4.3", "Square grids learn under the grid order, with Bayesian agents.", ASYMPTOTIC, reading=BASE_TWO)
def grid_learning(scope: Scope) -> Evidences:
    values = (
        (f"n = 2^{2 ** (g + 1)}", (1 - alpha_error(g, Q)) * (1 - Fraction(unreached(g), 2**2 ** (g + 1))))
        for g in range(1, scope.agents + 1)
    )
    yield trend(
        f"the exact lower bound on L, alpha's quality times the share that it reaches, q = {Q}", values
    )
