"""What a solution and its rules both stand on."""

import math
import reprlib
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..inference import Inference, sees_rounded
from ..model import Pair, Setting
from ..network import Network
from ..results.options import Options
from .off_path import OffPath


@dataclass(frozen=True, eq=False, repr=False)
class Solved:
    """A problem with its exact solution, in which agents are numbered in decision order."""

    network: Network
    setting: Setting
    inference: Inference
    options: Options

    @cached_property
    def sees_rounded(self) -> NDArray[np.bool_]:
        """For each agent, whether what it sees rests on a Gaussian or logit agent."""
        return sees_rounded(self.network, self.setting)

    def limit_off_path(self, agent: int, seen: Mapping[int, int]) -> Pair:
        """A pair in the ratio that the likelihoods of an agent's observation approach as trembles vanish."""
        if agent not in self._off_path:
            self._off_path.clear()
            self._off_path[agent] = OffPath(self.network, self.setting, agent, self.options.memory)
        return self._off_path[agent].likelihoods(seen)

    @cached_property
    def _off_path(self) -> dict[int, OffPath]:
        """That of the agent who was asked about last."""
        return {}

    def numbered(self, actions: Mapping[Hashable, int], name: str) -> dict[int, int]:
        """The actions that a user gave, checked, by agent number."""
        if not isinstance(actions, Mapping):
            raise InputError(
                f"{name} = {reprlib.repr(actions)} must map agents to their actions, as in {{3: 1}}"
            )
        return {
            self.network.number(label): parse_bit(action, f"{name}[{label!r}]")
            for label, action in actions.items()
        }


def infer(
    network: Network,
    setting: Setting,
    options: Options,
    deadline: float = math.inf,
    work: int | None = None,
    n_jobs: int | None = None,
) -> Inference:
    """Solve a problem by the method that its options name. Only that method's code is loaded."""
    exact, memory = options.exact, options.memory
    if options.method == "enumerate":
        from ..enumeration import enumerate_network

        return enumerate_network(network, setting, exact=exact, memory=memory, deadline=deadline)
    from ..exact.engine import solve_network

    return solve_network(
        network, setting, exact=exact, memory=memory, deadline=deadline, work=work, n_jobs=n_jobs
    )


def parse_bit(value: Any, name: str) -> int:
    """An action or a state, checked."""
    if not isinstance(value, Hashable) or value not in (0, 1):
        raise InputError(f"{name} = {reprlib.repr(value)} must be 0 or 1")
    return int(value == 1)
