"""What a simulation found. Every figure is an estimate, and comes with its standard error."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..compiled import Floats
from ..reporting.formats import Table
from ..reporting.frozen import FrozenDict
from ..reporting.tabular import Report, Tabular
from ..results.options import Options, accuracy_text
from .tally import Tally


@dataclass(frozen=True, eq=False, repr=False)
class Simulation(Tabular):
    """Estimates from ``runs`` simulated runs. Passing ``options.seed`` as ``rng`` repeats them.

    ``order`` is None if orders were drawn at random. Each drawn order served ``runs_per_order`` runs, and the
    standard errors allow for that. They are nan when there was only one run, or one drawn order.
    """

    options: Options
    order: tuple[Hashable, ...] | None
    runs_per_order: int
    _labels: tuple[Hashable, ...]
    _tally: Tally

    @property
    def runs(self) -> int:
        """The number of runs."""
        return len(self._tally.by_run)

    @property
    def shares(self) -> Floats:
        """Each run's share of right agents, as a new array."""
        return self._tally.by_run / len(self._labels)

    @cached_property
    def network_quality(self) -> float:
        """The estimate of L: the mean of the shares."""
        return int(self._tally.by_run.sum()) / (self.runs * len(self._labels))

    @cached_property
    def standard_error(self) -> float:
        """The standard error of ``network_quality``."""
        return self._error_of_mean(self._tally.by_run) / len(self._labels)

    @cached_property
    def spread(self) -> float:
        """The standard deviation of the shares, from run to run."""
        return _deviation(self._tally.by_run) / len(self._labels)

    @cached_property
    def quality(self) -> Mapping[Hashable, float]:
        """For each agent, the share of runs in which it was right."""
        return self._by_label(self._tally.by_node / self.runs)

    @cached_property
    def quality_error(self) -> Mapping[Hashable, float]:
        """The standard error of each entry of ``quality``."""
        groups = self.runs // self.runs_per_order
        scatter = np.maximum(self._tally.squares - self._tally.by_node**2 / groups, 0)
        return self._by_label(
            np.sqrt(scatter * (groups / (groups - 1) if groups > 1 else math.nan)) / self.runs
        )

    @cached_property
    def wrong_cascade_rate(self) -> float:
        """The share of runs in which more than half of the agents were wrong."""
        return float(self._mostly_wrong().mean())

    @cached_property
    def wrong_cascade_error(self) -> float:
        """The standard error of ``wrong_cascade_rate``."""
        return self._error_of_mean(self._mostly_wrong())

    def by_run(self) -> Report:
        """The shares as a table, with every export."""
        return Report(Table(("run", "share_right"), enumerate(self.shares.tolist(), 1), self._facts()))

    def _mostly_wrong(self) -> NDArray[np.bool_]:
        return self._tally.by_run < len(self._labels) / 2

    def _error_of_mean(self, by_run: NDArray[Any]) -> float:
        groups = by_run.reshape(-1, self.runs_per_order).mean(axis=1)
        return _deviation(groups) / math.sqrt(len(groups))

    def _by_label(self, values: Floats) -> Mapping[Hashable, float]:
        found = dict(zip(self._labels, values.tolist(), strict=True))
        return FrozenDict(found if self.order is None else {label: found[label] for label in self.order})

    def _facts(self) -> dict[str, Any]:
        figures = ("network_quality", "standard_error", "spread", "wrong_cascade_rate", "wrong_cascade_error")
        return {
            "method": "simulation: every figure is an estimate",
            **self.options.facts(),
            "runs": self.runs,
            "runs_per_order": self.runs_per_order if self.order is None else None,
            **{name: None if math.isnan(getattr(self, name)) else getattr(self, name) for name in figures},
        }

    def as_table(self) -> Table:
        rows = ((label, quality, self.quality_error[label]) for label, quality in self.quality.items())
        return Table(("agent", "estimated_quality", "standard_error"), rows, self._facts())

    def as_record(self) -> Mapping[str, Any]:
        by_agent = {"quality": self.quality, "quality_error": self.quality_error}
        return {**self._facts(), **by_agent, "options": self.options.as_record()}

    def __repr__(self) -> str:
        return (
            f"<Simulation of {len(self._labels):,} agents, {self.options.model}, q = "
            f"{accuracy_text(self.options.q)}, {self.runs:,} runs: "
            f"L estimated at {estimate_text(self.network_quality, self.standard_error)}>"
        )


def estimate_text(value: float, error: float) -> str:
    """An estimate to the second digit of its standard error."""
    places = 1 - math.floor(math.log10(error)) if error > 0 else 4
    return f"{value:.{places}f} (standard error {error:.{places}f})"


def _deviation(values: NDArray[Any]) -> float:
    return float(values.std(ddof=1)) if len(values) > 1 else math.nan
