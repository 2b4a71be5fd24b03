"""From the law of what an agent sees to its leans."""

from ...compiled import inner
from ...words import Words, offset
from .layout import (
    BOUND,
    DONE,
    IMPOSSIBLE,
    IN_DOUBT,
    LIMBS,
    NO_ROOM,
    OBSERVED,
    OVER_WORK,
    ROWS,
    STAMP,
    STOP,
    TABLE_HEADER,
    Records,
)
from .tables import lacks, stride, table_size
from .weights import UNSURE, add_product, clear, compare, is_faint, is_zero, limbs_for

BAYESIAN = -1  # in place of a majority agent's number of neighbours


@inner
def observe(
    agents: Records, variables: Records, seen: Words, count: int, observed: Words, control: Words
) -> None:
    """List the distinct variables behind the agents that one agent sees, with the votes that each casts."""
    control[STAMP] += 1
    distinct = 0
    for i in range(count):
        agent = agents[seen[i]]
        for bit in range(agent.span):
            variable = variables[agent.shown + bit]
            if variable.mark != control[STAMP]:
                variable.mark, variable.votes = control[STAMP], 0
                observed[distinct] = agent.shown + bit
                distinct += 1
            variable.votes += 1 << bit
    control[OBSERVED] = distinct


@inner
def own_evidence(palettes: Words, kind: int) -> Words:
    """The table of P(signal, state), one row a signal, which follows the kind's palette."""
    palette = offset(palettes, palettes[kind])
    return offset(palette, table_size(palette))


@inner
def find_leans(
    table: Words,
    own: Words,
    voters: int,
    variables: Records,
    observed: Words,
    leans: Words,
    room: int,
    control: Words,
) -> int:
    """For each row, 3 * (1 + lean with signal 0) + (1 + lean with signal 1), or IMPOSSIBLE."""
    limbs = limbs_for(table[BOUND] + own[BOUND]) if table[LIMBS] else 0
    length, step, own_step = max(limbs, 1), stride(table), stride(own)
    if lacks(room, table[ROWS] + 2 * length, control):
        return NO_ROOM
    zero, one = offset(leans, table[ROWS]), offset(leans, table[ROWS] + length)
    for i in range(table[ROWS]):
        if control[STOP]:
            return OVER_WORK
        row, pair = offset(table, TABLE_HEADER + i * step), IMPOSSIBLE
        if voters != BAYESIAN:
            if is_faint(offset(row, 1), limbs) and is_faint(offset(row, 2), limbs):
                return IN_DOUBT
            votes = 0
            for j in range(control[OBSERVED]):
                votes += variables[observed[j]].votes * (row[0] >> variables[observed[j]].position & 1)
            if not is_zero(offset(row, 1), 2 * table[LIMBS]):
                pair = 3 * min(max(2 * votes - voters, 0), 2) + min(max(2 * votes + 2 - voters, 0), 2)
        else:
            for signal in range(2):
                clear(zero, 2 * length)
                for theta in range(2):
                    chance = offset(own, TABLE_HEADER + signal * own_step + 1 + theta * (own_step >> 1))
                    weight = offset(row, 1 + theta * (step >> 1))
                    add_product(offset(zero, theta * length), limbs, weight, table[LIMBS], chance, own[LIMBS])
                if not is_zero(zero, 2 * limbs):
                    lean = compare(one, zero, limbs, table[BOUND] + own[BOUND] + 4)
                    if lean == UNSURE:
                        return IN_DOUBT
                    pair = 4 * (lean + 1) if pair == IMPOSSIBLE else pair // 3 * 3 + lean + 1
        leans[i] = pair
    return DONE
