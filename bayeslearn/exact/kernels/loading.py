"""Turns a node into a table, and lays a table out anew."""

from ...compiled import inner
from ...words import Words, offset
from .layout import (
    BOUND,
    CERTAIN,
    CODES,
    DONE,
    ENTRIES,
    FORM,
    KIND,
    LIMBS,
    MARGINAL_SIZE,
    MASK,
    NO_ROOM,
    NODE_FORM,
    NODE_HEADER,
    OVER_WORK,
    PLAIN,
    ROWS,
    TABLE_HEADER,
    WIDTH,
    Records,
)
from .tables import CALL_WORK, affords, lacks, stride, table_size
from .weights import add_product, clear, limbs_for


@inner
def _moved(key: int, moves: Words, count: int) -> int:
    """A key with each bit taken from the first position of a pair to the second."""
    moved = 0
    for i in range(count):
        moved |= (key >> moves[2 * i] & 1) << moves[2 * i + 1]
    return moved


@inner
def move(table: Words, moves: Words, count: int, out: Words, room: int, control: Words) -> int:
    """A copy of a table that is listed in full, with its variables at other positions."""
    size = table_size(table)
    if lacks(room, size, control):
        return NO_ROOM
    if not affords(table[ROWS] * (count + stride(table)) // 8, control):
        return OVER_WORK
    for i in range(size):
        out[i] = table[i]
    out[MASK] = _moved(table[MASK], moves, count)
    for at in range(TABLE_HEADER, size, stride(table)):
        out[at] = _moved(table[at], moves, count)
    return DONE


@inner
def _load_marginal(node: Words, position: int, palette: Words, out: Words, room: int, control: Words) -> int:
    """An agent's own law, from its tally."""
    tally = offset(node, MARGINAL_SIZE)
    bound = tally[BOUND] + palette[BOUND] + (0 if tally[LIMBS] else CODES + 1)
    out[ROWS], out[LIMBS], out[MASK], out[BOUND] = (
        2,
        limbs_for(bound) if tally[LIMBS] else 0,
        1 << position,
        bound,
    )
    out[FORM], step, tally_step, palette_step = node[NODE_FORM], stride(out), stride(tally), stride(palette)
    if lacks(room, TABLE_HEADER + 2 * step, control):
        return NO_ROOM
    clear(offset(out, TABLE_HEADER), 2 * step)
    out[TABLE_HEADER + step] = 1 << position
    for case in range(4 * tally[ROWS]):
        row, action, theta = offset(tally, TABLE_HEADER + (case >> 2) * tally_step), case & 1, case >> 1 & 1
        code = row[0] // CODES if action else CERTAIN - row[0] // CODES
        total = offset(out, TABLE_HEADER + action * step + 1 + theta * (step >> 1))
        chance = offset(palette, TABLE_HEADER + code * palette_step + 1 + theta * (palette_step >> 1))
        add_product(
            total,
            out[LIMBS],
            offset(row, 1 + theta * (tally_step >> 1)),
            tally[LIMBS],
            chance,
            palette[LIMBS],
        )
    return DONE


@inner
def load(node: Words, variables: Records, palettes: Words, out: Words, room: int, control: Words) -> int:
    """The node's entries that agree with the evidence, with each variable at its position in the query."""
    width, palette = node[WIDTH], offset(palettes, palettes[node[KIND]])
    entries, step = offset(node, NODE_HEADER + 2 * width), stride(palette)
    if lacks(room, TABLE_HEADER + node[ENTRIES] * step + 2 * width, control):
        return NO_ROOM
    if not affords(CALL_WORK + node[ENTRIES] * (width + step) // 8, control):
        return OVER_WORK
    if not node[ENTRIES]:
        return _load_marginal(node, variables[node[NODE_HEADER]].position, palette, out, room, control)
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
    rows = 0
    for entry in range(node[ENTRIES]):
        stored = entries[2 * entry]
        if stored & fixed == evidence:
            row = offset(out, TABLE_HEADER + rows * step)
            weights = offset(palette, TABLE_HEADER + entries[2 * entry + 1] * step)
            row[0] = _moved(stored, moves, free)
            for i in range(1, step):
                row[i] = weights[i]
            rows += 1
    out[ROWS], out[LIMBS], out[MASK], out[BOUND] = rows, palette[LIMBS], mask, palette[BOUND]
    out[FORM] = PLAIN if fixed else node[NODE_FORM]
    return DONE
