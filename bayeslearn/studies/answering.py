"""Gives each model of a study its answer: exact where that takes seconds, and otherwise an estimate."""

import math
import numbers
import time
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from .. import progress
from ..arguments import deadline_after, parse_memory, seed_of
from ..errors import TooLargeError
from ..jobs import check_jobs
from ..model import Setting, Statistic, check_choice
from ..network import Network
from ..results.arranging import Arrangement, setting_under
from ..results.options import METHODS
from ..simulation.result import Simulation
from ..solution.bounds import bounds_on_quality
from ..solution.result import Solution
from .draws import Draws, Mean, derived_seed

ESTIMATES = ("auto", "never", "always")
#: The engine's work for one answer, in seconds. A user's ``memory`` buys as much again for each GiB.
EXACT_SECONDS = 3
LEAST_SECONDS_PER_DRAW = 0.05
AGENTS_THAT_DOUBLE_WORK = 30_000
#: The standard error of L at which an estimate aims.
AIMED_ERROR = 0.0007

Answer = Solution | Simulation | Mean


@dataclass(frozen=True)
class Effort:
    """How a study goes about its answers, and what it may spend on them."""

    estimate: str
    method: str
    exact: bool
    memory: int | None
    n_jobs: int | None
    deadline: float
    exact_seconds: float
    error: float

    @staticmethod
    def parse(
        answers: int, estimate: Any, method: Any, exact: Any, memory: Any, n_jobs: Any, time_limit: Any
    ) -> "Effort":
        """Check the user's arguments. Under a time limit, most of the time is kept for the estimates."""
        check_choice("estimate", estimate, ESTIMATES)
        check_choice("method", method, METHODS)
        check_jobs(n_jobs)
        memory, deadline = parse_memory(memory), deadline_after(time_limit)
        seconds = min(EXACT_SECONDS * (1 + (memory or 0) / 2**30), (time_limit or math.inf) / 4 / answers)
        return Effort(estimate, method, exact, memory, n_jobs, deadline, seconds, AIMED_ERROR)

    def shared_by(self, draws: int) -> "Effort":
        """The effort for each of several draws. Their mean has no use for fractions."""
        seconds = max(self.exact_seconds / draws, min(self.exact_seconds, LEAST_SECONDS_PER_DRAW))
        return replace(self, exact=False, exact_seconds=seconds, error=self.error * math.sqrt(draws))

    def work(self, network: Network) -> int:
        """The engine's allowance. It grows with the agents, each of which costs something however easy."""
        from ..exact.engine import WORK_PER_SECOND

        return int(self.exact_seconds * (1 + len(network) / AGENTS_THAT_DOUBLE_WORK) * WORK_PER_SECOND)

    @property
    def out_of_time(self) -> bool:
        """Whether the time limit has passed."""
        return time.time() >= self.deadline

    @property
    def may_estimate(self) -> bool:
        """Whoever names the enumeration wants its word, and no stand-in."""
        return self.estimate == "always" or (self.estimate == "auto" and self.method == "auto")

    def advice(self) -> str:
        """What mends a refusal."""
        if self.out_of_time:
            return "raise the time limit"
        if self.may_estimate:
            return "raise the memory budget"
        return "leave estimate and method at 'auto' for an estimate, or raise the memory budget"


def answer(draws: Draws, setting: Setting, name: str, effort: Effort, rng: Any) -> Answer:
    """The outcome of the model called ``name``. ``setting`` is numbered as the graph is."""
    try:
        if draws.count == 1:
            return _in_one_order(draws, draws.first, setting, name, effort, rng)
        return Mean.of(_in_each_order(draws, setting, name, effort), draws.adjacency.labels)
    except TooLargeError as error:
        partial = error.partial if draws.count == 1 else None
        raise TooLargeError(f"{error}; {effort.advice()}", partial, error.bounds) from None


def needs_likelihoods(setting: Setting) -> bool:
    """Whether some agent's rule takes inference to find."""
    return any(Statistic.LIKELIHOODS in kind.statistics for kind in setting.kinds)


def _in_each_order(
    draws: Draws, setting: Setting, name: str, effort: Effort
) -> Iterator[Solution | Simulation]:
    shared = effort.shared_by(draws.count)
    with progress.task("Drawing orders", draws.count) as update:
        for done, arrangement in enumerate(draws, 1):
            yield _in_one_order(draws, arrangement, setting, name, shared, None)
            update(done)


def _in_one_order(
    draws: Draws, arrangement: Arrangement, setting: Setting, name: str, effort: Effort, rng: Any
) -> Solution | Simulation:
    network, order, seed = arrangement
    setting = setting_under(setting, draws.adjacency.permutation(network.labels))
    origin = {"order": order, "seed": seed, "unused_edges": draws.unused_edges(arrangement)}
    if effort.out_of_time:
        raise TooLargeError("the time limit has passed")
    if solution := _solved(network, setting, effort, origin):
        return solution
    if seed is None and isinstance(rng, numbers.Integral):
        origin["seed"] = int(rng)
    own_worlds = derived_seed(seed_of(rng if seed is None else seed), 0, zlib.crc32(ascii(name).encode()))
    found = _estimated(network, setting, effort, own_worlds)
    return replace(found, options=found.options._replace(**origin))


def _solved(network: Network, setting: Setting, effort: Effort, origin: dict[str, Any]) -> Solution | None:
    """The exact answer, or None if an estimate is to take its place."""
    if effort.estimate == "always":
        return None
    try:
        return Solution.of(
            network,
            setting,
            **origin,
            method=effort.method,
            exact=effort.exact,
            memory=effort.memory,
            deadline=effort.deadline,
            n_jobs=effort.n_jobs,
            work=effort.work(network) if effort.may_estimate else None,
        )
    except TooLargeError as error:
        if effort.may_estimate and not effort.out_of_time:
            return None
        error.bounds = bounds_on_quality(network, setting, error.partial)
        raise


def _estimated(network: Network, setting: Setting, effort: Effort, seed: int) -> Simulation:
    from ..exact.engine import solve_part
    from ..simulation.simulating import estimate

    limits: dict[str, Any] = {"memory": effort.memory, "deadline": effort.deadline}
    cheap = (
        solve_part(network, setting, work=effort.work(network), **limits)
        if needs_likelihoods(setting)
        else None
    )
    return estimate(
        network, setting, seed=seed, error=effort.error, n_jobs=effort.n_jobs, solved=cheap, **limits
    )
