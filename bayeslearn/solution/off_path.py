"""Beliefs off the path, from only the part of the network that can reach an agent."""

from collections.abc import Mapping
from dataclasses import replace

from ..model import Pair, Setting
from ..network import Network


class OffPath:
    """One agent's ancestors, solved with trembles. That is costly, so the other agents are left out."""

    def __init__(self, network: Network, setting: Setting, agent: int, memory: int | None) -> None:
        from ..exact.trembling import Trembling  # the enumeration alone does not load the engine

        ancestors = set(network.sees(agent))
        for earlier in reversed(range(agent)):
            if earlier in ancestors:
                ancestors.update(network.sees(earlier))
        self._numbers = numbers = {old: new for new, old in enumerate(sorted(ancestors))}
        part = Network.from_sees([[numbers[seen] for seen in network.sees(old)] for old in numbers])
        part = replace(part, labels=tuple(network.labels[old] for old in numbers))
        kinds = {kind: number for number, kind in enumerate(dict.fromkeys(map(setting.kind, numbers)))}
        setting = Setting(tuple(kinds), tuple(kinds[setting.kind(old)] for old in numbers))
        self._trembling = Trembling(part, setting, memory)

    def likelihoods(self, seen: Mapping[int, int]) -> Pair:
        """A pair in the ratio that an observation's likelihoods approach as the trembles vanish."""
        return self._trembling.likelihoods({self._numbers[agent]: action for agent, action in seen.items()})
