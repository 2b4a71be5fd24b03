"""Records a solved agent: its tally, and the simplest form of its rule."""

from ...compiled import inner
from ...words import Words, as_word, offset
from .layout import (
    ACTION_POSITION,
    BOUND,
    CERTAIN,
    CODES,
    DONE,
    ENTRIES,
    FORM,
    IMPOSSIBLE,
    KIND,
    LIMBS,
    MARGINAL_SIZE,
    MASK,
    NO_ROOM,
    NODE_FORM,
    NODE_HEADER,
    OBSERVED,
    OUTPUTS,
    OVER_WORK,
    PLAIN,
    POOL_FULL,
    ROWS,
    STOP,
    TABLE_HEADER,
    USED,
    WIDTH,
    Records,
)
from .tables import find_slot, index_shape, lacks, stride, table_size
from .weights import add_product, clear, limbs_for, share


@inner
def _tally(table: Words, leans: Words, codes: Words, tally: Words) -> None:
    """Sum the rows by their leans."""
    step, limbs = stride(table), table[LIMBS]
    unit, rows = offset(tally, TABLE_HEADER + CODES * step), 0
    unit[0] = 1 if limbs else as_word(1.0)
    row_of = offset(unit, 1)
    clear(row_of, CODES)
    for i in range(table[ROWS]):
        if leans[i] != IMPOSSIBLE:
            if not row_of[leans[i]]:
                row_of[leans[i]] = TABLE_HEADER + rows * step
                clear(offset(tally, TABLE_HEADER + rows * step), step)
                tally[TABLE_HEADER + rows * step] = leans[i] + CODES * codes[leans[i]]
                rows += 1
            for at in range(1, step, step >> 1):
                weight = offset(table, TABLE_HEADER + i * step + at)
                add_product(offset(tally, row_of[leans[i]] + at), limbs, weight, limbs, unit, 1)
    tally[ROWS], tally[LIMBS], tally[MASK], tally[FORM] = rows, limbs, 0, PLAIN
    tally[BOUND] = table[BOUND] + (0 if limbs else table[ROWS])


@inner
def _weigh_outcome(tally: Words, own: Words, outcome: Words) -> float:
    """Weigh a tally by the chances of acting wrongly and rightly. Returns the quality."""
    step, own_step = stride(tally), stride(own)
    limbs = limbs_for(tally[BOUND] + own[BOUND]) if tally[LIMBS] else 0
    length = outcome[0] = max(limbs, 1)
    clear(offset(outcome, 1), 2 * length)
    for case in range(8 * tally[ROWS]):
        row = offset(tally, TABLE_HEADER + (case >> 3) * step)
        signal, theta, half, code = case & 1, case >> 1 & 1, case >> 2 & 1, row[0] // CODES
        action = int((code % 3 if signal else code // 3) > half)
        total = offset(outcome, 1 + (action == theta) * length)
        chance = offset(own, TABLE_HEADER + signal * own_step + 1 + theta * (own_step >> 1))
        add_product(total, limbs, offset(row, 1 + theta * (step >> 1)), tally[LIMBS], chance, own[LIMBS])
    return share(offset(outcome, 1 + length), offset(outcome, 1), limbs)


@inner
def _start_node(node: Words, number: int, kind: int, width: int, form: int) -> None:
    node[WIDTH], node[OUTPUTS], node[ENTRIES], node[KIND], node[NODE_FORM] = width, 1, 0, kind, form
    node[NODE_HEADER], node[NODE_HEADER + width] = number, ACTION_POSITION


@inner
def _project(entries: Words, count: int, mask: int, scratch: Words) -> int:
    """Cut a rule's keys down to ``mask``, unless two that differ in action would meet. Returns the count."""
    slots, shift = index_shape(mask, count)
    clear(scratch, slots)
    for i in range(count):
        slot = find_slot(scratch, shift, entries, 2, mask, entries[2 * i] & mask)
        if not scratch[slot]:
            scratch[slot] = i + 1
        elif entries[2 * scratch[slot] - 1] != entries[2 * i + 1]:
            return 0
    distinct = 0
    for slot in range(slots):
        if scratch[slot]:
            entries[2 * scratch[slot] - 1] += CODES
    for i in range(count):
        if entries[2 * i + 1] >= CODES:
            entries[2 * distinct], entries[2 * distinct + 1] = (
                entries[2 * i] & mask,
                entries[2 * i + 1] - CODES,
            )
            distinct += 1
    return distinct


@inner
def settle(
    number: int,
    agents: Records,
    variables: Records,
    observed: Words,
    table: Words,
    leans: Words,
    own: Words,
    codes: Words,
    pool: Words,
    pool_size: int,
    entries: Words,
    room: int,
    control: Words,
) -> int:
    """Record a solved agent. ``codes`` maps leans to the code of playing 1; ``entries`` is free space."""
    agent, rows, step = agents[number], table[ROWS], stride(table)
    if lacks(room, 2 * rows + 2 * index_shape(1 << 62, rows)[0], control):
        return NO_ROOM
    scratch = offset(entries, 2 * rows)
    count, copied, mask = 0, table[MASK], table[MASK]
    for i in range(rows):
        if leans[i] != IMPOSSIBLE:
            key, code = table[TABLE_HEADER + i * step], codes[leans[i]]
            copied &= key if code == CERTAIN else ~key if code == 0 else 0
            entries[2 * count], entries[2 * count + 1] = key, code
            count += 1

    action, width = number, 1
    for j in range(control[OBSERVED] - 1, -1, -1):
        bit = 1 << variables[observed[j]].position
        if control[STOP]:
            return OVER_WORK
        if copied & bit:
            action = observed[j]
        elif not copied:
            distinct = _project(entries, count, mask ^ bit, scratch)
            if distinct:
                count, mask = distinct, mask ^ bit
            else:
                width += 1

    node_size = 0 if copied else NODE_HEADER + 2 * width + 4 * count
    tally_size = MARGINAL_SIZE + TABLE_HEADER + (CODES + 1) * step + stride(own) + CODES + 4
    if lacks(pool_size, pool[USED] + node_size + tally_size, control):
        return POOL_FULL
    form, marginal = min(table[FORM], own[FORM]), pool[USED]
    _start_node(offset(pool, marginal), number, agent.kind, 1, form)
    agent.tally = marginal + MARGINAL_SIZE
    tally = offset(pool, agent.tally)
    _tally(table, leans, codes, tally)
    agent.outcome = agent.tally + table_size(tally)
    agent.quality = _weigh_outcome(tally, own, offset(pool, agent.outcome))
    agent.action, agent.shown, agent.span = action, action, 1
    pool[USED] = agent.outcome + 1 + 2 * pool[agent.outcome]
    if copied:
        return DONE

    node = offset(pool, pool[USED])
    _start_node(node, number, agent.kind, width, form)
    variables[number].marginal = marginal if width > 1 else 0
    at = NODE_HEADER + 1
    for j in range(control[OBSERVED]):
        position = variables[observed[j]].position
        if mask >> position & 1:
            node[at], node[at + width] = observed[j], position
            at += 1
    at = NODE_HEADER + 2 * width
    for i in range(2 * count):
        key, code = entries[i & ~1], entries[i | 1]
        node[at], node[at + 1] = key | (i & 1) << ACTION_POSITION, code if i & 1 else CERTAIN - code
        at += 2 * (node[at + 1] != 0)
    node[ENTRIES] = (at - NODE_HEADER) // 2 - width
    variables[number].owner = pool[USED]
    pool[USED] += at
    return DONE
