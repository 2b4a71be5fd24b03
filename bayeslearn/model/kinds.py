"""A kind of agent, a signal with a behaviour, turned into the tables that the solvers read.

An agent compares a statistic of its observation with a few thresholds. The statistic's *level* says where it
lies: 0 below the first threshold, 1 at it, 2 between it and the next, and so on. A *case* numbers the levels
of all the statistics that the kind needs. Its *response*, P(action | theta), follows from the case alone,
unless the kind is *smooth*: a Gaussian signal or a logit choice also responds to the exact odds.
"""

from __future__ import annotations

import functools
import math
import operator
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise, product
from typing import TYPE_CHECKING, NamedTuple

from ..errors import TooLargeError
from .behaviours import (
    ROUNDED_TIE,
    SYMMETRIC_TIE_RULES,
    Behaviour,
    Evidence,
    Logit,
    Pure,
    Statistic,
    chance_of_one,
    lean,
    pure_parts,
    statistic_of,
)
from .numbers import HALF, Pair, log_ratio
from .signals import AnySignal, Gaussian

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Ints = NDArray[np.int64]
    Floats = NDArray[np.float64]

#: The first two of any kind's strategies: action 0, and action 1, whatever the signal.
NEVER, ALWAYS = 0, 1
#: A signal has one vote, so no margin counts for more than 2.
WIDEST_MARGIN = 2

_MOST_DECISIONS = 150_000  # a few seconds' worth; it admits any one behaviour with the largest signal
_ZERO, _ONE = Fraction(0), Fraction(1)
_SURELY_ZERO, _SURELY_ONE = (_ONE, _ZERO), (_ZERO, _ONE)

Strategy = tuple[Fraction, ...]


class Reaction(NamedTuple):
    """What an agent does in one case, leaving out the smooth part of a smooth kind.

    ``strategy`` and ``ties`` have an entry for each value of the signal (for a Gaussian one, for each sign).
    """

    strategy: Strategy  #: the chance of action 1
    ties: tuple[Fraction, ...]  #: the chance that the tie rule decides
    herds: Pair  #: the chance that the agent ignores its signal and takes action 0, and action 1
    share: Fraction  #: the chance of a behaviour that is not smooth here; 1 unless the kind is smooth


