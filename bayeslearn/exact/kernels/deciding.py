"""From the law of what an agent sees to the case of each observation. See ``model/kinds.py``."""

from ...compiled import inner
from ...words import Words, offset
from .factors import factor_size, lacks, stride
from .layout import (
    BOUND,
    DONE,
    FACTOR_HEADER,
    IMPOSSIBLE,
    IN_DOUBT,
    LEVELS_IN_PYTHON,
    LIMBS,
    NO_ROOM,
    OBSERVED,
    OVER_WORK,
    ROWS,
    STAMP,
    STOP,
    WIDEST_MARGIN,
    Records,
)
from .weights import UNSURE, add_product, clear, compare, is_faint, is_zero, limbs_for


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
            variable.votes += (bit < agent.counted) << bit
    control[OBSERVED] = distinct


@inner
def thresholds_of(kind: Words) -> Words:
    return offset(kind, factor_size(kind))


@inner
def cases_of(kind: Words) -> Words:
    return offset(thresholds_of(kind), factor_size(thresholds_of(kind)))


@inner
def _level(factor: Words, row: Words, thresholds: Words, products: Words) -> int:
    """Where a row's likelihood ratio lies among the thresholds, or -1 if floats cannot tell."""
    bound, length, threshold_length = (
        factor[BOUND] + thresholds[BOUND],
        stride(factor) >> 1,
        stride(thresholds) >> 1,
    )
    limbs = limbs_for(bound) if factor[LIMBS] else 0
    zero, one = products, offset(products, max(limbs, 1))
    low, high = 0, thresholds[ROWS]
    while low < high:
        middle = (low + high) >> 1
        threshold = offset(thresholds, FACTOR_HEADER + middle * stride(thresholds) + 1)
        clear(products, 2 * max(limbs, 1))
        add_product(
            zero, limbs, offset(row, 1), factor[LIMBS], offset(threshold, threshold_length), thresholds[LIMBS]
        )
        add_product(one, limbs, offset(row, 1 + length), factor[LIMBS], threshold, thresholds[LIMBS])
        side = compare(one, zero, limbs, bound + 4)
        if side == UNSURE:
            return -1
        if not side:
            return int(2 * middle + 1)
        low, high = (middle + 1, high) if side > 0 else (low, middle)
    return 2 * low


@inner
def find_cases(
    agent: Records,
    degree: int,
    kind: Words,
    factor: Words,
    variables: Records,
    observed: Words,
    cases: Words,
    room: int,
    control: Words,
) -> int:
    """Each row's case as far as its level and its margin decide that, or IMPOSSIBLE."""
    thresholds, limbs, step = thresholds_of(kind), factor[LIMBS], stride(factor)
    widest, levels = cases_of(kind)[WIDEST_MARGIN], 2 * thresholds[ROWS] + 1
    if lacks(room, factor[ROWS] + step + stride(thresholds) + 2, control):
        return NO_ROOM
    for i in range(factor[ROWS]):
        if control[STOP]:
            return OVER_WORK
        row, level, margin = offset(factor, FACTOR_HEADER + i * step), 0, -degree
        if is_zero(offset(row, 1), 2 * limbs):
            cases[i] = IMPOSSIBLE
            continue
        if not agent.rounded and is_faint(offset(row, 1), limbs) and is_faint(offset(row, 2), limbs):
            return IN_DOUBT
        if agent.decided != LEVELS_IN_PYTHON:
            level = _level(factor, row, thresholds, offset(cases, factor[ROWS]))
            if level < 0:
                return IN_DOUBT
        for j in range(control[OBSERVED] if widest else 0):
            margin += 2 * variables[observed[j]].votes * (row[0] >> variables[observed[j]].position & 1)
        cases[i] = (min(max(margin, -widest), widest) + widest) * levels + level
    return DONE
