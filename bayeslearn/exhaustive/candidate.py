"""The network that a conjecture is asked about."""

from __future__ import annotations

import functools
import reprlib
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from operator import add, mul
from typing import Any, cast

import networkx as nx

from ..errors import InputError
from ..model import HALF, MODELS, TIE_RULES, Setting, check_choice, parse_prior, parse_signal
from ..results.options import EVERY_Q, GRAPH_ORDER, Accuracy, Options
from ..solution.result import Solution
from ..solution.solved import parse_bit
from ..symbolic.pieces import Pieces, Probe, sweep
from ..symbolic.points import CACHED, Point
from ..symbolic.probing import Probed, Problem
from ..symbolic.result import SymbolicSolution
from ..symbolic.values import Form, Q, Value, combine, constant, mean
from .labelled import Masks, edges_of, graph_of, members, network_of, toggled
from .stages import MAX_AGENTS, Staged


@dataclass(frozen=True, eq=False)
class Rules:
    """What a conjecture assumes besides the graph."""

    q: Accuracy | str
    prior: Fraction
    model: str
    ties: str

    @staticmethod
    def parse(q: Any, prior: Any, model: str, ties: str) -> Rules:
        """Check the user's arguments."""
        check_choice("model", model, MODELS)
        check_choice("ties", ties, TIE_RULES)
        every = isinstance(q, str) and q == EVERY_Q
        rules = Rules(EVERY_Q if every else parse_signal(q).as_q, parse_prior(prior), model, ties)
        if every and rules.prior != HALF:
            raise InputError(f"prior = {prior} needs a fixed q; results for every q assume the prior 1/2")
        return rules

    @property
    def arguments(self) -> dict[str, Any]:
        """The arguments that give these rules."""
        return {"q": self.q, "prior": self.prior, "model": self.model, "ties": self.ties}

    @cached_property
    def point(self) -> Point | None:
        """The fixed q, if the polynomials that hold for every q give its values."""
        if isinstance(self.q, Fraction) and HALF < self.q < 1 and self.prior == HALF:
            return Point.of(self.q)
        return None


class Candidate:
    """Agents 0 to n - 1, in decision order. Its numbers are exact and compare like numbers, at every q."""

    def __init__(self, masks: Masks, rules: Rules, probe: Probe) -> None:
        self._masks, self._rules, self._probe = masks, rules, probe

    @property
    def agents(self) -> range:
        """The agents, first to last."""
        return range(len(self._masks))

    @cached_property
    def sees(self) -> tuple[tuple[int, ...], ...]:
        """Whom each agent sees."""
        return tuple(map(members, self._masks))

    @property
    def edges(self) -> list[tuple[int, int]]:
        """The pairs (u, v) in which v sees u."""
        return edges_of(self._masks)

    @property
    def non_edges(self) -> list[tuple[int, int]]:
        """The pairs (u, v) in which u is earlier and v does not see it."""
        return edges_of(tuple(mask ^ (1 << v) - 1 for v, mask in enumerate(self._masks)))

    def graph(self) -> nx.DiGraph[int]:
        """The network for networkx, with an edge u -> v wherever v sees u."""
        return graph_of(self._masks)

    @property
    def q(self) -> Any:
        """The accuracy of a signal, or the pair of them."""
        q = self._rules.q
        if isinstance(q, tuple):
            return tuple(Value(constant(part), self._probe) for part in q)
        return Value(Q if isinstance(q, str) else constant(q), self._probe)

    @cached_property
    def quality(self) -> tuple[Value, ...]:
        """Each agent's l(v)."""
        return tuple([Value(form, self._probe) for form in self._forms()])

    @cached_property
    def network_quality(self) -> Value:
        """L, the mean of the qualities."""
        return Value(mean(self._forms()), self._probe)

    def probability(self, actions: Mapping[int, int], theta: int | None = None) -> Value:
        """The probability that these agents take these actions, given the state if it is named."""
        given = self._likelihoods({self._check(v): parse_bit(a, "an action") for v, a in actions.items()})
        form = _over_states(self._rules, *given) if theta is None else given[parse_bit(theta, "theta")]
        return Value(form, self._probe)

    def all_right(self, v: int) -> Value:
        """The probability that everyone whom v sees is right."""
        return Value(self._shared_unanimity(v)[0], self._probe)

    def all_wrong(self, v: int) -> Value:
        """The probability that everyone whom v sees is wrong."""
        return Value(self._shared_unanimity(v)[1], self._probe)

    def under(self, **changes: Any) -> Candidate:
        """The same network with another q, prior, model or tie rule."""
        hashable = all(isinstance(value, Hashable) for value in changes.values())
        rules = (_changed if hashable else _changed.__wrapped__)(self._rules, **changes)
        return Candidate(self._masks, rules, self._probe)

    def with_edge(self, u: int, v: int) -> Candidate:
        """The same network in which v also sees the earlier agent u."""
        return self._with(u, v, present=True)

    def without_edge(self, u: int, v: int) -> Candidate:
        """The same network in which v does not see u."""
        return self._with(u, v, present=False)

    @property
    def solution(self) -> Solution:
        """The full ``Solution`` at a fixed q, for questions about rules, herding or counts."""
        return solved(self._masks, self._rules)

    @property
    def symbolic(self) -> SymbolicSolution:
        """The network's solution for every q, for claims that compare one q with another."""
        return solved_for_every_q(self._masks, self._rules)

    def __repr__(self) -> str:
        return f"<Candidate in which the agents see {reprlib.repr([list(seen) for seen in self.sees])}>"

    def _check(self, agent: int) -> int:
        if agent not in self.agents:
            raise InputError(f"{reprlib.repr(agent)} is not an agent; they are 0 to {len(self._masks) - 1}")
        return int(agent)

    def _with(self, u: int, v: int, present: bool) -> Candidate:
        u, v = self._check(u), self._check(v)
        if u >= v:
            raise InputError(f"in the edge ({u}, {v}) the first agent must act before the second")
        if (u in self.sees[v]) == present:
            return self
        return Candidate(toggled(self._masks, u, v), self._rules, self._probe)

    @cached_property
    def _polynomials(self) -> Staged | Probed | None:
        """Small graphs share polynomials even at a fixed q. None leaves the work to the numeric engine."""
        masks, rules = self._masks, self._rules
        if isinstance(rules.q, str):
            return _at_probe(masks, rules, self._probe)
        return (
            _at_probe(masks, rules, Probe(rules.point)) if rules.point and len(masks) <= MAX_AGENTS else None
        )

    def _forms(self) -> tuple[Form, ...]:
        if self._polynomials:
            return self._at_own_q(self._polynomials.qualities())
        return tuple(map(constant, self.solution.quality.values()))

    def _likelihoods(self, actions: Mapping[int, int]) -> tuple[Form, ...]:
        if self._polynomials:
            return self._at_own_q(self._polynomials.likelihoods(actions))
        return tuple(map(constant, self.solution.inference.likelihoods(actions)))

    def _at_own_q(self, forms: tuple[Form, ...]) -> tuple[Form, ...]:
        return tuple([_fixed(form, self._rules) for form in forms]) if self._rules.point else forms

    def _unanimity(self, v: int) -> tuple[Form, Form]:
        """P(all right) and P(all wrong) among those whom v sees."""
        seen = members(self._masks[v])
        zeros, ones = (self._likelihoods(dict.fromkeys(seen, action)) for action in (0, 1))
        return _over_states(self._rules, zeros[0], ones[1]), _over_states(self._rules, ones[0], zeros[1])

    def _shared_unanimity(self, v: int) -> tuple[Form, Form]:
        v = self._check(v)
        if v < MAX_AGENTS:
            return self._probe.pick(_last_unanimity(self._masks[: v + 1], self._rules))
        return self._unanimity(v)


