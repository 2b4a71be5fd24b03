"""Both models over several accuracies and several orders, as one tidy table."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from typing import Any, NamedTuple

from .. import progress
from ..arguments import seed_of
from ..errors import TooLargeError
from ..model import HALF, MODELS, Number, Setting, parse_prior
from ..network import Graph
from ..reporting.formats import Table
from ..reporting.frozen import FrozenDict
from ..reporting.tabular import Report, Tabular
from ..reporting.text import number_text
from ..results.arranging import arrange_all, several
from ..results.options import SEVERAL, Accuracy, Options, accuracies, accuracy_text
from ..solution.result import Solution


class Cell(NamedTuple):
    """One solution's numbers. If it was too large, ``refusal`` says why and ``quality`` is partial."""

    order: str
    seed: int | None
    q: Accuracy | Mapping[Hashable, Accuracy]
    model: str
    network_quality: Number | None
    quality: Mapping[Hashable, Number]
    refusal: str | None = None

    def __repr__(self) -> str:
        value = "too large" if self.network_quality is None else f"L = {number_text(self.network_quality)}"
        return f"<Cell: order {self.order}, q = {accuracy_text(self.q)}, {self.model}, {value}>"


@dataclass(frozen=True, repr=False)
class Sweep(Tabular):
    """A cell for each order, accuracy and model. ``orders`` maps each order's name to its agents."""

    cells: tuple[Cell, ...]
    orders: Mapping[str, tuple[Hashable, ...]]
    options: Options

    def __iter__(self) -> Iterator[Cell]:
        return iter(self.cells)

    def __len__(self) -> int:
        return len(self.cells)

    def by_agent(self) -> Report:
        """The longer table, with a row for each agent of each cell."""
        rows = (
            (*key, turn, agent, cell.quality.get(agent))
            for key, cell in self._keyed()
            for turn, agent in enumerate(self.orders[cell.order], 1)
        )
        return Report(Table((*Cell._fields[:4], "turn", "agent", "quality"), rows, self._facts()))

    def _keyed(self) -> Iterator[tuple[tuple[Any, ...], Cell]]:
        """Each cell with its first columns. Several q for each agent are numbered, to tell them apart."""
        per_agent: list[Any] = []
        for cell in self.cells:
            if isinstance(cell.q, Mapping) and cell.q not in per_agent:
                per_agent.append(cell.q)
        for cell in self.cells:
            q = cell.q if isinstance(cell.q, Fraction) else accuracy_text(cell.q)
            if len(per_agent) > 1 and cell.q in per_agent:
                q = f"{q} {per_agent.index(cell.q) + 1}"
            yield (cell.order, cell.seed, q, cell.model), cell

    def _facts(self) -> dict[str, Any]:
        return {
            "prior": self.options.prior,
            "ties": self.options.ties,
            "cells_too_large": self._refused() or None,
        }

    def _refused(self) -> int:
        return sum(cell.refusal is not None for cell in self.cells)

    def as_table(self) -> Table:
        rows = ((*key, cell.network_quality) for key, cell in self._keyed())
        return Table(Cell._fields[:5], rows, self._facts())

    def as_record(self) -> Mapping[str, Any]:
        orders = {name: list(order) for name, order in self.orders.items()}
        return {**super().as_record(), "orders": orders, "options": self.options.as_record()}

    def __repr__(self) -> str:
        return f"<Sweep: {len(self):,} cells{f', {self._refused():,} too large' * bool(self._refused())}>"


def sweep(
    G: Graph,
    q: Any,
    *,
    orders: Sequence[Any] | Mapping[str, Any] = (None,),
    models: Sequence[str] = MODELS,
    ties: str = "own",
    prior: Any = HALF,
    method: str = "auto",
    exact: bool = True,
    memory: int | None = None,
    rng: Any = None,
) -> Sweep:
    """Solve for every order, accuracy and model. A cell that is too large is left empty.

    Args:
        q: A list of accuracies, each as ``solve`` takes it. Tables call several that differ by agent
            "per agent 1", "per agent 2", and so on.
        orders: A list of orders, each as ``solve`` takes it, or a mapping from your names to orders.
        rng: The first order gets this seed, the next one this seed plus 1, and so on.

    The other arguments are those of ``solve``.

    >>> import networkx as nx
    >>> [cell.network_quality for cell in sweep(nx.path_graph(2), [0.6, 0.7], models=["bayes"])]
    [Fraction(3, 5), Fraction(7, 10)]
    """
    first_seed = seed_of(rng)
    arrangements = arrange_all(G, orders, first_seed)
    plan = [
        (name, arrangement, Setting.parse(arrangement.network.labels, accuracy, prior, model, ties))
        for (name, arrangement), accuracy, model in product(
            arrangements.items(), several(q, "q"), several(models, "models")
        )
    ]
    cells = []
    with progress.task("Sweeping", len(plan)) as update:
        for name, (network, _, seed), setting in plan:
            key = name, seed, accuracies(setting, network.labels), setting.model
            try:
                solution = Solution.of(network, setting, method=method, exact=exact, memory=memory)
                cells.append(Cell(*key, solution.network_quality, solution.quality))
            except TooLargeError as error:
                cells.append(Cell(*key, None, FrozenDict(error.partial), str(error)))
            update(len(cells))
    used = FrozenDict((name, arrangement.network.labels) for name, arrangement in arrangements.items())
    options = Options(
        q=_shared([cell.q for cell in cells]),
        prior=parse_prior(prior),
        model=_shared([cell.model for cell in cells]),
        ties=ties,
        order=_shared(list(used)),
        seed=first_seed if any(cell.seed is not None for cell in cells) else None,
        method=method,
        exact=exact,
        memory=memory,
    )
    return Sweep(tuple(cells), used, options)


def _shared(values: Sequence[Any]) -> Any:
    return values[0] if all(value == values[0] for value in values) else SEVERAL
