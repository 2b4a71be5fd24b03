"""Carries one factor, the joint law of all that is still in view, along the agenda."""

import math
from collections import defaultdict

import numpy as np

from ...model import Statistic
from ..agenda import Agenda
from ..arithmetic import Arithmetic
from ..factors import Factor, size_of
from ..kernels.carrying import LOST, carry
from ..kernels.layout import (
    ADVANCED,
    ALLOWANCE,
    DONE,
    FORM,
    FRONTIER_SIZE,
    FRONTIER_UNTIL,
    FRONTIER_VARIABLES,
    HALVED,
    IN_DOUBT,
    MASK,
    MOST_LIMBS,
    MOST_ROWS,
    MOST_WIDTH,
    NO_ROOM,
    PAUSE_AT,
    PAUSED,
    POSITIONS,
    REACHED,
    TO_PYTHON,
    TURN,
)
from ..limits import AllowanceSpent, PastDeadline, PastLimit, Unsuited
from ..responding import voters_by_law
from ..rules import votes_behind
from ..state import State
from ..workspace import CALL_WORK, UNBROKEN_WORK
from .folding import fold, show

_FORECAST_FROM_ROWS = 256
_FOLD_FROM_ROWS = 256
_FOLD_FROM_WIDTH = POSITIONS - 23  # leaves positions for a summary's own bits
_SMALLEST_GROUP = 6
_LARGE_ROWS, _FEWEST_TURNS_LEFT = 50_000, 6  # to fold a large factor pays only over several turns
_GROUP_WORTH_INTEGERS = 12
_CANCEL_UP_TO_ROWS = 1024
_LARGE_WORDS = 2**17
_RATE_FOR_FOLDING = 16
_WORTH_AN_AGENDA = 50_000
_WORK_AFTER_A_DOUBT = 100_000


class NeedsIntegers(Exception):
    """Folding would pay, and floats cannot prove that weights are proportional."""


