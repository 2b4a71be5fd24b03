"""The likelihoods of open observations, from the engine. Each distinct room is solved once."""

import reprlib
from collections.abc import Hashable, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from .. import progress
from ..errors import InputError, TooLargeError
from ..inference import Inference, sees_rounded
from ..model import Pair, Setting
from ..network import Network
from .observations import Observations, Open, Room, grouped

#: Unless the user gives a memory budget, the engine works about this long on all the rooms before it refuses.
MOST_SECONDS = 10
_QUERY_SECONDS = 4e-4  # what the engine's count of work leaves out
_PATTERNS_PER_QUERY = 32  # a joint law lists about so many in the time of asking for one


class Likelihoods(NamedTuple):
    """A pair in the ratio of an observation's likelihoods, or of their limit if it is off the path."""

    pair: Pair
    off_path: bool
    rounded: bool


class OpenObservations:
    """The likelihoods of every open observation, where all agents know the setting."""

    def __init__(self, observations: Observations, setting: Setting, memory: int | None) -> None:
        self._setting, self._memory = setting, memory
        self.likelihoods: dict[Open, Likelihoods] = {}
        self._solving_seconds, self._queries = 0.0, 0
        asked = grouped((entry.room, entry) for entry in observations.entries if isinstance(entry, Open))
        with progress.task("Solving each round's network", len(asked)) as update:
            for done, (number, entries) in enumerate(asked.items(), 1):
                try:
                    self._ask(observations.rooms[number], entries)
                except (InputError, TooLargeError) as error:
                    raise self._named(error, observations.first_rounds[number]) from None
                update(done)

    @property
    def seconds(self) -> float:
        """About how long this took, by a count that is the same on every machine."""
        return self._solving_seconds + self._queries * _QUERY_SECONDS

    def _named(self, error: Exception, name: Hashable) -> Exception:
        message = f"in round {reprlib.repr(name)}, with its agents numbered by turn: {error}"
        if isinstance(error, TooLargeError) and not self._memory:
            message += (
                f". All rounds share about {MOST_SECONDS} s of work, unless you give a budget such as "
                "--memory 4GiB (in Python, memory=2**32)"
            )
        return type(error)(message)

    def _ask(self, room: Room, entries: list[Open]) -> None:
        """Trembles cost far more, so they are tried only for the observations that need them."""
        from ..exact.engine import WORK_PER_SECOND, solve_network
        from ..exact.trembling import Trembling

        work = None if self._memory else max(int((MOST_SECONDS - self._solving_seconds) * WORK_PER_SECOND), 1)
        network, setting = self._ancestry(room, entries)
        solved = solve_network(network, setting, exact=False, memory=self._memory, work=work)
        self._solving_seconds += solved.work_done / WORK_PER_SECOND
        self._queries += 2
        shows_rounded = sees_rounded(network, setting) | [
            setting.kind(v).rounded for v in range(len(network))
        ]
        for group in grouped((entry.agents, entry) for entry in entries).values():
            agents = _numbers(network, group[0])
            for entry, pair in zip(group, self._pairs(solved, agents, group), strict=True):
                self.likelihoods[entry] = Likelihoods(pair, not any(pair), bool(shows_rounded[agents].any()))
        if strays := [entry for entry in entries if self.likelihoods[entry].off_path]:
            network, setting = self._ancestry(room, strays)
            trembling = Trembling(network, setting, self._memory, work)
            self._queries += 8 + len(strays)
            for entry in strays:
                pair = trembling.likelihoods(dict(zip(_numbers(network, entry), entry.actions, strict=True)))
                self.likelihoods[entry] = self.likelihoods[entry]._replace(pair=pair)

    def _pairs(self, solved: Inference, agents: list[int], group: list[Open]) -> list[Pair]:
        """The likelihoods of several patterns of the same agents."""
        patterns = 2 ** len(agents)
        if patterns > _PATTERNS_PER_QUERY * len(group):
            self._queries += len(group)
            return [solved.likelihoods(dict(zip(agents, entry.actions, strict=True))) for entry in group]
        self._queries += 1 + patterns // _PATTERNS_PER_QUERY
        joint = solved.joint(agents, patterns)
        weights = dict(zip(joint.patterns, joint.weights, strict=True))
        pairs = (weights.get(entry.actions, (0, 0)) for entry in group)
        return [(Fraction(zero), Fraction(one)) for zero, one in pairs]

    def _ancestry(self, room: Room, entries: Sequence[Open]) -> tuple[Network, Setting]:
        """The agents that these observations rest on, labelled by their turns from 1."""
        needed = {agent for entry in entries for agent in entry.agents}
        for agent in reversed(range(len(room.sees))):
            if agent in needed:
                needed.update(room.sees[agent])
        numbers = {agent: number for number, agent in enumerate(sorted(needed))}
        network = Network.from_sees([[numbers[other] for other in room.sees[agent]] for agent in numbers])
        return (
            replace(network, labels=tuple(agent + 1 for agent in numbers)),
            replace(self._setting, kind_numbers=tuple(room.kinds[agent] for agent in numbers)),
        )


def _numbers(network: Network, entry: Open) -> list[int]:
    return [network.number(agent + 1) for agent in entry.agents]
