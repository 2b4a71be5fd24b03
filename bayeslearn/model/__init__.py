"""The model: signals, behaviours, and the one definition of how an agent decides."""

from .behaviours import (
    BEHAVIOURS,
    MODELS,
    SYMMETRIC_TIE_RULES,
    TIE_RULES,
    Behaviour,
    Evidence,
    Logit,
    Mixture,
    Statistic,
    action_table,
    chance_of_one,
    halves_for_one,
    lean,
    parse_behaviour,
    posterior,
    pure_parts,
)
from .kinds import ALWAYS, NEVER, Kind, Reaction
from .numbers import HALF, Number, Pair, check_choice, parse_fraction, parse_prior
from .setting import Setting
from .signals import AnySignal, BinarySignal, Clue, Gaussian, Signal, parse_signal

__all__ = [
    "ALWAYS", "BEHAVIOURS", "HALF", "MODELS", "NEVER", "SYMMETRIC_TIE_RULES", "TIE_RULES", "AnySignal",
    "Behaviour", "BinarySignal", "Clue", "Evidence", "Gaussian", "Kind", "Logit", "Mixture", "Number", "Pair",
    "Reaction", "Setting", "Signal", "Statistic", "action_table", "chance_of_one", "check_choice",
    "halves_for_one", "lean", "parse_behaviour", "parse_fraction", "parse_prior", "parse_signal",
    "posterior", "pure_parts",
]  # fmt: skip