@dataclass(frozen=True)
class Kind:
    """All that decides how an agent responds to what it sees."""

    signal: AnySignal
    behaviour: Behaviour
    prior: Fraction
    ties: str

    def __hash__(self) -> int:
        return hash((self.signal, self.behaviour, self.prior.as_integer_ratio(), self.ties))

    def __reduce__(self) -> tuple[object, ...]:
        return Kind, (self.signal, self.behaviour, self.prior, self.ties)

    @cached_property
    def statistics(self) -> Statistic:
        """All that the agent may need to know of what it sees."""
        return functools.reduce(operator.or_, (statistic_of(pure) for pure, _ in pure_parts(self.behaviour)))

    @cached_property
    def smooth(self) -> bool:
        """Whether the response depends on the exact odds, and not on the case alone."""
        return any(self._is_smooth(pure, Evidence()) for pure, _ in pure_parts(self.behaviour))

    @cached_property
    def rounded(self) -> bool:
        """Whether the responses are irrational, and so exist only as floats."""
        return self.smooth or isinstance(self.signal, Gaussian)

    @cached_property
    def symmetric(self) -> bool:
        """Whether swapping 0 and 1 everywhere changes nothing."""
        shares = dict(pure_parts(self.behaviour))
        unbiased = self.prior == HALF and shares.get("zero") == shares.get("one")
        return unbiased and self.ties in SYMMETRIC_TIE_RULES and self.signal.finite.symmetric

    @cached_property
    def thresholds(self) -> tuple[Pair, ...]:
        """The likelihoods of an observation that just offset some value of the signal, by rising ratio."""
        if isinstance(self.signal, Gaussian):
            return _SURELY_ZERO, _SURELY_ONE
        possible = (clue.likelihoods for clue in self.signal.clues if any(clue.likelihoods))
        shares = {_share((self.prior * one, (1 - self.prior) * zero)) for zero, one in possible}
        return tuple((1 - share, share) for share in sorted(shares))

    @cached_property
    def shape(self) -> tuple[int, int, int]:
        """The number of levels of the naive likelihoods, the margin and the likelihoods; 1 if not needed."""
        naive, margins, likelihoods = map(len, self._levels)
        return naive, margins, likelihoods

    @cached_property
    def _levels(self) -> tuple[list[Pair], range, list[Pair]]:
        """A value of each statistic for each of its levels. Naive agents can also rule out both states."""
        pairs = [
            pair
            for low, high in pairwise([_SURELY_ZERO, *self.thresholds, _SURELY_ONE])
            for pair in ((low[0] + high[0], low[1] + high[1]), high)
        ][:-1]
        needs, even = self.statistics, [Evidence().likelihoods]
        return (
            [*pairs, (_ZERO, _ZERO)] if Statistic.NAIVE_LIKELIHOODS in needs else even,
            range(-WIDEST_MARGIN, WIDEST_MARGIN + 1) if Statistic.MARGIN in needs else range(1),
            pairs if Statistic.LIKELIHOODS in needs else even,
        )

    def level(self, likelihoods: Pair) -> int:
        """Where exact likelihoods, true or naive, lie among the thresholds."""
        if not any(likelihoods):
            return 2 * len(self.thresholds) + 1
        share = _share(likelihoods)
        below = bisect_left(self.thresholds, share, key=operator.itemgetter(1))
        return 2 * below + (below < len(self.thresholds) and self.thresholds[below][1] == share)

    def rounded_levels(self, log_ratios: Floats, margins_of_error: Floats | float = 0.0) -> Ints:
        """Where log likelihood ratios lie that are known only within some error. That close is a tie."""
        width = margins_of_error + 2 * float(ROUNDED_TIE)
        below = self.log_thresholds.searchsorted(log_ratios - width)
        reached = self.log_thresholds.searchsorted(log_ratios + width, side="right")
        levels: Ints = 2 * below + (reached > below)
        return levels

    @cached_property
    def log_thresholds(self) -> Floats:
        """The thresholds as log likelihood ratios."""
        import numpy as np

        return np.array(list(map(log_ratio, self.thresholds)))

    def cases(self, levels: Ints | int = 0, margins: Ints | int = 0, naive_levels: Ints | int = 0) -> Ints:
        """The case of each observation. Statistics that the kind does not need are ignored."""
        import numpy as np

        widest = self.shape[1] // 2
        margin_levels = np.minimum(np.maximum(margins, -widest), widest) + widest
        cases = naive_levels * (self.shape[0] > 1) * self.shape[1] + margin_levels
        return np.asarray(cases * self.shape[2] + levels * (self.shape[2] > 1), np.int64)

    def case(self, evidence: Evidence) -> int:
        """The case of one observation."""
        import numpy as np

        level = self.level(evidence.likelihoods)
        if evidence.rounded:
            level = int(self.rounded_levels(np.array(log_ratio(evidence.likelihoods))))
        return int(self.cases(level, evidence.margin, self.level(evidence.naive_likelihoods)))

    @cached_property
    def _examples(self) -> list[Evidence]:
        """An observation of each case."""
        values = len(self.signal.finite.clues)
        if math.prod(self.shape) * values > _MOST_DECISIONS:
            raise TooLargeError(
                f"a signal of {values} values has too many cases under the mixture {self.behaviour}; "
                "merge some values, or mix fewer of bayes, majority and naive"
            )
        return [Evidence(true, margin, naive) for naive, margin, true in product(*self._levels)]

    @cached_property
    def reactions(self) -> tuple[Reaction, ...]:
        """What the agent does in each case."""
        react = functools.cache(self._react)
        parts = pure_parts(self.behaviour)
        return tuple(
            _mixed([(react(pure, _as_needed(example, pure)), share) for pure, share in parts])
            for example in self._examples
        )

    def _react(self, pure: Pure, evidence: Evidence) -> Reaction:
        clues = self.signal.finite.clues
        if isinstance(pure, Logit) or self._is_smooth(pure, evidence):
            return Reaction((_ZERO,) * len(clues), (_ZERO,) * len(clues), (_ZERO, _ZERO), _ZERO)
        strategy = tuple(
            Fraction(chance_of_one(pure, evidence, clue, self.prior, self.ties)) for clue in clues
        )
        ties = tuple(Fraction(not lean(pure, evidence, clue, self.prior)) for clue in clues)
        herds = (1 - strategy[0], strategy[0]) if len(set(strategy)) == 1 else (_ZERO, _ZERO)
        return Reaction(strategy, ties, herds, _ONE)

    def _is_smooth(self, pure: Pure, evidence: Evidence) -> bool:
        if isinstance(pure, Logit):
            return True
        weighs = statistic_of(pure) & (Statistic.LIKELIHOODS | Statistic.NAIVE_LIKELIHOODS)
        needed = _as_needed(evidence, pure)
        in_doubt = all(needed.likelihoods + needed.naive_likelihoods)
        return isinstance(self.signal, Gaussian) and bool(weighs) and in_doubt

    @cached_property
    def strategies(self) -> tuple[Strategy, ...]:
        """The distinct strategies of a kind that is not smooth, beginning with NEVER and ALWAYS."""
        values = len(self.signal.finite.clues)
        found = [(_ZERO,) * values, (_ONE,) * values, *(reaction.strategy for reaction in self.reactions)]
        return tuple(dict.fromkeys(found))

    @cached_property
    def strategy_numbers(self) -> tuple[int, ...]:
        """For each case, where its strategy is in ``strategies``."""
        numbers = {strategy: number for number, strategy in enumerate(self.strategies)}
        return tuple(numbers[reaction.strategy] for reaction in self.reactions)

    def response(self, strategy: Strategy) -> Pair:
        """P(action = 1 | theta) under a strategy."""
        signal = self.signal.finite
        zero, one = (sum(map(operator.mul, strategy, law), _ZERO) for law in (signal.zero, signal.one))
        return zero, one

    def responses(self, cases: Ints, log_ratios: Floats, naive_log_ratios: Floats) -> Floats:
        """P(action | theta) in floats, by observation, action and theta. Smooth kinds read the ratios."""
        found = self._step_responses[cases]
        for respond, naive, shares in self._smooth_parts:
            log_odds = (naive_log_ratios if naive else log_ratios) + self._prior_log_odds
            log_odds[log_odds != log_odds] = 0  # a naive agent that ruled out both states has no share here
            found += shares[cases] * respond(log_odds)
        return found

    @cached_property
    def _prior_log_odds(self) -> float:
        return log_ratio((1 - self.prior, self.prior))

    @cached_property
    def _step_responses(self) -> Floats:
        import numpy as np

        ones = [(self.response(reaction.strategy), reaction.share) for reaction in self.reactions]
        return np.array([[(share - zero, share - one), (zero, one)] for (zero, one), share in ones], float)

    @cached_property
    def _smooth_parts(self) -> list[tuple[Callable[[Floats], Floats], bool, Floats]]:
        """Each smooth behaviour's response, whether it is naive, and its share in each case."""
        if not self.smooth:
            return []
        import numpy as np

        from . import smooth

        found: list[tuple[Callable[[Floats], Floats], bool, Floats]] = []
        for pure, share in pure_parts(self.behaviour):
            shares = np.array([[[share * self._is_smooth(pure, seen)]] for seen in self._examples], float)
            if isinstance(pure, Logit):
                respond = functools.partial(smooth.of_logit, signal=self.signal, precision=pure.precision)
                found.append((respond, False, shares))
            elif isinstance(self.signal, Gaussian) and shares.any():
                respond = functools.partial(smooth.of_gaussian, sigma=self.signal.sigma)
                found.append((respond, statistic_of(pure) is Statistic.NAIVE_LIKELIHOODS, shares))
        return found


