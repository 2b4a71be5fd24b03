"""A claim is a statement beside a function that yields evidence. Its verdict follows from the evidence."""

import enum
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from .evidence import FAILS as FAILS
from .evidence import HOLDS as HOLDS
from .evidence import Evidence, Role

ASYMPTOTIC = "asymptotic"

#: What a check rests on. Only the first is bayeslearn's own solving or simulating.
ENGINE, ALGEBRA, ENUMERATION = "the engine", "algebra", "plain enumeration"

#: In place of a section of the paper, for a statement that the paper does not make.
OURS = "ours"


class Weight(enum.Enum):
    """How much a failure matters, heaviest first."""

    RESULT = "bears on a result"
    SLIP = "slip"


class Scope(NamedTuple):
    """How far the checks go: all graphs of up to ``agents`` for every q, and of one more at q = 7/10."""

    agents: int

    @property
    def census(self) -> int:
        """The size of the graphs that are checked at one q."""
        return self.agents + 1


DEFAULT, THOROUGH = Scope(6), Scope(7)

Check = Callable[[Scope], Iterable[Evidence]]


@dataclass(frozen=True)
class Claim:
    """A statement in our words. Only ``quote`` is in the paper's own.

    ``recorded`` is the verdict that a run is compared with; it plays no part in reaching one. ``reading``
    says where the statement is read with charity. A failure has a ``weight``, and ``effect`` says what it
    does to the result that the statement serves.
    """

    check: Check
    section: str
    statement: str
    recorded: str = HOLDS
    rests_on: tuple[str, ...] = (ENGINE,)
    quote: str | None = None
    reading: str | None = None
    weight: Weight | None = None
    effect: str | None = None

    @property
    def id(self) -> str:
        """The name of the check, with hyphens."""
        return self.check.__name__.replace("_", "-")

    def judge(self, scope: Scope) -> "Result":
        """Run the check."""
        return Result(self, tuple(self.check(scope)))


@dataclass(frozen=True)
class Result:
    """A claim with what its check found."""

    claim: Claim
    evidence: tuple[Evidence, ...]

    def __post_init__(self) -> None:
        if not self.on(Role.PRINTED):
            raise ValueError(f"the check of {self.claim.id} yields no evidence on the statement itself")

    def on(self, role: Role) -> list[Evidence]:
        """The evidence that plays this role."""
        return [piece for piece in self.evidence if piece.role is role]

    @property
    def verdict(self) -> str:
        """A trend decides nothing, so it can never make a claim hold."""
        outcomes = [piece.holds for piece in self.on(Role.PRINTED)]
        return FAILS if False in outcomes else ASYMPTOTIC if None in outcomes else HOLDS

    @property
    def basis(self) -> list[str]:
        """What the evidence for the verdict covers."""
        pieces = [piece for piece in self.on(Role.PRINTED) if self.verdict != FAILS or piece.holds is False]
        return list(dict.fromkeys(piece.basis for piece in pieces))

    @property
    def as_recorded(self) -> bool:
        """Whether the verdict, and the outcome of every piece of evidence, is the recorded one."""
        return self.verdict == self.claim.recorded and all(piece.as_recorded for piece in self.evidence)


def claim(section: str, statement: str, recorded: str = HOLDS, **details: Any) -> Callable[[Check], Claim]:
    """Make the function below the check of a statement. ``details`` are the other fields of ``Claim``."""
    return lambda check: Claim(check, section, statement, recorded, **details)
