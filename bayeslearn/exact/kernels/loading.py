"""Turns a node into a factor, and lays a factor out anew."""

from ...compiled import inner
from ...words import Words, offset
from .factors import CALL_WORK, affords, copy_as_floats, copy_factor, factor_size, lacks, stride
from .joining import join
from .layout import (
    BOUND,
    COUNTER,
    DONE,
    ENTRIES,
    FACTOR_HEADER,
    FORM,
    KIND,
    LIMBS,
    MARGINAL_DISTANCE,
    MASK,
    NO_ROOM,
    NODE_FORM,
    NODE_HEADER,
    OUTPUTS,
    OVER_WORK,
    PLAIN,
    ROWS,
    WIDTH,
    Records,
)
from .weights import copy


@inner
def _moved(key: int, moves: Words, count: int) -> int:
    """A key with each bit taken from the first position of a pair to the second."""
    moved = 0
    for i in range(count):
        moved |= (key >> moves[2 * i] & 1) << moves[2 * i + 1]
    return moved


@inner
def move(factor: Words, moves: Words, count: int, out: Words, room: int, control: Words) -> int:
    """A copy of a factor that is listed in full, with its variables at other positions."""
    size = factor_size(factor)
    if lacks(room, size, control):
        return NO_ROOM
    if not affords(factor[ROWS] * (count + stride(factor)) // 8, control):
        return OVER_WORK
    copy_factor(factor, out)
    out[MASK] = _moved(factor[MASK], moves, count)
    for at in range(FACTOR_HEADER, size, stride(factor)):
        out[at] = _moved(factor[at], moves, count)
    return DONE


@inner
def _load_marginal(node: Words, variable: Records, exact: bool, out: Words, room: int, control: Words) -> int:
    marginal = offset(node, node[MARGINAL_DISTANCE])
    if lacks(room, factor_size(marginal), control):
        return NO_ROOM
    if not affords(CALL_WORK + marginal[LIMBS] // 2, control):
        return OVER_WORK
    if marginal[LIMBS] and not exact:
        copy_as_floats(marginal, out)
    else:
        copy_factor(marginal, out)
    out[MASK] = out[FACTOR_HEADER + stride(out)] = 1 << variable.position
    return DONE


@inner
def load(node: Words, variables: Records, arithmetic: Words, out: Words, room: int, control: Words) -> int:
    """The node's entries that agree with the evidence, with each variable at its position in the query."""
    width, responses = node[WIDTH], offset(arithmetic, arithmetic[node[KIND]])
    if not node[ENTRIES]:
        return _load_marginal(node, variables[node[NODE_HEADER]], responses[LIMBS] > 0, out, room, control)
    entries, step = offset(node, NODE_HEADER + 2 * width), stride(responses)
    if lacks(room, FACTOR_HEADER + node[ENTRIES] * step + 2 * width, control):
        return NO_ROOM
    if not affords(CALL_WORK + node[ENTRIES] * (width + step) // 8, control):
        return OVER_WORK
    moves = offset(out, room - 2 * width)
    free = mask = fixed = evidence = 0
    for i in range(width):
        variable, stored_at = variables[node[NODE_HEADER + i]], node[NODE_HEADER + width + i]
        if variable.fixed:
            fixed |= 1 << stored_at
            evidence |= (variable.fixed - 1) << stored_at
        else:
            moves[2 * free], moves[2 * free + 1] = stored_at, variable.position
            mask |= 1 << variable.position
            free += 1
    rows, counted = 0, node[OUTPUTS] if control[COUNTER] else 0
    for entry in range(node[ENTRIES]):
        stored = entries[2 * entry]
        if stored & fixed == evidence:
            row = offset(out, FACTOR_HEADER + rows * step)
            copy(offset(responses, FACTOR_HEADER + entries[2 * entry + 1] * step), row, step)
            row[0] = _moved(stored, moves, free)
            for i in range(counted):
                row[0] += variables[node[NODE_HEADER + i]].votes * (
                    stored >> node[NODE_HEADER + width + i] & 1
                )
            rows += 1
    out[ROWS], out[LIMBS], out[BOUND] = rows, responses[LIMBS], responses[BOUND]
    out[MASK], out[FORM] = mask | control[COUNTER], PLAIN if fixed or counted else node[NODE_FORM]
    return DONE


@inner
def join_loaded(factor: Words, keep: int, in_full: bool, space: Words, room: int, control: Words) -> int:
    """Join a factor with the one at the start of ``space``, and leave the result there."""
    size = factor_size(space)
    other = offset(space, room - size)
    for i in range(size - 1, -1, -1):
        other[i] = space[i]
    return join(factor, other, keep, in_full, space, room - size, control)
