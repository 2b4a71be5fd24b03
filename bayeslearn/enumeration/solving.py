"""Solves a network by enumerating private signals: the independent check of the engine.

For each agent in turn, list the signal vectors of everyone it can hear from, add up the
probability of each observation under both states, and compare. The cost doubles with every agent.
"""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from math import prod

import numpy as np

from .. import progress
from ..compiled import kernel
from ..errors import TooLargeError
from ..inference import Inference, Joint, Leans
from ..model import Number, Setting
from ..network import Network
from . import numbers
from .histories import LEANS, Response, Rule, Walk
from .numbers import Bins, Pairs

MAX_AGENTS = 28
#: Products of digits in the worst case: enough for 28 agents whose accuracies have 50 decimals.
MAX_WORK = 2**38
#: A block stays in the processor's cache, and a call on it takes milliseconds, so Ctrl-C is heard.
BLOCK_ROWS, BLOCK_WORK = 2**16, 2**21

MIRRORED = np.array([LEANS.index((-one, -zero)) for zero, one in LEANS], np.int8)
_MEND = 'use method="auto"'


def enumerate_network(network: Network, setting: Setting, *, exact: bool, memory: int | None) -> Inference:
    """Find every agent's rule. A problem past the limits is refused before any work is done."""
    if len(network) > MAX_AGENTS:
        raise TooLargeError(f"enumeration stops at {MAX_AGENTS} agents and this has {len(network)}; {_MEND}")
    sees = [network.sees(agent) for agent in range(len(network))]
    by_kind = {
        kind: Response.of(setting, setting.kind_numbers.index(kind)) for kind in set(setting.kind_numbers)
    }
    responses = [by_kind[kind] for kind in setting.kind_numbers]
    return Enumeration(Walk(sees, responses, _block_bits(sees, responses, setting, memory)), setting, exact)


