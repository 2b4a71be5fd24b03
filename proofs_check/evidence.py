"""What a computation showed, and exactly what it covered."""

import enum
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

HOLDS, FAILS = "holds", "fails"
LONGEST_FRACTION = 10**10


class Role(enum.Enum):
    """What a piece of evidence is about: the claim, a statement beside it, or bayeslearn itself."""

    PRINTED = "printed"
    CORRECTED = "corrected"
    REMARK = "remark"
    CONTROL = "control"


class Kind(enum.Enum):
    """How far a piece of evidence reaches."""

    SYMBOLIC = "symbolic"
    EVERY_GRAPH = "every graph"
    INSTANCES = "instances"
    TREND = "trend"


@dataclass(frozen=True)
class Evidence:
    """``basis`` says in a few words what was covered, and ``detail`` in full.

    The ``outcome`` is "holds", "fails", or the direction of a trend. A run compares it with ``recorded``.
    """

    kind: Kind
    outcome: str
    basis: str
    detail: str
    recorded: str = HOLDS
    role: Role = Role.PRINTED
    statement: str | None = None

    @property
    def holds(self) -> bool | None:
        """None for a trend, which decides nothing."""
        return None if self.kind is Kind.TREND else self.outcome == HOLDS

    @property
    def as_recorded(self) -> bool:
        return self.outcome == self.recorded


Evidences = Iterator[Evidence]


def corrected(statement: str, *evidence: Evidence) -> Evidences:
    """Evidence on a statement that can replace the printed one."""
    return (replace(piece, role=Role.CORRECTED, statement=statement) for piece in evidence)


def remark(statement: str, *evidence: Evidence) -> Evidences:
    """Evidence on a statement that the paper does not make."""
    return (replace(piece, role=Role.REMARK, statement=statement) for piece in evidence)


def control(statement: str, *evidence: Evidence) -> Evidences:
    """Evidence that a part of bayeslearn on which the check relies is sound."""
    return (replace(piece, role=Role.CONTROL, statement=statement) for piece in evidence)


def refuted(evidence: Evidence) -> Evidence:
    """Record that this piece is expected to fail."""
    return replace(evidence, recorded=FAILS)


def as_example(evidence: Evidence) -> Evidence:
    """For a statement that something can fail: it holds if the evidence has a counterexample."""
    found = evidence.holds is False
    return replace(
        evidence, outcome=HOLDS if found else FAILS, basis="an example" if found else evidence.basis
    )


def number_text(value: Any) -> str:
    """The exact fraction and its decimal, or only the rounded decimal where the fraction is long."""
    if isinstance(value, float):
        return f"{value:#.7g}"
    exact = Fraction(int(value.numerator), int(value.denominator))
    if max(abs(exact.numerator), exact.denominator) >= LONGEST_FRACTION:
        return number_text(float(exact))
    decimal = f"{float(exact):.7g}"
    if Fraction(decimal) != exact:
        decimal = number_text(float(exact))
    return str(exact) if exact.denominator == 1 else f"{exact} ({decimal})"


def sees_text(sees: Iterable[Iterable[int]]) -> str:
    """Who sees whom, with the agents numbered from 1 as in the paper."""
    views = [", ".join(str(u + 1) for u in seen) for seen in sees]
    links = "; ".join(f"{v} sees {view}" for v, view in enumerate(views, 1) if view)
    return f"{len(views)} agents, of whom {links or 'nobody sees anybody'}"
