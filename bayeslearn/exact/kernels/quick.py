"""Solves agent after agent without returning to Python, for as long as each one is cheap."""

from ...compiled import Ints, inner, lean_kernel
from ...words import Words, address, offset
from .ancestors import gather
from .contraction import contract
from .deciding import BAYESIAN, find_leans, observe, own_evidence
from .layout import (
    BOUND,
    DONE,
    ENTRIES,
    IN_DOUBT,
    KIND,
    LEAVES,
    LIMBS,
    OBSERVED,
    OVER_WORK,
    ROWS,
    TURN,
    WORK_DONE,
    WORK_LEFT,
    Records,
)
from .planning import assign_positions, plan_greedily
from .settling import settle
from .tables import table_size
from .weights import limbs_for

_WORK_BETWEEN_RETURNS = 4_000_000  # Python hears Ctrl-C and shows progress when the kernel returns


@inner
def _fits_one_word(pool: Words, steps: Records, leaves: int, exact_palettes: Words) -> bool:
    """Integers of one word are as quick as floats, and leave no doubt."""
    bound = 0
    for leaf in range(leaves):
        if not pool[steps[leaf].node + ENTRIES]:  # a marginal, here in floats
            return False
        bound += exact_palettes[exact_palettes[pool[steps[leaf].node + KIND]] + BOUND]
    return limbs_for(bound) == 1


@lean_kernel
def solve_cheap_agents(
    schedule: Ints,
    starts: Ints,
    seen: Ints,
    majority: bool,
    codes: Ints,
    first_palettes: Ints,
    exact_palettes: Ints,
    agent_array: Records,
    variable_array: Records,
    step_array: Records,
    observed_array: Ints,
    pool_array: Ints,
    space_array: Ints,
    control_array: Ints,
    work_per_agent: int,
    most_observed: int,
) -> int:
    """Go on from ``control[TURN]``. On a status other than DONE, that is the turn of the agent that failed.

    The work on the agents that were solved is added to ``control[WORK_DONE]``.
    """
    pool, space, control = address(pool_array), address(space_array), address(control_array)
    agents, variables, steps = address(agent_array), address(variable_array), address(step_array)
    observed, room = address(observed_array), len(space_array)
    return_at = control[WORK_DONE] + _WORK_BETWEEN_RETURNS
    while control[TURN] < len(schedule) and control[WORK_DONE] < return_at:
        number = schedule[control[TURN]]
        if not agents[number].tally:
            control[WORK_LEFT] = work_per_agent
            count = starts[number + 1] - starts[number]
            observe(agents, variables, offset(address(seen), starts[number]), count, observed, control)
            if control[OBSERVED] > most_observed:
                return OVER_WORK
            exact, status = first_palettes[first_palettes[0] + LIMBS] > 0, IN_DOUBT
            while status == IN_DOUBT:
                status = gather(pool, variables, steps, observed, control[OBSERVED], exact, control)
                if status == DONE:
                    status = plan_greedily(pool, variables, steps, space, room, control)
                if status == DONE:
                    status = assign_positions(pool, variables, steps, space, room, control)
                if status != DONE:
                    return status
                exact = exact or _fits_one_word(pool, steps, control[LEAVES], address(exact_palettes))
                palettes = address(exact_palettes) if exact else address(first_palettes)
                status = contract(pool, variables, steps, palettes, space, room, control)
                if status != DONE:
                    return status
                own, size = own_evidence(palettes, agents[number].kind), table_size(space)
                leans, voters = offset(space, size), count if majority else BAYESIAN
                status = find_leans(space, own, voters, variables, observed, leans, room - size, control)
                if status == DONE:
                    size += space[ROWS]
                    status = settle(
                        number, agents, variables, observed, space, leans, own, address(codes),
                        pool, len(pool_array), offset(space, size), room - size, control,
                    )  # fmt: skip
                exact = True
            if status != DONE:
                return status
            control[WORK_DONE] += work_per_agent - control[WORK_LEFT]
        control[TURN] += 1
    return DONE
