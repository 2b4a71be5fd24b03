"""The kernels that Python calls one at a time, for agents and queries that are not cheap.

Each takes its working space and the control array last.
"""

from ...compiled import Ints, lean_kernel
from ...words import address, offset
from .ancestors import gather
from .contraction import contract
from .deciding import find_leans, own_evidence
from .joining import join
from .layout import DONE, LEAVES, NONE, Records
from .loading import load, move
from .planning import assign_positions, plan_greedily
from .settling import settle
from .tables import table_size


@lean_kernel
def gather_ancestors(
    pool: Ints, variables: Records, steps: Records, wanted: Ints, exact: bool, space: Ints, control: Ints
) -> int:
    return gather(
        address(pool),
        address(variables),
        address(steps),
        address(wanted),
        len(wanted),
        exact,
        address(control),
    )


@lean_kernel
def plan(pool: Ints, variables: Records, steps: Records, space: Ints, control: Ints) -> int:
    control[LEAVES] = (len(steps) + 1) // 2
    return plan_greedily(
        address(pool), address(variables), address(steps), address(space), len(space), address(control)
    )


@lean_kernel
def run_plan(
    pool: Ints, variables: Records, steps: Records, palettes: Ints, space: Ints, control: Ints
) -> int:
    control[LEAVES] = (len(steps) + 1) // 2
    nodes, words, flags = address(pool), address(space), address(control)
    scratch, tree = address(variables), address(steps)
    status = assign_positions(nodes, scratch, tree, words, len(space), flags)
    if status != DONE:
        return status
    return contract(nodes, scratch, tree, address(palettes), words, len(space), flags)


@lean_kernel
def join_with(
    table: Ints,
    source: Ints,
    node: int,
    moves: Ints,
    variables: Records,
    palettes: Ints,
    keep: int,
    in_full: bool,
    space: Ints,
    control: Ints,
) -> int:
    """Join a table with a node of the pool ``source``, or with the table ``source`` if the node is NONE.

    ``moves`` pairs each of the node's variables, or each of that table's positions, with its new position.
    """
    words, flags, room = address(space), address(control), len(space)
    if node == NONE:
        status = move(address(source), address(moves), len(moves) // 2, words, room, flags)
    else:
        scratch = address(variables)
        for i in range(0, len(moves), 2):
            scratch[moves[i]].position = moves[i + 1]
        status = load(offset(address(source), node), scratch, address(palettes), words, room, flags)
    if status != DONE:
        return status
    size = table_size(words)
    other = offset(words, room - size)  # out of the result's way
    for i in range(size - 1, -1, -1):
        other[i] = words[i]
    return join(address(table), other, keep, in_full, words, room - size, flags)


@lean_kernel
def lean_rows(
    table: Ints,
    palettes: Ints,
    kind: int,
    voters: int,
    variables: Records,
    observed: Ints,
    space: Ints,
    control: Ints,
) -> int:
    own, seen = own_evidence(address(palettes), kind), address(observed)
    return find_leans(
        address(table), own, voters, address(variables), seen, address(space), len(space), address(control)
    )


@lean_kernel
def settle_agent(
    number: int,
    agents: Records,
    variables: Records,
    observed: Ints,
    table: Ints,
    leans: Ints,
    palettes: Ints,
    codes: Ints,
    pool: Ints,
    space: Ints,
    control: Ints,
) -> int:
    own = own_evidence(address(palettes), agents[number].kind)
    return settle(
        number, address(agents), address(variables), address(observed), address(table), address(leans), own,
        address(codes), address(pool), len(pool), address(space), len(space), address(control),
    )  # fmt: skip
