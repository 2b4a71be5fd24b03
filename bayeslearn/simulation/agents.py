"""Runs of agents of any kind: their rules are found for each order, checked if fitted, and played."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from ..compiled import Floats, Ints
from ..errors import TooLargeError
from ..exact.circuit import Circuit
from ..exact.engine import WORK_PER_SECOND, solve_network, solve_part
from ..exact.solved import SolvedNetwork
from ..model import Setting
from ..network import Adjacency, Network
from ..orders.recipes import Draw
from ..results.arranging import setting_under
from ..results.options import Options
from . import effort
from .batches import CHECKING, FIRST_ORDER, FITTING, Batches, Player, stream
from .rulebook import Outline, Rulebook, needs_likelihoods
from .tally import WORLDS_PER_CHECK_WORLD, Fit, Play, Tally, play_many, portions

RULES = ("auto", "exact", "fitted")
#: How often the fit is checked under a fixed order; and under drawn orders, one in how many is checked.
CHECKS, ORDERS_PER_CHECK = 2, 8
#: Agents times orders: in one batch, and the most that agents without likelihoods get by default.
TURNS_PER_BATCH, MOST_CHEAP_TURNS = 256, 10**5


@dataclass(frozen=True, eq=False)
class Agents:
    """Agents on a graph, in any order. ``rules`` is one of ``RULES``."""

    adjacency: Adjacency
    setting: Setting
    rules: str
    memory: int | None
    batches: Batches

    def options(self, order: str) -> Options:
        """The options of a result under the order of this name."""
        labels, seed = self.adjacency.labels, self.batches.seed
        return Options.of(self.setting, labels, order, seed, "simulate", False, self.memory)

    def solve(self, order: Ints, drawn: bool = False) -> tuple[Outline, SolvedNetwork | None]:
        """The network under an order, with the exact rules that are wanted and cheap; and their source."""
        network, setting = self.adjacency.under(order), setting_under(self.setting, order)
        wanted = _with_ancestors(network, needs_likelihoods(setting) & (self.rules != "fitted"))
        if not wanted.any():
            return Outline(network, setting, Circuit([], 0, [-1] * len(network))), None
        part = network
        if not wanted.all():
            part = replace(
                Network.from_sees([network.sees(v) * w for v, w in enumerate(wanted.tolist())]),
                labels=network.labels,
            )
        solved = self._exact_rules(part, setting, drawn)
        circuit = solved.circuit()
        return Outline(
            network, setting, circuit._replace(actions=np.where(wanted, circuit.actions, -1).tolist())
        ), solved

    def _exact_rules(self, network: Network, setting: Setting, drawn: bool) -> SolvedNetwork:
        memory, deadline = self.memory, self.batches.deadline
        if self.rules == "auto":
            work = int(effort.exact_seconds(len(network), drawn) * WORK_PER_SECOND)
            return solve_part(network, setting, work=work, memory=memory, deadline=deadline)
        try:
            return solve_network(network, setting, exact=False, memory=memory, deadline=deadline)
        except TooLargeError as error:
            if drawn:  # its partial qualities are one order's, which nobody asked for
                raise TooLargeError(f"under one of the drawn orders, {error}") from None
            raise TooLargeError(
                str(error), error.partial if needs_likelihoods(setting).all() else None
            ) from None

    def player(self, outline: Outline, order: Ints, worlds: int) -> Player:
        """The agents under a fixed order, with rules fitted on about that many worlds."""
        return self._player(outline, order, worlds, CHECKS, self.batches)

    def play_drawn(self, draw: Draw, runs: int, runs_per_order: int | None) -> tuple[Tally, int]:
        """Runs under drawn orders, and how many share each. By default the first order decides that."""
        first = draw(stream(self.batches.seed, FIRST_ORDER), 1)[0]
        outline = self.solve(first, drawn=True)[0]
        shared = runs_per_order or self.runs_per_order(outline, runs)
        sizes = list(enumerate(portions(runs, shared)))
        play = partial(self._play_order, shared, len(sizes))
        most = 1 if outline.fitted.any() else max(1, TURNS_PER_BATCH // (len(first) * (1 + shared // 2**12)))
        later = (sizes[start : start + most] for start in range(1, len(sizes), most))
        batches = [
            partial(play, outline, first, *sizes[0]),
            *(partial(self._batch, play, draw, part) for part in later),
        ]
        return self.batches.total(batches), shared

    def runs_per_order(self, first: Outline, runs: int) -> int:
        """One run for each order, unless rules must be fitted or that many orders would take long."""
        exact = needs_likelihoods(self.setting).any() and not first.fitted.any()
        cheap = len(self.adjacency) * runs <= MOST_CHEAP_TURNS and not first.fitted.any()
        return 1 if exact or cheap else effort.shared_runs(runs)

    def rulebook(self, outline: Outline, worlds: int, seed: int, index: int = 0) -> Rulebook:
        """The rules, fitted on one of the seed's samples of worlds."""
        return outline.rulebook(worlds, stream(seed, FITTING, index), self.batches.check_time)

    def _batch(
        self, play: Callable[..., Tally], draw: Draw, sizes: list[tuple[int, int]], generator: Generator
    ) -> Tally:
        orders = zip(draw(generator, len(sizes)), sizes, strict=True)
        return Tally.total(
            play(self.solve(order, drawn=True)[0], order, *size, generator) for order, size in orders
        )

    def _play_order(
        self,
        shared: int,
        orders: int,
        outline: Outline,
        order: Ints,
        index: int,
        runs: int,
        generator: Generator,
    ) -> Tally:
        worlds = effort.worlds_for_runs(outline.network, shared, orders)
        alone = replace(self.batches, seed=int(generator.integers(2**63)), n_jobs=1)
        player = self._player(outline, order, worlds, int(index % ORDERS_PER_CHECK == 0), alone)
        tally = play_many(player.play, player.runs_per_play, runs, generator)
        return tally.as_one_group(shared)._replace(fit=player.fit)

    def _player(self, outline: Outline, order: Ints, worlds: int, checks: int, batches: Batches) -> Player:
        turns, at_once = order.argsort(), effort.worlds_held(outline, effort.MOST_RUNS_PER_PLAY, self.memory)
        if not outline.fitted.any():
            return Player(partial(_by_node, self.rulebook(outline, 0, batches.seed), turns), at_once)
        worlds = effort.worlds_held(outline, worlds, self.memory)
        fewer = worlds // WORLDS_PER_CHECK_WORLD
        sizes = enumerate([worlds] + [fewer] * checks)
        fits = [partial(self.rulebook, outline, size, batches.seed, index) for index, size in sizes]
        plays = [partial(_by_node, rulebook, turns) for rulebook in batches.map("Fitting and checking", fits)]
        trials = [partial(_rates, play, min(fewer, at_once), batches.seed) for play in plays]
        rates = np.array(batches.map("Comparing fits", trials)) if checks else np.zeros((1, len(turns) + 1))
        return Player(plays[0], at_once, fit=Fit(outline.fitted[turns], worlds, rates[1:] - rates[0]))


def _with_ancestors(network: Network, agents: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The agents, and all whose actions may reach them."""
    found = agents.copy()
    if found.any() and not found.all():
        for agent in reversed(range(len(network))):
            found[network.sees(agent)] |= found[agent]
    return found


def _by_node(rulebook: Rulebook, turns: Ints, runs: int, generator: Generator) -> tuple[Ints, Ints]:
    by_agent, by_run = rulebook.play(runs, generator)
    return by_agent[turns], by_run


def _rates(play: Play, runs: int, seed: int) -> Floats:
    """The qualities and the chance that most agents are wrong, on luck that depends only on the seed."""
    by_node, by_run = play(runs, stream(seed, CHECKING))
    return np.append(by_node / runs, np.mean(by_run < len(by_node) / 2))
