"""Bayesian and majority agents side by side, in one order."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any

from .. import progress
from ..errors import TooLargeError
from ..model import HALF, MODELS, Setting
from ..network import Adjacency, Graph
from ..reporting.formats import Table
from ..reporting.tabular import Tabular
from ..reporting.text import decimal_text, printable
from ..results.arranging import arrange
from ..results.options import SEVERAL, Options, accuracy_text
from ..solution.decision import Decision
from ..solution.result import Solution


@dataclass(frozen=True, repr=False)
class Differences(Tabular):
    """Bayesian decisions that majority rule would take otherwise.

    ``unlisted`` are the agents that were left out because their decision tables are too large.
    """

    rows: tuple[Decision, ...]
    unlisted: tuple[Hashable, ...]
    options: Options

    def __iter__(self) -> Iterator[Decision]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: int) -> Decision:
        return self.rows[index]

    def as_table(self) -> Table:
        rows = (
            (
                row.agent,
                " ".join(f"{label}={action}" for label, action in row.seen.items()),
                row.signal,
                row.action,
                row.action_under("majority"),
                row.posterior,
                row.probability,
            )
            for row in self.rows
        )
        columns = ("agent", "seen", "signal", "bayes", "majority", "posterior", "probability")
        gaps = ((agent, "too large to list", *[None] * len(columns[2:])) for agent in self.unlisted)
        facts = self.options.facts("model") | {"agents_too_large_to_list": list(self.unlisted) or None}
        return Table(columns, chain(rows, gaps), facts)

    def __repr__(self) -> str:
        unlisted = f", without {len(self.unlisted):,} agents too large to list" * bool(self.unlisted)
        return f"<Differences: {len(self):,} decisions{unlisted}>"


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Tabular):
    """The solutions of both models under the same order and options."""

    bayes: Solution
    majority: Solution

    @property
    def order(self) -> tuple[Hashable, ...]:
        """The agents, first to last."""
        return self.bayes.order

    @property
    def options(self) -> Options:
        """The options that the two solutions share."""
        return self.bayes.options._replace(model=SEVERAL)

    def differences(self, v: Hashable = None, *, max_observations: int | None = None) -> Differences:
        """Where a Bayesian agent, v or any, acts otherwise than majority rule would in its place.

        The observations and their probabilities are those of the Bayesian network.
        """
        agents = self.order if v is None else (v,)
        rows: list[Decision] = []
        unlisted = []
        with progress.task("Comparing rules", len(agents)) as update:
            for done, agent in enumerate(agents, 1):
                try:
                    rule = self.bayes.rule(agent, max_observations=max_observations)
                    rows += [row for row in rule if row.action != row.action_under("majority")]
                except TooLargeError:
                    if v is not None:
                        raise
                    unlisted.append(agent)
                update(done)
        return Differences(tuple(rows), tuple(unlisted), self.bayes.options)

    def as_table(self) -> Table:
        rows = (
            (turn, agent, sees, bayes, majority, printable(bayes - majority))
            for (turn, agent, sees, bayes), majority in zip(
                self.bayes.as_table().rows, self.majority.quality.values(), strict=True
            )
        )
        facts = self.options.facts("model") | {
            "bayes_network_quality": self.bayes.network_quality,
            "majority_network_quality": self.majority.network_quality,
        }
        return Table(("turn", "agent", "sees", "bayes", "majority", "difference"), rows, facts)

    def as_record(self) -> Mapping[str, Any]:
        return {
            "order": list(self.order),
            "bayes": self.bayes.as_record(),
            "majority": self.majority.as_record(),
        }

    def __repr__(self) -> str:
        return (
            f"<Comparison: {len(self.order):,} agents, q = {accuracy_text(self.options.q)}, "
            f"L = {decimal_text(self.bayes.network_quality)} (bayes), "
            f"{decimal_text(self.majority.network_quality)} (majority)>"
        )


def compare(
    G: Graph,
    q: Any,
    *,
    order: Any = None,
    ties: str = "own",
    prior: Any = HALF,
    method: str = "auto",
    exact: bool = True,
    memory: int | None = None,
    rng: Any = None,
) -> Comparison:
    """Solve both models under one order, even a random one. The arguments are those of ``solve``.

    >>> import networkx as nx
    >>> both = compare(nx.complete_graph(3), 0.7)
    >>> both.bayes.quality[2], both.majority.quality[2]
    (Fraction(98, 125), Fraction(98, 125))
    """
    network, name, seed = arrange(G, Adjacency.of(G), order, rng)
    solutions = []
    for model in MODELS:
        setting = Setting.parse(network.labels, q, prior, model, ties)
        try:
            solutions.append(
                Solution.of(
                    network, setting, order=name, seed=seed, method=method, exact=exact, memory=memory
                )
            )
        except TooLargeError as error:
            raise TooLargeError(f"in the {model} model, {error}", error.partial) from None
    return Comparison(*solutions)
