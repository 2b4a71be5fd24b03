"""The responses that vary smoothly with the odds: those of Gaussian signals, and those of logit agents.

Each function takes the log odds of state 1 before the signal, one for each observation, and returns
P(action | theta) by observation, action and theta. Both actions are computed, so a rare one keeps its digits.
"""

import functools

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, ndtr

from .numbers import log_ratio
from .signals import AnySignal, Gaussian, Signal

Floats = NDArray[np.float64]

_SIDES = np.array([-1.0, 1.0])
_DEVIATIONS = np.arange(-38.0, 39.0)[np.r_[0:30:3, 30:47, 49:77:3]]  # past 38 the density underflows
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(12)
_OBSERVATIONS_AT_ONCE = 256


def of_gaussian(log_odds: Floats, sigma: float) -> Floats:
    """The agent takes action 1 when its signal exceeds -log_odds sigma^2 / 2."""
    return np.asarray(ndtr((log_odds[:, None, None] * (sigma / 2) + _SIDES / sigma) * _SIDES[:, None]))


def of_logit(log_odds: Floats, signal: AnySignal, precision: float) -> Floats:
    """The logit choice, averaged over the signal."""
    if isinstance(signal, Gaussian):
        parts = np.split(log_odds, range(_OBSERVATIONS_AT_ONCE, len(log_odds), _OBSERVATIONS_AT_ONCE))
        return np.concatenate([_logit_over_gaussian(part, signal.sigma, precision) for part in parts])
    shifts, chances = _possible_values(signal)
    certain = np.isinf(log_odds)[:, None]  # no signal outweighs such an observation
    return _logit(log_odds[:, None] + np.where(certain, 0, shifts), precision) @ chances


@functools.lru_cache(maxsize=64)
def _possible_values(signal: Signal) -> tuple[Floats, Floats]:
    pairs = [clue.likelihoods for clue in signal.clues if any(clue.likelihoods)]
    return np.array(list(map(log_ratio, pairs))), np.array(pairs, float)


def _logit(posterior_log_odds: Floats, precision: float) -> Floats:
    """The chance of each action, along a new second axis."""
    drive = precision * np.tanh(posterior_log_odds / 2)
    return np.asarray(expit(np.stack([-drive, drive], axis=1)))


def _logit_over_gaussian(log_odds: Floats, sigma: float, precision: float) -> Floats:
    """Gauss-Legendre quadrature, on panels that are short where the density or the choice changes fast."""
    spread = 2 / sigma
    means = np.clip(log_odds, -1e6, 1e6)[:, None, None] + (_SIDES * spread / sigma)[:, None]
    doublings = 64 * 0.5 ** np.arange(8 + np.log2(max(precision, 1)))
    turning = np.clip((np.r_[-doublings, doublings] - means) / spread, _DEVIATIONS[0], _DEVIATIONS[-1])
    fixed = np.broadcast_to(_DEVIATIONS, (*turning.shape[:2], len(_DEVIATIONS)))
    ends = np.sort(np.concatenate([turning, fixed], axis=2))[..., None]
    half_widths = np.diff(ends, axis=2) / 2
    deviations = ends[:, :, :-1] + half_widths * (1 + _NODES)
    weights = half_widths * _WEIGHTS * np.exp(-(deviations**2) / 2) / np.sqrt(2 * np.pi)
    choices = _logit(means[..., None] + spread * deviations, precision)
    return np.asarray((choices * weights[:, None]).sum(axis=(3, 4)))