@functools.lru_cache(CACHED)
def _last_unanimity(masks: Masks, rules: Rules) -> Pieces[tuple[Form, Form]]:
    return sweep(lambda probe: Candidate(masks, rules, probe)._unanimity(-1))


@functools.lru_cache(CACHED)
def _over_states(rules: Rules, in_zero: Form, in_one: Form) -> Form:
    return combine(
        add, combine(mul, constant(1 - rules.prior), in_zero), combine(mul, constant(rules.prior), in_one)
    )


@functools.lru_cache(CACHED)
def _fixed(form: Form, rules: Rules) -> Form:
    """A polynomial's value at the rules' own q."""
    return constant(form.at(cast(Fraction, rules.q)))


@functools.lru_cache(256, typed=True)
def _changed(rules: Rules, **changes: Any) -> Rules:
    return Rules.parse(**rules.arguments | changes)


def _at_probe(masks: Masks, rules: Rules, probe: Probe) -> Staged | Probed:
    if len(masks) <= MAX_AGENTS:
        return Staged(masks, rules.model, rules.ties, probe)
    return Probed(Problem(network_of(masks), rules.model, rules.ties), probe)


@functools.lru_cache(64)
def solved(masks: Masks, rules: Rules) -> Solution:
    """A graph's solution at a fixed q."""
    if isinstance(rules.q, str):
        raise InputError("a Solution needs a fixed q; give the search one, or use under(q=0.7).solution")
    setting = Setting.parse_papers_model(range(len(masks)), rules.q, rules.prior, rules.model, rules.ties)
    return Solution.of(network_of(masks), setting, order=GRAPH_ORDER)


def solved_for_every_q(masks: Masks, rules: Rules) -> SymbolicSolution:
    """A graph's symbolic solution."""
    _changed(rules, q=EVERY_Q)  # refuses another prior
    problem = Problem(network_of(masks), rules.model, rules.ties)
    options = Options(EVERY_Q, HALF, rules.model, rules.ties)
    pieces = sweep(lambda probe: _at_probe(masks, rules, probe).qualities())
    return SymbolicSolution(problem, pieces, options)
