"""What the page knows: for each order and accuracy, every decision that an agent can face, as text."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from ..errors import InputError, TooLargeError
from ..model import HALF, halves_for_one
from ..network import Graph
from ..reporting.text import decimal_text, plain_text
from ..solution.decision import ACTIONS, Decision
from ..solution.result import Solution
from ..studies.comparison import Comparison, compare
from .canvas import q_text
from .layout import Positions, positions, worth_naming

MAX_AGENTS = 100
MAX_OBSERVATIONS = 100_000
MAX_CASES = 100
MEMORY = 2**25  # ample for tables that fit the page, and it keeps a refusal quick
DIGITS = 3
SHOWN_AS_FRACTIONS = (3, 6, 7, 9, 27)  # small denominators whose decimals never end


@dataclass
class Scene:
    """One network on the page. ``draw`` is the state and each node's signal when the scene opens."""

    title: str
    text: str
    G: Graph
    accuracies: Sequence[Any]
    draw: tuple[int, Sequence[int]] | None = None
    pos: Positions | None = None
    named: bool = True
    first_turn: int = 1
    ties: str = "own"
    prior: Any = HALF
    _orders: list[dict[str, Any]] = field(default_factory=list)
    _observations: int = 0

    def __post_init__(self) -> None:
        if len(self.G) > MAX_AGENTS:
            raise TooLargeError(
                f"the page shows at most {MAX_AGENTS} agents, and this network has {len(self.G):,}; "
                "take a part of it, or draw it with plot_network or solve --plot"
            )
        self._numbers = {label: number for number, label in enumerate(self.G)}

    def add_order(self, name: str, order: Sequence[Hashable]) -> None:
        """Solve for each accuracy. An order that does not fit raises ``TooLargeError`` and adds nothing."""
        if (len(self._orders) + 1) * len(self.accuracies) > MAX_CASES:
            raise TooLargeError(f"the page holds at most {MAX_CASES} pairs of an order and a q; give fewer")
        try:
            solved = [
                compare(self.G, q, order=order, ties=self.ties, prior=self.prior, memory=MEMORY)
                for q in self.accuracies
            ]
            observations = self._observations
            for both in solved:
                _check_fallible(both.bayes)
                observations += _count_observations(both.bayes, MAX_OBSERVATIONS - observations)
        except TooLargeError:
            raise TooLargeError(
                f"under the order {name!r} the network is too large for the page, whose decision tables hold "
                f"at most {MAX_OBSERVATIONS:,} observations; choose fewer values of q, a smaller network, or "
                "an order in which the hubs act early"
            ) from None
        self._observations, first = observations, solved[0].bayes
        self._orders.append(
            {
                "name": plain_text(name),
                "agents": [self._numbers[label] for label in first.order],
                "sees": [first.network.sees(turn) for turn in range(len(first.order))],
                "labelled": self.named and worth_naming(first.order),
                "cases": [self._case(both) for both in solved],
            }
        )

    def data(self) -> dict[str, Any]:
        """The scene as the page's script reads it. Agents are numbered as in G, and ``sees`` lists turns."""
        most_seen = max(len(seen) for order in self._orders for seen in order["sees"])
        return {
            "title": plain_text(self.title),
            "text": self.text,
            "labels": list(map(plain_text, self.G)) if self.named else None,
            "points": positions(self.G, self.pos).round(3).tolist(),
            "draw": self.draw,
            "firstTurn": self.first_turn,
            "ties": self.ties,
            "orders": self._orders,
            "votes": [[self._vote(seen, ones) for ones in range(seen + 1)] for seen in range(most_seen + 1)],
        }

    def _case(self, both: Comparison) -> dict[str, Any]:
        bayes = both.bayes
        signals = {label: bayes.setting.signal(turn) for turn, label in enumerate(bayes.order)}
        return {
            "q": q_text(bayes.options).removeprefix("q ").removeprefix("= "),
            "prior": float(bayes.setting.prior),
            "priorOdds": _pair_text((1 - bayes.setting.prior, bayes.setting.prior)),
            "accuracy": [list(map(float, signals[label])) for label in self.G],
            "L": {
                "bayes": f"{float(bayes.network_quality):.4f}",
                "majority": f"{float(both.majority.network_quality):.4f}",
            },
            "rules": [_rule(bayes, turn) for turn in range(len(bayes.order))],
        }

    def _vote(self, seen: int, ones: int) -> list[dict[str, Any]]:
        """A majority agent's decision with each signal, when ``ones`` of those it sees chose 1."""
        votes = [(seen + 1 - ones - signal, ones + signal) for signal in (0, 1)]
        actions = [
            ACTIONS[halves_for_one(one - zero, signal, self.ties)] for signal, (zero, one) in enumerate(votes)
        ]
        return [
            {
                "votes": count,
                "action": action,
                "tie": count[0] == count[1],
                "ignored": actions[0] == actions[1],
            }
            for count, action in zip(votes, actions, strict=True)
        ]


