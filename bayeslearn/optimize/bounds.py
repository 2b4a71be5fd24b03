"""Limits on what the members of a position can reach, whatever their order."""

from fractions import Fraction
from math import comb, floor

from ..model import BinarySignal, Setting
from .positions import Board, Position


def pooled_quality(setting: Setting, count: int) -> Fraction:
    """The quality of the best guess from so many signals, each as good as the best in either state."""
    best = BinarySignal.of(*map(max, zip(*(signal.accuracies for signal in setting.signals), strict=True)))
    scale, prior = best.denominator, setting.prior
    right_zero, right_one = (int(accuracy * scale) for accuracy in best.accuracies)
    total = 0
    for ones in range(count + 1):
        zero = (
            (prior.denominator - prior.numerator)
            * right_zero ** (count - ones)
            * (scale - right_zero) ** ones
        )
        one = prior.numerator * right_one**ones * (scale - right_one) ** (count - ones)
        total += comb(count, ones) * max(zero, one)
    return Fraction(total, prior.denominator * scale**count)


class Ceiling:
    """No agent beats one that pools every signal that can reach it.

    The k-th member to act can hear of the signals behind the group's views, and of k members' own.
    """

    def __init__(self, board: Board) -> None:
        self._board, self._sums = board, [0]

    def __call__(self, position: Position) -> int:
        sources = 0
        for view in position.views:
            for action in view:
                sources |= action.sources
        heard = sources.bit_count()
        most = heard + len(position.views)
        while len(self._sums) <= most:
            self._board.caches.charge(0)  # long numbers make this slow, so mind the deadline
            quality = pooled_quality(self._board.question.setting, len(self._sums))
            self._sums.append(self._sums[-1] + floor(quality * self._board.actions.denominator))
        return self._sums[most] - self._sums[heard]


class Floor:
    """Seeing more never hurts a Bayesian agent, so each member gets at least what it would get now.

    A majority agent's action rises with every signal, so it is 1 more often in state 1 than in state 0.
    If it also treats 0 and 1 alike and uses no coin, it does as well as the worst signal (Moore and Shannon).
    """

    def __init__(self, board: Board) -> None:
        self._actions, setting = board.actions, board.question.setting
        least = min(setting.prior, 1 - setting.prior)
        if setting.symmetric and setting.ties != "coin":
            least = min(min(signal.accuracies) for signal in setting.signals)
        self._least = floor(least * board.actions.denominator) if setting.model == "majority" else None

    def __call__(self, position: Position) -> int:
        if self._least is not None:
            return self._least * len(position.views)
        return sum([quality for _, quality in map(self._actions.of, position.group.agents, position.views)])
