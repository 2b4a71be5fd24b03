"""Finds every agent's rule, by offering one agent after another to the methods."""

import functools

import numpy as np

from .. import progress
from ..model import Statistic
from .crowds import gather_crowds
from .kernels.layout import ABANDONED, PAUSE_AT, TURN, UNSOLVED
from .limits import PastDeadline, PastLimit
from .methods.elimination import Elimination
from .methods.frontier import Frontier
from .methods.greedy import HUB_FROM_OBSERVED, Greedy
from .responding import voters_by_law
from .rules import votes_behind
from .scheduler import Method, Scheduler
from .state import State

_FIRST_RUN = 100_000
_FRONTIERS_LEAST = 600
_PYTHONS_LEAST = 150_000
#: An agent may always use this much work, whatever the others have used.
GRANTED_WORK = 5000


class Solver:
    """An agent that no method can solve is abandoned, with all who depend on it."""

    def __init__(self, state: State) -> None:
        self.state, self._workspace = state, state.workspace
        self._scheduler = Scheduler(state.workspace, ["greedy", "tree", "forward", "frontier", "folding"])
        self._greedy, self._frontier = Greedy(state), Frontier(state)
        self.refusal: type[PastLimit] | None = None  #: why the first agent was abandoned

    def run(self, share: int = 1) -> None:
        """Solve all that can be. No agent may use more than one ``share``-th of the work that is left."""
        state, workspace = self.state, self._workspace
        try:
            workspace.require(0)
            gather_crowds(state, self._greedy)
            if self._frontier.should_lead():
                self._scheduler.favour("frontier")
            with progress.task("Solving agents", len(state.agents)) as report:
                while (agent := self._next_agent()) is not None:
                    report(state.turn)
                    spare = (workspace.most_work - workspace.work_done) // share
                    self._offer(
                        agent, max(spare, GRANTED_WORK) if share > 1 or not self.refusal else GRANTED_WORK
                    )
        except PastLimit as refusal:
            self.refusal = type(refusal)
        if not self.refusal and not state.agents["cases"].all():
            raise AssertionError("the solver has passed over an agent")

    def _next_agent(self) -> int | None:
        state, counters = self.state, self._workspace.counters
        while counters[TURN] < len(state.sequence):
            agent = state.sequence.item(counters[TURN])
            if state.agents["cases"][agent] == UNSOLVED:
                if not self.refusal or ABANDONED not in state.agents["cases"][state.network.sees(agent)]:
                    return int(agent)
                state.agents["cases"][agent] = ABANDONED
            counters[TURN] += 1
        return None

    def _offer(self, agent: int, work: int) -> None:
        """The winner's run ends when the work has grown by half, so that others can challenge it."""
        workspace, done = self._workspace, self._workspace.work_done
        workspace.counters[PAUSE_AT] = done + min(max(done // 2, _FIRST_RUN), work)
        try:
            methods, favourite = self._methods(agent)
            winner = self._scheduler.run(methods, done + work, favourite)
        except PastDeadline:
            raise
        except PastLimit as refusal:
            self.refusal = self.refusal or type(refusal)
            self.state.agents["cases"][agent] = ABANDONED
            self._frontier.give_up()
        else:
            if (
                winner != "greedy" or not self._greedy.is_stuck
            ):  # it also wins the trivial agents among hard ones
                self._scheduler.favour(winner)

    def _methods(self, agent: int) -> tuple[list[Method], str | None]:
        """The methods that suit an agent, in the order of their turns, and any other favourite than usual."""
        frontier, winners = self._frontier, self._scheduler.winners
        runs = [
            Method(
                "frontier", functools.partial(frontier.attempt, agent), _FRONTIERS_LEAST, frontier.savings
            ),
            Method("greedy", functools.partial(self._greedy.attempt, agent)),
        ]
        if winners[0] == "frontier":  # a challenger goes first, unless it would bar a fold
            runs = runs[:1] if frontier.is_folding() else runs[::-1]
        names = [name for name in winners if name in ("tree", "forward")]
        if could_fold := self._could_fold(agent):
            names.insert(0, "folding")
        by_query = functools.partial(self._by_query, agent, {})
        methods = runs + [Method(name, functools.partial(by_query, name), _PYTHONS_LEAST) for name in names]
        # A rule over many variables is a burden to every later agent too.
        return methods, "folding" if could_fold and winners[0] != "frontier" else None

    def _could_fold(self, agent: int) -> bool:
        state, starts = self.state, self.state.network.starts
        if starts.item(agent + 1) - starts.item(agent) < HUB_FROM_OBSERVED:
            return False
        seen, needs = state.network.sees(agent), state.needs_if_foldable([agent])
        if not needs or (
            Statistic.NAIVE_LIKELIHOODS in needs and len(voters_by_law(state.setting, seen)) > 1
        ):
            return False
        return len(votes_behind(state.agents, seen)) >= HUB_FROM_OBSERVED

    def _by_query(self, agent: int, queries: dict[object, Elimination], name: str) -> int:
        """Solve one agent by elimination. Its query keeps its plan from one attempt to the next."""
        state = self.state
        votes = votes_behind(state.agents, state.network.sees(agent))  # the frontier may have folded some
        while True:
            arithmetic = state.integers if name == "folding" else state.arithmetic_for(agent)
            fresh = Elimination(state.calculator(arithmetic), votes, sliced=True)
            query = queries.setdefault((arithmetic, *votes), fresh)
            before = self._workspace.work_done
            observation = query.observe(name, votes, state.setting.kind(agent).statistics)
            if state.decide(agent, observation):
                state.remember(observation.factor, self._workspace.work_done - before)
                return 1

    @property
    def solved(self) -> np.ndarray[tuple[int], np.dtype[np.bool_]]:
        return np.asarray(self.state.agents["cases"] > UNSOLVED)