class Frontiers:
    """The method: a frontier in each arithmetic that is needed. It saves as much work as others do."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._agenda: Agenda | None = None
        self._frontiers: dict[Arithmetic, Frontier] = {}
        self._only_integers = self._given_up = False
        self._savings = self._counted_work = 0

    def savings(self) -> int:
        # Agents that others solve cannot be shown a summary, so a frontier that could fold must keep up.
        state, done = self._state, self._state.workspace.work_done
        rate = _RATE_FOR_FOLDING if self._agenda and self._agenda.invites_folding(state.turn) else 1
        self._savings, self._counted_work = self._savings + rate * (done - self._counted_work), done
        return self._savings

    def give_up(self) -> None:
        self._given_up = True
        self._frontiers.clear()

    def attempt(self, agent: int) -> int:
        """Catch up with the agent, solve it, and go on for as long as each agent keeps to the allowance."""
        state, workspace = self._state, self._state.workspace
        if self._given_up:
            raise Unsuited
        if not self._agenda:
            if workspace.work_left < _WORTH_AN_AGENDA:
                raise AllowanceSpent
            self._agenda = Agenda(state.network, state.agents)
        turn, before = int(self._agenda.turns[agent]), workspace.work_done
        try:
            reached = self._carry(self._agenda, agent, turn)
        except (AllowanceSpent, PastLimit) as stop:
            if isinstance(stop, PastDeadline) or not state.agents["cases"][agent]:
                if isinstance(stop, PastLimit):
                    self.give_up()
                raise
            reached = max(frontier.turn for frontier in self._frontiers.values())
        finally:
            self._savings = max(self._savings - (workspace.work_done - before), 0)
            self._counted_work = workspace.work_done
        state.sequence, workspace.counters[TURN] = self._agenda.agents, reached
        return max(reached - turn, 1)

    def _carry(self, agenda: Agenda, agent: int, turn: int) -> int:
        """Returns the turn that was reached."""
        state, counters = self._state, self._state.workspace.counters
        while True:
            after_a_doubt = not self._only_integers and state.arithmetic_for(agent) is not state.first
            arithmetic = state.integers if self._only_integers else state.arithmetic_for(agent)
            if arithmetic not in self._frontiers:
                self._frontiers[arithmetic] = Frontier(state, arithmetic, agenda)
            frontier, pause_at = self._frontiers[arithmetic], counters[PAUSE_AT]
            try:
                status = frontier.advance(
                    turn, state.workspace.work_done + _WORK_AFTER_A_DOUBT if after_a_doubt else pause_at
                )
            except NeedsIntegers:
                self._give_up_floats()
                continue
            finally:
                counters[PAUSE_AT] = pause_at
                if frontier.has_folded:  # a frontier in floats does not know the summaries
                    self._give_up_floats()
            if status == IN_DOUBT:
                agent, turn = agenda.agents.item(frontier.turn), frontier.turn
                state.doubted = agent
            elif status == DONE or state.workspace.work_done >= pause_at or not after_a_doubt:
                return frontier.turn
            else:
                agent, turn = -2, frontier.turn

    def _give_up_floats(self) -> None:
        self._only_integers = True
        self._frontiers = {
            numbers: frontier for numbers, frontier in self._frontiers.items() if numbers.exact
        }


class Frontier:
    """It may lag behind the solved agents, and goes on from where its work last ran out."""

    def __init__(self, state: State, arithmetic: Arithmetic, agenda: Agenda) -> None:
        self._state, self._agenda, self._calculator = state, agenda, state.calculator(arithmetic)
        self._words = arithmetic.unit
        self._header = np.zeros(FRONTIER_SIZE, np.int64)
        self.has_folded = False
        self._in_view, self._listed_turn = list[int](), 0  # absorbed agents; some may have no observer left
        self._rows_at_fold, self._limbs_at_cancel = _FOLD_FROM_ROWS, 2

    @property
    def turn(self) -> int:
        return int(self._header.item(REACHED))

    def advance(self, turn: int, pause_at: int) -> int:
        """Solve the agent at the given turn and go on. Returns DONE, PAUSED or IN_DOUBT."""
        workspace, large, lagged = self._state.workspace, False, self.turn + 1 < turn
        while True:
            rows = self._words.item(0)
            if (
                self.turn + 1 < turn
                and rows >= _FORECAST_FROM_ROWS
                and self._forecast(turn) > workspace.work_left
            ):
                raise AllowanceSpent
            if lagged and self.turn >= turn:  # solved observers may have barred a fold
                self._rows_at_fold, lagged = _FOLD_FROM_ROWS, False
            self._shrink()
            workspace.counters[PAUSE_AT] = min(pause_at, workspace.work_done + UNBROKEN_WORK)
            status = self._run(large or len(self._words) > _LARGE_WORDS, self.turn + 1 < turn)
            if status == LOST:
                raise AssertionError(
                    f"the frontier has dropped a variable that is needed at turn {self.turn}"
                )
            if status == NO_ROOM and not large:
                large = True
                continue
            if status in (DONE, IN_DOUBT) or (
                status in (PAUSED, TO_PYTHON) and workspace.work_done >= pause_at
            ):
                return PAUSED if status == TO_PYTHON else status
            workspace.checked(status)
            large = False

    def _run(self, large: bool, catching_up: bool) -> int:
        state, rules, workspace, header = self._state, self._state.rules, self._state.workspace, self._header
        factor = Factor(self._words, {})
        most_rows = max(3 * self._rows_at_fold // 2, len(factor))
        header[MOST_ROWS] = (
            min(most_rows, max(2 * len(factor), _FORECAST_FROM_ROWS)) if catching_up else most_rows
        )
        header[MOST_LIMBS], header[MOST_WIDTH] = (
            max(2 * self._limbs_at_cancel - 1, factor.limbs),
            _FOLD_FROM_WIDTH,
        )
        workspace.charge(CALL_WORK)
        arguments = (
            self._agenda.agents, self._agenda.last_seen, state.network.starts, state.network.seen,
            self._words, header, self._calculator.arithmetic.updated(), state.agents, rules.variables,
            rules.observed, state.twins, rules.pool,
        )  # fmt: skip
        status, space = workspace.run(carry, arguments, large)
        if header[ADVANCED]:
            kept = status != TO_PYTHON or space is workspace.small
            self._words = (
                workspace.keep(space, size_of(space))
                if kept
                else workspace.hold(space[: size_of(space)].copy())
            )
        if status != DONE and state.serve(
            self._agenda.agents.item(self.turn % len(state.agents)), status, space
        ):
            workspace.allow(
                workspace.counters[ALLOWANCE], 0 if status == TO_PYTHON else max(workspace.work_left, 0)
            )
        return status

    def _forecast(self, turn: int) -> float:
        """The work to reach a turn, if rows keep growing with the bits in view as they have so far."""
        factor, widths = Factor(self._words, {}), self._agenda.widths[self.turn : turn]
        log_rows = np.minimum(widths * math.log2(len(factor)) / max(widths[0], 1), 100)
        return float(np.exp2(log_rows).sum() * (2 + factor.limbs / 2))

    @property
    def _factor(self) -> Factor:
        mask, variables = self._words.item(MASK), self._header[FRONTIER_VARIABLES:FRONTIER_UNTIL].tolist()
        return Factor(
            self._words, {x: position for position, x in enumerate(variables) if mask >> position & 1}
        )

    def _shrink(self) -> None:
        factor = Factor(self._words, {})
        rows, crowded = len(factor), self._words.item(MASK).bit_count() > _FOLD_FROM_WIDTH
        if crowded or 2 * rows > 3 * self._rows_at_fold:
            for group, needs in self._groups(crowded or rows < _LARGE_ROWS):
                self._fold(group, needs)
            self._rows_at_fold = max(self._words.item(0), _FOLD_FROM_ROWS)
        # In a long chain the denominator grows with every agent, even where the reduced one does not.
        if factor.limbs >= 2 * self._limbs_at_cancel:
            if self._state.may_cancel and rows <= _CANCEL_UP_TO_ROWS:
                factor = self._factor
                self._words = self._calculator.marginal(factor, factor.positions).in_lowest_terms().words
            self._limbs_at_cancel = max(Factor(self._words, {}).limbs, 2)

    def _groups(self, even_late: bool) -> list[tuple[list[int], Statistic]]:
        """The agents in view that have the same observers left, none of them solved, and what those need."""
        state, agenda, turn, by_observers = self._state, self._agenda, self.turn, defaultdict(list)
        if agenda.foldable(turn) < _SMALLEST_GROUP - math.log2(1 + _SMALLEST_GROUP) - 0.01:
            return []
        listed = np.append(np.array(self._in_view, np.int64), agenda.agents[self._listed_turn : turn])
        listed = listed[(agenda.last_seen[listed] >= turn) & (state.agents["span"][listed] > 0)]
        self._in_view, self._listed_turn = listed.tolist(), turn
        for agent in self._in_view:
            by_observers[agenda.observers(agent, turn).tobytes()].append(agent)
        groups = []
        for group in by_observers.values():
            if len(group) > 1 and (even_late or agenda.last_seen[group[0]] >= turn + _FEWEST_TURNS_LEFT):
                observers = agenda.agents[agenda.observers(group[0], turn)]
                if state.agents["cases"][observers].any():
                    continue
                needs = state.needs(observers)
                if Statistic.LIKELIHOODS not in needs or not state.agents["rounded"][observers].any():
                    parts = (
                        voters_by_law(state.setting, group)
                        if Statistic.NAIVE_LIKELIHOODS in needs
                        else [group]
                    )
                    groups += [(part, needs) for part in parts if len(part) > 1]
        return [group for group in groups if len(votes_behind(state.agents, group[0])) >= _SMALLEST_GROUP]

    def _fold(self, group: list[int], needs: Statistic) -> None:
        state, calculator, votes = self._state, self._calculator, votes_behind(self._state.agents, group)
        if not calculator.arithmetic.exact:
            if len(votes) >= _GROUP_WORTH_INTEGERS:
                raise NeedsIntegers
            return
        members, factor = set(group), self._factor
        others = [agent for agent in self._in_view if agent not in members]
        rest = votes_behind(state.agents, others)
        if factor.words[FORM] == HALVED or len(factor.positions) > len(rest.keys() | votes.keys()):
            factor = calculator.marginal(factor, rest.keys() | votes.keys())
        if folded := fold(calculator, factor, votes, rest, needs):
            self._words, self.has_folded, self._in_view = folded.factor.words, True, [*others, group[0]]
            show(state, group, folded.summary, folded.counted)
            until = self._header[FRONTIER_UNTIL:]
            until[:] = 0
            for agent in self._in_view:
                for x in votes_behind(state.agents, [agent]):
                    position = folded.factor.positions[x]
                    self._header[FRONTIER_VARIABLES + position] = x
                    until[position] = max(until[position], self._agenda.last_seen[agent])
