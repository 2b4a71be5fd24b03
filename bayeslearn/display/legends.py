"""What the page calls the signals and the kinds of agent, and how it defines them."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from ..model import Behaviour, BinarySignal, Logit, Signal, pure_parts
from .wording import plainly

COLOURS = {-1: "orange", 0: "neutral", 1: "blue"}  # by vote
BEHAVIOURS = {
    "bayes": "takes the likelier colour",
    "majority": "counts votes",
    "naive": "takes each choice for a signal",
    "signal": "follows its own signal",
    "zero": "always chooses orange",
    "one": "always chooses blue",
}
AT_A_TIE = {
    "own": "follows its signal",
    "coin": "tosses a coin",
    "neighbors": "goes against its signal",
    "zero": "chooses orange",
    "one": "chooses blue",
}


def behaviour(model: Behaviour) -> str:
    """What an agent is, or does."""
    parts = [
        (
            f"is logit with precision {pure.precision:g}" if isinstance(pure, Logit) else BEHAVIOURS[pure],
            share,
        )
        for pure, share in pure_parts(model)
    ]
    return " or ".join(words + f" (probability {plainly(share)})" * (share < 1) for words, share in parts)


def terms(prior: Fraction, ties: str) -> str:
    """The prior and the tie rule."""
    return f"The prior is P(blue) = {plainly(prior)}. At a tie an agent {AT_A_TIE[ties]}."


def meaning(signals: Sequence[Signal]) -> str:
    """A sentence that defines the agents' signals."""
    signal, *others = set(signals)
    if others:
        return (
            "The agents' signals differ in q, the chance of being right; each card has its signal's factor."
        )
    if not isinstance(signal, BinarySignal):
        listed = ", ".join(f"{value['name']} {value['given']}" for value in values(signal))
        return f"If the truth is blue (or orange), a signal is {listed}."
    zero, one = map(plainly, signal.accuracies)
    if zero == one:
        return f"A signal shows the truth with probability q = {one}."
    return f"A signal shows the truth with probability q = {one} if that is blue, and {zero} if it is orange."


def values(signal: Signal) -> list[dict[str, Any]]:
    """Each value of a signal. It has the colour of its vote, and the strongest of a colour has a star."""
    rivals = Counter(signal.votes)
    strengths = [max(likelihoods) / min(likelihoods) for likelihoods, _ in signal.clues]
    strongest = {vote: strength for strength, vote in sorted(zip(strengths, signal.votes, strict=True))}
    described = []
    for value, ((zero, one), vote) in enumerate(signal.clues):
        strong = strengths[value] == strongest[vote]
        graded = any(
            strengths[at] < strongest[vote] for at, other in enumerate(signal.votes) if other == vote
        )
        name = COLOURS[vote]
        if graded and rivals[vote] == 2:
            name = f"{'strong' if strong else 'weak'} {name}"
        elif rivals[vote] > 1:
            name = f"{name} no. {value}"
        described.append(
            {
                "name": name,
                "vote": int(vote > 0) if vote else None,
                "mark": "★" * (graded and strong),
                "chances": [float(zero), float(one)],
                "given": f"{plainly(one)} ({plainly(zero)})",
            }
        )
    return described
