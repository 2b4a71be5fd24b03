"""The search for majority agents: sift many first orders, then improve the winners in stages."""

import math
from functools import partial

import numpy as np
from numpy.random import Generator

from ...compiled import Ints
from ...orders.links import Links
from ...orders.theorem import likely_hubs
from ...simulation.lanes import Chances
from ...simulation.majority import MajorityAgents
from ...simulation.tally import play_many
from .growth import Grower, random_opening
from .moves import Line, improve
from .plan import Plan

CONSTRUCTIONS: list[tuple[str, dict[str, int]]] = [
    ("arrival", {}),
    ("spiral", {}),
    ("bottom-up", {}),
    ("random", {}),
    ("two-neighbors", {}),
    ("high-value", {"m": 8}),
    ("high-value", {"m": 30}),
]
#: Counts of orders and runs are for graphs of this many steps a pass. Larger graphs get fewer in proportion.
FULL_STEPS = 2**15
FIRST_ORDERS, FIRST_RUNS, STAGE_RUNS = 512, 2**12, 2**17
#: Bold moves suit sparse graphs. Careful ones are less apt to add rare cascades that a sample misses.
CAUTIONS = (0.5, 1.5)
STAGES, PASSES_PER_STAGE, MOST_PASSED_STEPS = 16, 600, 2**14
MOST_NODES_HELD = 2**24


def runs_for(plan: Plan, runs: int) -> int:
    """A number of runs, cut down for a large graph."""
    return max(min(runs, runs * FULL_STEPS // plan.pass_steps), runs // 256, 256)


def search_majority(plan: Plan) -> Ints:
    """The best order met."""
    agents = MajorityAgents(plan.adjacency, plan.setting)
    leaders = _shortlist(plan, agents, _first_orders(plan), FIRST_RUNS)
    steps = math.ceil(min(plan.effort, 1) * PASSES_PER_STAGE * min(plan.pass_steps, MOST_PASSED_STEPS))
    job = partial(improve, plan.links, Chances.of(plan.setting), steps)
    for stage in range(stages := math.ceil(STAGES * max(plan.effort, 1))):
        if not plan.has_time():
            break
        lines = list(map(Line, leaders[:: (-1) ** stage], CAUTIONS))
        improved = plan.map(f"Improving orders, stage {stage + 1} of {stages}", job, lines)
        leaders = _shortlist(plan, agents, improved + leaders, STAGE_RUNS)
    return leaders[0]


def _first_orders(plan: Plan) -> list[Ints]:
    size = len(plan.adjacency)
    wanted = plan.effort * min(FIRST_ORDERS, 16 * size) * min(1, 4 * FULL_STEPS / plan.pass_steps)
    count = max(4, min(int(wanted), MOST_NODES_HELD // size))
    job = partial(_grown, plan.links, Grower(plan.links, plan.setting), likely_hubs(plan.links))
    return plan.map("Growing orders", job, np.geomspace(0.01, 0.3, count).tolist()) + plan.constructions(
        CONSTRUCTIONS
    )


def _grown(links: Links, grower: Grower, hubs: list[int], patience: float, generator: Generator) -> Ints:
    return grower.grow(random_opening(links, hubs, generator), patience)


def _shortlist(plan: Plan, agents: MajorityAgents, orders: list[Ints], runs: int) -> list[Ints]:
    """The best few, best first. Each round keeps a quarter, for three times as many new runs."""
    while True:
        scores = plan.map("Comparing orders", partial(_score, agents, runs_for(plan, runs)), orders)
        ranking = np.argsort(-np.array(scores), kind="stable")
        orders = [orders[index] for index in ranking[: max(len(CAUTIONS), len(orders) // 4)]]
        if len(orders) <= len(CAUTIONS):
            return orders
        runs *= 3


def _score(agents: MajorityAgents, runs: int, order: Ints, generator: Generator) -> int:
    return int(play_many(agents.under(order), agents.runs_per_play, runs, generator).by_run.sum())
