"""What a solution and its rules both stand on."""

import math
import reprlib
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

from ..errors import InputError
from ..inference import Inference
from ..model import Setting
from ..network import Network
from ..results.options import Options


@dataclass(frozen=True, eq=False, repr=False)
class Solved:
    """A problem with its exact solution, in which agents are numbered in decision order."""

    network: Network
    setting: Setting
    inference: Inference
    options: Options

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
