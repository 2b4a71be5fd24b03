"""The evidence in each observation, in exact numbers, on the path and off it."""

import functools
import math
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from ..compiled import Floats
from ..model import Evidence, Kind, Pair, Setting
from ..model.numbers import log_ratio
from .observations import NOTHING, Closed, Observations
from .rooms import OpenObservations


@dataclass(frozen=True, eq=False)
class Belief:
    """The leading term of an observation's likelihood in each state, for a small chance of a tremble.

    It is ``leading`` times that chance to the power ``trembles``. A factor common to both states is left out,
    so that many observations share one belief.
    """

    leading: Pair
    trembles: tuple[float, float]
    off_path: bool
    rounded: bool

    @functools.cached_property
    def likelihoods(self) -> Pair:
        """Their limit as trembles become rare. Both are 0 if no trembles explain the observation."""
        zero, one = (weight * (power == 0) for weight, power in zip(self.leading, self.trembles, strict=True))
        return zero, one


@dataclass(frozen=True, eq=False)
class Tally:
    """The statistics of an observation that need no inference."""

    margin: int
    naive_likelihoods: Pair


class View(NamedTuple):
    """All that an observation tells. Equal views are made of the same two objects, which hash quickly."""

    belief: Belief
    tally: Tally

    @property
    def evidence(self) -> Evidence:
        """The statistics that behaviours read."""
        belief, tally = self
        return Evidence(belief.likelihoods, tally.margin, tally.naive_likelihoods, belief.rounded)


def tallies_of(observations: Observations, setting: Setting) -> list[Tally]:
    """The tally of each observation."""
    tally = functools.cache(Tally)

    @functools.cache
    def add(before: Tally, kind: int, action: int) -> Tally:
        naive = _product(before.naive_likelihoods, setting.naive_likelihoods({(kind, action): 1}))
        return tally(before.margin + 2 * action - 1, naive)

    found: list[Tally] = []
    for entry in observations.entries:
        total = found[NOTHING] if entry else tally(0, Evidence().naive_likelihoods)
        if isinstance(entry, Closed):
            total = add(found[entry.before], entry.kind, entry.action)
        elif entry:
            for agent, action in zip(entry.agents, entry.actions, strict=True):
                total = add(total, observations.rooms[entry.room].kinds[agent], action)
        found.append(total)
    return found


def views_of(observations: Observations, setting: Setting, memory: int | None) -> list[View]:
    """The view of each observation, where all agents know the setting."""
    opened = OpenObservations(observations, setting, memory).likelihoods
    belief = functools.cache(Belief)
    respond = functools.cache(lambda view, kind: responses(setting.kinds[kind], view.evidence))
    by_signal = [signal_responses(kind) for kind in setting.kinds]

    @functools.cache
    def add(before: Belief, basis: View, kind: int, action: int) -> Belief:
        if not any(basis.belief.likelihoods):  # what holds an impossible observation is impossible too
            return basis.belief
        rounded = before.rounded or basis.belief.rounded or setting.kinds[kind].rounded
        return belief(*_after(before, respond(basis, kind)[action], by_signal[kind][action], rounded))

    found: list[View] = []
    for entry, tally in zip(observations.entries, tallies_of(observations, setting), strict=True):
        if isinstance(entry, Closed):
            known = add(found[entry.before].belief, found[entry.basis], entry.kind, entry.action)
        else:
            likelihoods, off_path, rounded = (
                opened[entry] if entry else (Evidence().likelihoods, False, False)
            )
            powers = tuple(0 if weight else math.inf for weight in likelihoods)
            known = belief(_product(likelihoods), powers, off_path, rounded)
        found.append(View(known, tally))
    return found


def _after(
    before: Belief, intended: Pair, trembled: Pair, rounded: bool
) -> tuple[Pair, tuple[float, ...], bool, bool]:
    """The fields of the belief after one more action. Where it is never intended, it was a tremble."""
    chances = [chance or tremble for chance, tremble in zip(intended, trembled, strict=True)]
    powers = [
        power + (not chance) if tremble or chance else math.inf
        for power, chance, tremble in zip(before.trembles, intended, trembled, strict=True)
    ]
    least = min(powers)
    leading = _product(before.leading, (chances[0], chances[1]))
    if rounded:
        leading = leading[0], _to_float_precision(leading[1])
    relative = tuple(power - least if power < math.inf else power for power in powers)
    return leading, relative, before.off_path or least > 0, rounded


def responses(kind: Kind, evidence: Evidence) -> tuple[Pair, Pair]:
    """P(action | theta) of an agent that has this evidence, by action and theta."""
    case = kind.case(evidence)
    if not kind.smooth:
        zero, one = kind.response(kind.reactions[case].strategy)
        return (1 - zero, 1 - one), (zero, one)
    ratios = (np.array([log_ratio(pair)]) for pair in (evidence.likelihoods, evidence.naive_likelihoods))
    chances: Floats = kind.responses(np.array([case]), *ratios)
    of_zero, of_one = ((Fraction(zero), Fraction(one)) for zero, one in chances[0].tolist())
    return of_zero, of_one


def signal_responses(kind: Kind) -> tuple[Pair, Pair]:
    """The responses of an agent that trembles, and so follows its signal."""
    return responses(replace(kind, behaviour="signal"), Evidence())


def _product(*pairs: Pair) -> Pair:
    """The product in each state, scaled so that the first that is not 0 is 1."""
    zero, one = (math.prod(weights, start=Fraction(1)) for weights in zip(*pairs, strict=True))
    return (Fraction(1), one / zero) if zero else (zero, Fraction(one > 0))


def _to_float_precision(value: Fraction) -> Fraction:
    """53 bits of a number of any size. Its later digits are noise, and would pile up along a queue."""
    scale = Fraction(2) ** (value.numerator.bit_length() - value.denominator.bit_length())
    return Fraction(float(value / scale)) * scale
