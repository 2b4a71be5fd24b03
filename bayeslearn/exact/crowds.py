"""Crowds: many agents of one kind who see nobody and have the same observers.

Only the number of 1s among them matters to any observer, and its law is binomial. So that number becomes a
node without parents, and costs time in proportion to the crowd, where folding would take its square.
"""

import contextlib
from collections import defaultdict

import numpy as np

from .arithmetic import Weights
from .kernels.layout import USED, WORK_DONE
from .limits import OutOfRoom
from .methods.folding import show
from .methods.greedy import Greedy
from .rules import Crowd
from .state import State

SMALLEST_CROWD = 12
_BITS_PER_WORK = 16


def gather_crowds(state: State, greedy: Greedy) -> None:
    """Solve the members of each crowd, and show their observers the count."""
    for members in _candidates(state):
        if greedy.solves_all(members):
            with contextlib.suppress(OutOfRoom), state.rules.tentatively():  # the other agents may still fit
                _gather(state, members)


def _gather(state: State, members: list[int]) -> None:
    workspace, rules = state.workspace, state.rules
    rule = rules.node(rules.owner(members[0]))
    responses = state.first.kinds[rule.kind].responses
    chances = Weights([responses.rows[row] for row in rule.rows.tolist()], responses.denominator)
    work = len(members) ** 2 * chances.denominator.bit_length() // _BITS_PER_WORK
    if (
        len(chances.rows) < 2
        or not all(map(all, chances.rows))
        or workspace.work_done + work > workspace.most_work
    ):
        return
    workspace.counters[WORK_DONE] += work
    crowd = Crowd(members, rules.new_variables(len(members).bit_length()), chances)
    at = rules.add_count(crowd, len(members), 0, [], state.first.kinds, workspace)
    rules.crowds[at] = crowd
    show(state, members, crowd.digits, len(crowd.digits))
    state.agents["summaries"][members[0]], state.agents["summaries_end"][members[0]] = at, rules.pool[USED]
    state.integers.updated()


def _candidates(state: State) -> list[list[int]]:
    network = state.network
    if state.most_roots < SMALLEST_CROWD:
        return []
    edges = np.flatnonzero(state.agents["depth"][network.seen] == 0)
    roots, viewers = network.seen[edges], network.viewers[edges]
    observers, groups = defaultdict(list), defaultdict(list)
    for root, viewer in zip(roots.tolist(), viewers.tolist(), strict=True):
        observers[root].append(viewer)
    for root, watching in observers.items():
        groups[state.setting.kind_numbers[root], *watching].append(root)
    return [sorted(group) for group in groups.values() if len(group) >= SMALLEST_CROWD]