def _check_fallible(solution: Solution) -> None:
    if any(accuracy in (0, 1) for signal in solution.setting.signals for accuracy in signal):
        raise InputError(
            "the page lets you flip any signal, so every signal must be able to be wrong and to be right; "
            "in q, write 0.99 for 1 and 0.01 for 0"
        )


def _count_observations(solution: Solution, most: int) -> int:
    total = 0
    for turn in range(len(solution.order)):
        total += len(solution.inference.joint(solution.network.sees(turn), max(1, most - total)).patterns)
        if total > most:
            raise TooLargeError("too many observations")
    return total


def _rule(solution: Solution, turn: int) -> dict[str, Any]:
    """A Bayesian agent's table. Observations that are equally likely in each state share an entry."""
    joint = solution.inference.joint(solution.network.sees(turn), MAX_OBSERVATIONS)
    own, label = solution.setting.signal(turn), solution.order[turn]
    of_signals = [(own.likelihood(signal, 0), own.likelihood(signal, 1)) for signal in (0, 1)]
    distinct = {weights: entry for entry, weights in enumerate(dict.fromkeys(joint.weights))}
    entries = []
    for zero, one in distinct:
        seen = Fraction(zero, joint.denominator), Fraction(one, joint.denominator)
        decisions = [
            Decision(label, {}, signal, seen, of_signals[signal], solution.options) for signal in (0, 1)
        ]
        shared = {"seen": _pair_text(seen), "ignored": decisions[0].action == decisions[1].action}
        entries.append([shared | _working(decision) for decision in decisions])
    keys = ("".join(map(str, pattern)) for pattern in joint.patterns)
    return {
        "signals": list(map(_pair_text, of_signals)),
        "entry": dict(zip(keys, map(distinct.__getitem__, joint.weights), strict=True)),
        "entries": entries,
    }


def _working(decision: Decision) -> dict[str, Any]:
    percent = 100 * decision.posterior
    return {
        "odds": _rounded(Fraction(decision.posterior_odds), 1),
        "posterior": "> 99.9%" if percent > Fraction(999, 10) else _rounded(percent, 50) + "%",
        "action": decision.action,
        "tie": decision.tie,
    }


def _pair_text(chances: tuple[Fraction, Fraction]) -> list[str]:
    """The chances in state 0 and in state 1."""
    return [
        str(chance) if chance.denominator in SHOWN_AS_FRACTIONS else decimal_text(chance, DIGITS)
        for chance in chances
    ]


def _rounded(value: Fraction, even: int) -> str:
    """A number after = or ≈, with enough digits not to pass for a tie."""
    digits = DIGITS
    while (shown := Fraction(text := decimal_text(value, digits))) != value and shown == even:
        digits += 1
    return f"{'=' if shown == value else '≈'} {text}"
