"""Finds the nodes that a query needs."""

from ...compiled import inner
from ...words import Words, offset
from .factors import affords
from .layout import (
    DONE,
    LEAVES,
    LIMBS,
    MARGINAL_DISTANCE,
    NODE_HEADER,
    OUTPUTS,
    OVER_WORK,
    STAMP,
    UNIT_NODE,
    WIDTH,
    Records,
)

_VISIT_WORK, _LEAF_WORK = 2, 15
_SHARED, _SEALED, _DROPPED = range(3)


@inner
def _visit(pool: Words, variables: Records, steps: Records, wanted: Words, count: int, control: Words) -> int:
    """List the ancestors' nodes, and count how often each variable is wanted or a parent."""
    control[STAMP] += 1
    leaves = visited = 0
    while True:
        for i in range(count):
            if variables[wanted[i]].visit != control[STAMP]:
                node = variables[wanted[i]].owner
                for output in range(pool[node + OUTPUTS]):
                    variable = variables[pool[node + NODE_HEADER + output]]
                    variable.visit, variable.kept, variable.uses, variable.score = (
                        control[STAMP],
                        0,
                        0,
                        _SHARED,
                    )
                steps[leaves].node = node
                leaves += 1
            variables[wanted[i]].uses += 1
            variables[wanted[i]].kept |= visited == 0
        if visited == leaves:
            control[LEAVES] = leaves
            return DONE
        if not affords(_VISIT_WORK, control):
            return OVER_WORK
        node = steps[visited].node
        wanted, count = (
            offset(pool, node + NODE_HEADER + pool[node + OUTPUTS]),
            pool[node + WIDTH] - pool[node + OUTPUTS],
        )
        visited += 1


@inner
def marginal_of(node: Words) -> Words:
    """The factor that a node without entries stands for."""
    return offset(node, node[MARGINAL_DISTANCE])


@inner
def _has_marginal(pool: Words, variable: Records, exact: bool) -> bool:
    if not variable.marginal:
        return False
    return not exact or marginal_of(offset(pool, variable.marginal))[LIMBS] > 0


@inner
def gather_marginals(
    pool: Words, variables: Records, steps: Records, wanted: Words, count: int, exact: bool, control: Words
) -> bool:
    """Make a leaf of each of some independent actions without a look at their ancestors, if all have one."""
    steps[0].node, control[LEAVES] = UNIT_NODE, max(count, 1)
    for leaf in range(count):
        variable = variables[wanted[leaf]]
        variable.kept, steps[leaf].node = 1, variable.owner
        if _has_marginal(pool, variable, exact):
            steps[leaf].node = variable.marginal
        elif pool[variable.owner + WIDTH] > 1:
            return False
    return True


@inner
def gather(
    pool: Words, variables: Records, steps: Records, wanted: Words, count: int, exact: bool, control: Words
) -> int:
    """Make a leaf of each ancestor of the wanted variables, since nothing else affects their law.

    An agent is sealed if its ancestors form a tree that reaches the query only through it. Its marginal
    then stands for them all, unless it is in floats and the query in integers.
    """
    if _visit(pool, variables, steps, wanted, count, control) != DONE:
        return OVER_WORK
    for leaf in range(control[LEAVES] - 1, -1, -1):  # a parent with one use comes after its child
        node = offset(pool, steps[leaf].node)
        sealed = node[OUTPUTS] == 1
        for i in range(1, node[WIDTH]):
            parent = variables[node[NODE_HEADER + i]]
            sealed = sealed and parent.score == _SEALED and parent.uses == 1
        variables[node[NODE_HEADER]].score = _SEALED if sealed else _SHARED
    steps[control[LEAVES]].node, leaves = UNIT_NODE, 0
    for leaf in range(control[LEAVES]):
        at = steps[leaf].node
        variable = variables[pool[at + NODE_HEADER]]
        replaced = variable.score == _DROPPED or (
            variable.score == _SEALED and _has_marginal(pool, variable, exact)
        )
        if replaced:
            for i in range(1, pool[at + WIDTH]):
                variables[pool[at + NODE_HEADER + i]].score = _DROPPED
        if variable.score != _DROPPED:
            steps[leaves].node = variable.marginal if replaced else at
            leaves += 1
    control[LEAVES] = max(leaves, 1)
    return DONE if affords(_LEAF_WORK * leaves, control) else OVER_WORK