def _block_bits(
    sees: list[list[int]], responses: list[Response], setting: Setting, memory: int | None
) -> int:
    """The size of block that suits the length of the numbers and the memory budget."""
    denominators = [response.denominator for response in responses]
    digits = numbers.digits_for(prod(denominators) * setting.prior.denominator)
    row_work = digits * numbers.digits_for(max(denominators) * setting.prior.denominator)
    if row_work << len(sees) > MAX_WORK:
        raise TooLargeError(f"q and the prior have too many digits to enumerate {len(sees)} agents; {_MEND}")
    rows = min(BLOCK_ROWS, max(BLOCK_WORK // row_work, 2))
    if memory is not None:
        rule_bytes = sum(2 ** len(seen) for seen in sees)
        row_bytes = (len(sees) + 16) * (4 * digits + 8)  # half a block waits at each agent
        needed = rule_bytes + row_bytes * min(rows, 2 ** len(sees), 1024)
        if memory < needed:
            raise TooLargeError(
                f"enumeration needs {needed:,} bytes, not {memory:,}; raise memory or {_MEND}"
            )
        rows = min(rows, int(memory - rule_bytes) // row_bytes)
    return rows.bit_length() - 1


@kernel
def _record(rule: Rule, patterns: Bins, leans: Rule, half: bool) -> None:
    for row in range(len(patterns)):
        rule[np.uint32(patterns[row])] = leans[row]
        if half:  # the complement lemma: flip every action, and the two states trade places
            rule[np.uint32(len(rule) - 1 - patterns[row])] = MIRRORED[np.uint8(leans[row])]


class Enumeration:
    """A network solved by enumeration. Its methods are those of ``Inference``."""

    def __init__(self, walk: Walk, setting: Setting, exact: bool) -> None:
        self._walk, self._setting = walk, setting
        self._number = Fraction if exact else float
        self._lean_weights: list[list[tuple[int, int]]] = []
        work = [2 ** len(walk.ancestry(seen)) for seen in walk.sees]
        with progress.task("Enumerating signals", sum(work)) as update:
            for agent in range(len(walk.sees)):
                self._find_rule(agent)
                update(sum(work[: agent + 1]))
        qualities = [self._quality(agent) for agent in range(len(walk.sees))]
        self.qualities: Sequence[Number] = tuple(map(self._number, qualities))
        self.network_quality: Number = self._number(sum(qualities, Fraction()) / len(qualities))

    def _find_rule(self, agent: int) -> None:
        seen = self._walk.sees[agent]
        half = self._setting.symmetric and bool(seen)
        digits = numbers.digits_for(self._walk.denominator(seen))
        rule, sums = np.zeros(2 ** len(seen), np.int8), numbers.empty_sums(digits, len(LEANS))
        evidence = [self._evidence(agent, signal) for signal in (0, 1)]
        for patterns, weights in self._walk.tallies(seen, half=half):
            leans = self._leans(agent, patterns, weights, evidence)
            numbers.add_into(sums, leans.astype(np.int32), weights)
            _record(rule, patterns, leans, half)
        if half:
            sums += sums[::-1, :, MIRRORED]
        self._walk.rules.append(rule)
        self._lean_weights.append(numbers.to_ints(numbers.carried(sums)))

    def _evidence(self, agent: int, signal: int) -> Pairs:
        """Whole numbers in proportion to P(theta, signal)."""
        setting, accuracy = self._setting, self._setting.signal(agent)
        scale = setting.prior.denominator * accuracy.denominator
        chances = [setting.state_probability(theta) * accuracy.likelihood(signal, theta) for theta in (0, 1)]
        return numbers.from_ints([[int(chance * scale) for chance in chances]])

    def _leans(self, agent: int, patterns: Bins, weights: Pairs, evidence: list[Pairs]) -> Rule:
        """Each observation's index in ``LEANS``."""
        if self._setting.model == "majority":
            margin = 2 * np.bitwise_count(patterns).astype(np.int8) - len(self._walk.sees[agent])
            return np.asarray(3 * (np.sign(margin - 1) + 1) + (np.sign(margin + 1) + 1), np.int8)
        digits = numbers.digits_for(self._walk.denominator([agent]) * self._setting.prior.denominator)
        joints = [
            numbers.multiply(weights, factor.repeat(len(patterns), axis=2), digits) for factor in evidence
        ]
        zero, one = leans = [numbers.signs(joint) for joint in joints]
        if not all(factor.any(axis=1).all() for factor in evidence):  # a state rules out a signal
            zero, one = (np.where(joints[s].any(axis=(0, 1)), leans[s], leans[1 - s]) for s in (0, 1))
        return np.asarray(3 * (zero + 1) + (one + 1), np.int8)

    def _quality(self, agent: int) -> Fraction:
        response, quality = self._walk.responses[agent], Fraction()
        for theta in (0, 1):
            right = sum(
                weights[theta] * response.weights[2 * leans + theta][theta]
                for leans, weights in enumerate(self._lean_weights[agent])
            )
            quality += self._setting.state_probability(theta) * right
        return quality / self._walk.denominator([agent])

    def lean_probabilities(self, agent: int) -> Mapping[Leans, tuple[Number, Number]]:
        denominator = self._walk.denominator(self._walk.sees[agent])
        return {
            leans: (self._number(Fraction(zero, denominator)), self._number(Fraction(one, denominator)))
            for leans, (zero, one) in zip(LEANS, self._lean_weights[agent], strict=True)
            if zero or one
        }

    def joint(self, agents: Sequence[int], max_patterns: int) -> Joint:
        in_order = sorted(set(agents))
        shifts = [len(in_order) - 1 - in_order.index(agent) for agent in agents]
        law = {}
        for patterns, weights in self._walk.tallies(in_order):
            for pattern, pair in zip(patterns.tolist(), numbers.to_ints(weights), strict=True):
                if any(pair):
                    law[tuple(pattern >> shift & 1 for shift in shifts)] = pair
            if len(law) > max_patterns:
                raise TooLargeError(
                    f"these {len(agents)} agents can act in more than {max_patterns:,} ways; "
                    "ask about one observation at a time"
                )
        possible = sorted(law)
        return Joint(possible, [law[pattern] for pattern in possible], self._walk.denominator(agents))

    def likelihoods(self, actions: Mapping[int, int]) -> tuple[Fraction, Fraction]:
        return self._by_count_of_ones(list(actions), actions, counted=[])[0]

    def correct_counts(self) -> list[Fraction]:
        everyone = range(len(self.qualities))
        half = self._setting.symmetric
        law = self._by_count_of_ones(everyone, {0: 0} if half else {}, counted=everyone)
        prior = self._setting.prior
        counts = [prior * law[right][1] + (1 - prior) * law[-1 - right][0] for right in range(len(law))]
        return [2 * count for count in counts] if half else counts

    def _by_count_of_ones(
        self, agents: Sequence[int], fixed: Mapping[int, int], counted: Iterable[int]
    ) -> list[tuple[Fraction, Fraction]]:
        """Entry k holds P(the fixed actions, and k of the counted agents play 1 | theta)."""
        mask = sum(1 << agent for agent in counted)
        denominator = self._walk.denominator(agents)
        sums = numbers.empty_sums(numbers.digits_for(denominator), mask.bit_count() + 1)
        for block in self._walk.histories(agents, fixed):
            numbers.add_into(sums, np.bitwise_count(block.actions & mask).astype(np.int32), block.weights)
        totals = numbers.to_ints(numbers.carried(sums))
        return [(Fraction(zero, denominator), Fraction(one, denominator)) for zero, one in totals]