def _share(pair: Pair) -> Fraction:
    return pair[1] / (pair[0] + pair[1])


def _as_needed(evidence: Evidence, pure: Pure) -> Evidence:
    """The evidence without the statistics that a behaviour ignores."""
    match statistic_of(pure):
        case Statistic.LIKELIHOODS:
            return Evidence(likelihoods=evidence.likelihoods)
        case Statistic.MARGIN:
            return Evidence(margin=evidence.margin)
        case Statistic.NAIVE_LIKELIHOODS:
            return Evidence(naive_likelihoods=evidence.naive_likelihoods)
    return Evidence()


def _mixed(parts: list[tuple[Reaction, Fraction]]) -> Reaction:
    """The mean of some reactions, each with its probability."""
    if len(parts) == 1:
        return parts[0][0]
    reactions, shares = zip(*parts, strict=True)

    def mean(rows: list[tuple[Fraction, ...]]) -> tuple[Fraction, ...]:
        return tuple(sum(map(operator.mul, column, shares), _ZERO) for column in zip(*rows, strict=True))

    zero, one, share = mean([(*reaction.herds, reaction.share) for reaction in reactions])
    strategy, ties = mean([each.strategy for each in reactions]), mean([each.ties for each in reactions])
    return Reaction(strategy, ties, (zero, one), share)
