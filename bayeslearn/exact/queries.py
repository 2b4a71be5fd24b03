"""Answers questions about a network whose rules are known."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from ..errors import TooLargeError
from ..inference import Joint, Leans
from ..model import Number
from .elimination import Elimination
from .kernels.layout import KIND, Records
from .limits import OutOfRoom, PastLimit
from .palettes import Arithmetic, Palette
from .race import Race
from .rules import Node, Rules
from .table import Calculator, Table, mask_of
from .tallies import lean_probabilities, qualities_of
from .workspace import UNLIMITED, Workspace


class Circuit(NamedTuple):
    """All rules as lookups, parents first.

    A node of kind 0 is a summary: exactly one key agrees with its parents' values, and gives its outputs.
    Any other node is the rule of the agent whose number is its one output, at key position 63. If the key
    with that bit set and the parents' values is listed, its code is 3 * h0 + h1, where hs / 2 is the
    chance of playing 1 under signal s. Otherwise the agent plays 0.
    """

    nodes: list[Node]
    variables: int  #: how many there are
    actions: list[int]  #: for each agent, the variable that equals its action


class Queries:
    """Joint laws and likelihoods, in whatever integers the arithmetic holds."""

    def __init__(self, rules: Rules, agents: Records, arithmetic: Arithmetic, memory: int) -> None:
        self._rules, self._agents = rules.for_query(), agents
        self._arithmetic, self._memory = arithmetic, memory

    def joint(self, agents: Sequence[int], max_patterns: int) -> Joint:
        actions = self._agents["action"][list(agents)].tolist()
        table = self._law(self._calculator(self._arithmetic), set(actions))
        if len(table) > max_patterns:
            raise TooLargeError(
                f"these {len(agents)} agents can act in {len(table):,} ways, past {max_patterns:,}"
            )
        positions = np.array([table.positions[x] for x in actions], np.int64)
        patterns = map(tuple, (table.keys[:, None] >> positions & 1).tolist())
        rows = sorted(row for row in zip(patterns, table.weights(), strict=True) if any(row[1]))
        return Joint([row[0] for row in rows], [row[1] for row in rows], sum(row[1][0] for row in rows))

    def likelihoods(self, actions: Mapping[int, int]) -> tuple[Fraction, Fraction]:
        evidence: dict[int, int] = {}
        for agent, action in actions.items():
            if evidence.setdefault(int(self._agents["action"][agent]), action) != action:
                return Fraction(0), Fraction(0)
        zero, one, denominator = self._weigh(self._calculator(self._arithmetic), evidence)
        return Fraction(zero, denominator), Fraction(one, denominator)

    def circuit(self) -> Circuit:
        rules, actions = self._rules, self._agents["action"].tolist()
        nodes = [rules.node(at) for at in self._ancestors(self._calculator(self._arithmetic), set(actions))]
        return Circuit(nodes, rules.count, actions)

    def _calculator(self, arithmetic: Arithmetic) -> Calculator:
        workspace = Workspace(self._memory)
        workspace.held += self._rules.pool.nbytes
        return Calculator(self._rules.for_query(), arithmetic, workspace)

    @staticmethod
    def _ancestors(calculator: Calculator, wanted: Collection[int]) -> list[int]:
        with calculator.workspace.allowing(UNLIMITED):
            steps = Elimination(calculator, wanted).ancestors()
        return sorted(steps["node"][: (len(steps) + 1) // 2].tolist())

    def _denominator(self, nodes: list[int]) -> int:
        kinds = Counter(self._rules.pool[np.add(nodes, KIND)].tolist())
        return math.prod(
            self._arithmetic.kinds[kind][0].denominator ** count for kind, count in kinds.items()
        )

    def _weigh(self, calculator: Calculator, evidence: Mapping[int, int]) -> tuple[int, int, int]:
        """The weight of the evidence under each state, and its denominator."""
        nodes = self._ancestors(calculator, evidence)
        known = _implied(calculator.rules, nodes, evidence)
        calculator.rules.variables["fixed"][list(known)] = [1 + value for value in known.values()]
        zero, one = next(iter(self._law(calculator, evidence).weights()), (0, 0))
        return zero, one, self._denominator([at for at in nodes if at < len(self._rules.pool)])

    def _law(self, calculator: Calculator, wanted: Collection[int]) -> Table:
        elimination = Elimination(calculator, wanted)
        methods: dict[str, Callable[[], Table]] = {
            "tree": elimination.by_tree,
            "forward": elimination.forward,
        }
        try:
            return Race(calculator.workspace).run(methods)
        except PastLimit as refusal:
            raise TooLargeError(refusal.explain("this question", self._memory)) from None


def _implied(rules: Rules, nodes: list[int], evidence: Mapping[int, int]) -> dict[int, int]:
    """The evidence, and the variables that it leaves only one value. These drop out of every table."""
    known = dict(evidence)
    for node in map(rules.node, nodes):
        given = [
            (at, known[x])
            for x, at in zip(node.outputs + node.parents, node.positions, strict=True)
            if x in known
        ]
        if given:
            mask = np.uint64(mask_of(at for at, _ in given)).view(np.int64)
            values = np.uint64(mask_of(at for at, value in given if value)).view(np.int64)
            keys = node.keys[node.keys & mask == values]
            always, ever = int(np.bitwise_and.reduce(keys)), int(np.bitwise_or.reduce(keys))
            for x, at in zip(node.outputs, node.positions, strict=False):
                if always >> at & 1 == ever >> at & 1:
                    known[x] = ever >> at & 1
    return known


class SolvedNetwork(Queries):
    """The engine's ``Inference``."""

    def __init__(
        self, rules: Rules, agents: Records, arithmetic: Arithmetic, prior: Fraction, exact: bool, memory: int
    ) -> None:
        super().__init__(rules, agents, arithmetic, memory)
        self._prior, self._exact = prior, exact
        self.qualities, self.network_quality = qualities_of(rules.pool, agents, exact)

    def lean_probabilities(self, agent: int) -> Mapping[Leans, tuple[Number, Number]]:
        return lean_probabilities(self._rules.pool, int(self._agents["tally"][agent]), self._exact)

    def correct_counts(self) -> list[Fraction]:
        """A right agent multiplies a weight by a huge power of two, so the total's digits are the counts."""
        size, copies = len(self._agents), Counter(self._agents["action"].tolist())
        nodes = self._ancestors(self._calculator(self._arithmetic), copies)
        digit = self._denominator(nodes).bit_length() // 8 + 1  # in bytes
        if 16 * digit * size > self._memory:
            raise TooLargeError(
                OutOfRoom(16 * digit * size).explain("counting the right agents", self._memory)
            )
        kinds, kind_of = list(self._arithmetic.kinds), {}
        for count in set(copies.values()):
            power, kind_of[count] = 256 ** (digit * count), len(kinds)
            kinds.append([Palette([(power, 1), (1, power)], power)])
        calculator = self._calculator(Arithmetic(kinds, exact=True))
        rules, values = calculator.rules, np.arange(2)
        scores = rules.new_variables(len(copies))
        for score, (action, count) in zip(scores, copies.items(), strict=True):
            rules.add(Node([score], [action], [1, 0], values, values, kind_of[count]), calculator.workspace)
        *totals, denominator = self._weigh(calculator, dict.fromkeys(scores, 0))
        zero, one = (total.to_bytes(digit * (size + 1), "little") for total in totals)
        return [
            ((1 - self._prior) * int.from_bytes(zero[at : at + digit], "little")
             + self._prior * int.from_bytes(one[at : at + digit], "little")) / denominator
            for at in range(0, len(zero), digit)
        ]  # fmt: skip
