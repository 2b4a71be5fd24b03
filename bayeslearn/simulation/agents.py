"""Runs of agents of any kind: their rules are found for each order, checked if fitted, and played."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.random import Generator

from ..compiled import Floats, Ints
from ..errors import TooLargeError
from ..exact.circuit import Circuit
from ..exact.engine import WORK_PER_SECOND, solve_network, solve_part
from ..model import Setting
from ..network import Adjacency
from ..orders.recipes import Draw
from ..results.arranging import setting_under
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

    def outline(self, order: Ints, drawn: bool = False) -> Outline:
        """The network under an order, with the exact rules that are wanted and cheap."""
        network, setting = self.adjacency.under(order), setting_under(self.setting, order)
        needed = needs_likelihoods(setting)
        if self.rules == "fitted" or not needed.any():
            return Outline(network, setting, Circuit([], 0, [-1] * len(network)))
        if self.rules == "exact":
            solve = partial(solve_network, exact=False)
        else:
            work = int(effort.exact_seconds(len(network), drawn) * WORK_PER_SECOND)
            solve = partial(solve_part, work=work)
        circuit = solve(network, setting, memory=self.memory, deadline=self.batches.deadline).circuit()
        return Outline(network, setting, circuit)

    def player(self, outline: Outline, order: Ints, worlds: int) -> Player:
        """The agents under a fixed order, with rules fitted on about that many worlds."""
        return self._player(outline, order, worlds, CHECKS, self.batches)

    def play_drawn(self, draw: Draw, runs: int, runs_per_order: int | None) -> tuple[Tally, int]:
        """Runs under drawn orders, and how many share each. By default the first order decides that."""
        first = draw(stream(self.batches.seed, FIRST_ORDER), 1)[0]
        outline = self.drawn_outline(first)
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

    def drawn_outline(self, order: Ints) -> Outline:
        """As ``outline``. A refusal drops its partial qualities, which are those of one drawn order."""
        try:
            return self.outline(order, drawn=True)
        except TooLargeError as error:
            raise TooLargeError(f"under one of the drawn orders, {error}") from None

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
        return Tally.total(play(self.drawn_outline(order), order, *size, generator) for order, size in orders)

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


def _by_node(rulebook: Rulebook, turns: Ints, runs: int, generator: Generator) -> tuple[Ints, Ints]:
    by_agent, by_run = rulebook.play(runs, generator)
    return by_agent[turns], by_run


def _rates(play: Play, runs: int, seed: int) -> Floats:
    """The qualities and the chance that most agents are wrong, on luck that depends only on the seed."""
    by_node, by_run = play(runs, stream(seed, CHECKING))
    return np.append(by_node / runs, np.mean(by_run < len(by_node) / 2))
