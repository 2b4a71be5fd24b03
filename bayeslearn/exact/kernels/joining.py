"""The one operation on factors: multiply two, and sum variables out."""

from ...compiled import inner
from ...words import Words, count_ones, highest_bit, offset, prefetch
from .factors import CALL_WORK, affords, factor_size, find_slot, first_slot, index_shape, lacks, stride
from .layout import (
    BOUND,
    COUNTER,
    DONE,
    FACTOR_HEADER,
    FORM,
    HALVED,
    LIMBS,
    MASK,
    NO_ROOM,
    OVER_WORK,
    PLAIN,
    ROWS,
    STOP,
    SYMMETRIC,
)
from .weights import add_row_products, clear, limbs_for

_ROW_BITS = 0xFFFFFFFF
_BATCH = 64
_CACHED_ROWS = 4096
_CACHED_PAIRS = 2**20
_HALVE_FROM_ROWS = 12


@inner
def _unhalve(half: Words, out: Words) -> None:
    """Write out a halved factor in full. The two may be the same."""
    rows, step, size = half[ROWS], stride(half), factor_size(half)
    for i in range(size):
        out[i] = half[i]
    for i in range(rows):
        row, mirror = offset(out, FACTOR_HEADER + i * step), offset(out, size + i * step)
        mirror[0] = row[0] ^ out[MASK]
        for j in range(1, 1 + (step >> 1)):
            mirror[j], mirror[j + (step >> 1)] = row[j + (step >> 1)], row[j]
    out[ROWS], out[FORM] = 2 * rows, SYMMETRIC


@inner
def _match(
    a: Words,
    b: Words,
    shared: int,
    skip: int,
    heads: Words,
    shift: int,
    chain: Words,
    place: Words,
    triples: Words,
) -> int:
    """List the next pairs of rows that agree where the factors overlap, each with its joined key."""
    a_rows, a_step, b_rows, b_step = offset(a, FACTOR_HEADER), stride(a), offset(b, FACTOR_HEADER), stride(b)
    end, at, j, count = a[ROWS] * a_step, place[0], place[1], 0
    while at < end:
        key = a_rows[at]
        if not j and not key & skip:
            j = heads[first_slot(key & shared, shift)] & _ROW_BITS
        while j and count < 3 * _BATCH:
            other = b_rows[(j - 1) * b_step]
            triples[count], triples[count + 1], triples[count + 2] = (
                at,
                (j - 1) * b_step,
                key + (other & ~shared),
            )
            count += 0 if (key ^ other) & shared else 3
            j = chain[j - 1]
        if j:
            break
        at += a_step
    place[0], place[1] = at, j
    return count // 3


@inner
def _place(
    triples: Words, count: int, out: Words, pivot: int, index: Words, shift: int, summing: bool
) -> None:
    """Turn each triple's key into twice the offset of its row in ``out``, plus 1 if the row mirrors it."""
    out_rows, step, mask, rows = offset(out, FACTOR_HEADER), stride(out), out[MASK], out[ROWS]
    if summing and rows > _CACHED_ROWS:  # the cache misses of a whole batch then overlap
        for ahead in range(2):
            for i in range(count):
                key = triples[3 * i + 2]
                slot = offset(index, first_slot((~key if key & pivot else key) & mask, shift))
                prefetch(offset(out_rows, (slot[0] - 1) * step) if ahead else slot)
    for i in range(count):
        mirrored = int(triples[3 * i + 2] & pivot != 0)
        key = out_rows[rows * step] = (triples[3 * i + 2] ^ -mirrored) & mask
        row = rows + 1
        if summing:
            slot = find_slot(index, shift, out_rows, step, mask, key)
            row = index[slot] = index[slot] or row
        rows += row > rows
        triples[3 * i + 2] = 2 * (row - 1) * step + mirrored
    out[ROWS] = rows


@inner
def _match_all(a: Words, b: Words, shared: int, skip: int, triples: Words) -> int:
    """As ``_match``, for factors so small that trying every pair beats an index."""
    a_step, b_step, count = stride(a), stride(b), 0
    for at in range(0, a[ROWS] * a_step, a_step):
        key = a[FACTOR_HEADER + at]
        for j in range(b[ROWS]):
            other = b[FACTOR_HEADER + j * b_step]
            triples[count], triples[count + 1], triples[count + 2] = at, j * b_step, key + (other & ~shared)
            count += 0 if (key ^ other) & shared | key & skip else 3
    return count // 3


@inner
def _chain_rows(a: Words, b: Words, shared: int, skip: int, heads: Words, shift: int, chain: Words) -> int:
    """Chain b's rows by slot. A head also counts its chain, which gives a bound on the pairs."""
    a_step, b_step, pairs = stride(a), stride(b), 0
    for j in range(b[ROWS]):
        slot = first_slot(b[FACTOR_HEADER + j * b_step] & shared, shift)
        chain[j] = heads[slot] & _ROW_BITS
        heads[slot] = ((heads[slot] >> 32) + 1) << 32 | j + 1
    for i in range(a[ROWS]):
        key = a[FACTOR_HEADER + i * a_step]
        pairs += (heads[first_slot(key & shared, shift)] >> 32) * (key & skip == 0)
    return pairs


@inner
def _multiply(a: Words, b: Words, mask: int, halving: bool, out: Words, room: int, control: Words) -> int:
    """With ``halving``, half of a's rows stand for all, and the result is a halved factor."""
    a_rows, a_step, b_rows = offset(a, FACTOR_HEADER), stride(a), offset(b, FACTOR_HEADER)
    shared, summed = a[MASK] & b[MASK] & ~control[COUNTER], (a[MASK] | b[MASK]) ^ mask | control[COUNTER]
    skip, pivot = (highest_bit(a[MASK]), highest_bit(mask)) if halving else (0, 0)
    head_slots, head_shift = index_shape(shared, 2 * b[ROWS])
    scratch, small = head_slots + b[ROWS] + 3 * _BATCH + 5, a[ROWS] * b[ROWS] <= _BATCH
    if lacks(room, FACTOR_HEADER + scratch, control):
        return NO_ROOM
    room -= scratch
    place = offset(out, room)
    heads, chain = offset(place, 2), offset(place, 2 + head_slots)
    triples = offset(chain, b[ROWS])
    if small:
        pairs, place[0] = _match_all(a, b, shared, skip, triples), a[ROWS] * a_step
    else:
        clear(place, 2 + head_slots)
        pairs = _chain_rows(a, b, shared, skip, heads, head_shift, chain)
    work = CALL_WORK + a[ROWS] // 2 + min(pairs, 2**34) * (1 + a[LIMBS] * b[LIMBS] // 4)
    if not affords(work * (3 if pairs > _CACHED_PAIRS else 1), control):
        return OVER_WORK

    most_rows = min(pairs, 1 << min(count_ones(mask ^ pivot), 40))
    slots, shift = index_shape(mask ^ pivot, most_rows if summed else 0)
    bound = a[BOUND] + b[BOUND]
    limbs = limbs_for(bound) if a[LIMBS] else 0
    if not limbs:
        bound += 1 + min(pairs, 1 << min(count_ones(summed), 40))
    out[ROWS], out[LIMBS], out[MASK], out[BOUND] = 0, limbs, mask, bound
    out[FORM] = HALVED if halving else min(a[FORM], b[FORM])
    out_rows, step = offset(out, FACTOR_HEADER), stride(out)
    if lacks(room, FACTOR_HEADER + slots + 1, control):
        return NO_ROOM
    room -= FACTOR_HEADER + slots + 1
    index, cleared = offset(out_rows, room + 1), 0
    clear(index, slots)
    while True:
        count = pairs if small else _match(a, b, shared, skip, heads, head_shift, chain, place, triples)
        reach = min(out[ROWS] + count, most_rows) * step
        if reach > room:
            return NO_ROOM
        if control[STOP]:
            return OVER_WORK
        clear(offset(out_rows, cleared), reach - cleared)
        cleared = max(reach, cleared)
        _place(triples, count, out, pivot, index, shift, summed != 0)
        add_row_products(triples, count, out_rows, limbs, a_rows, a[LIMBS], b_rows, b[LIMBS])
        if place[0] >= a[ROWS] * a_step:
            return DONE


@inner
def join(a: Words, b: Words, keep: int, in_full: bool, out: Words, room: int, control: Words) -> int:
    """Multiply the rows that agree on the shared positions, and add up those that agree on ``keep``.

    The result may be a halved factor, unless it is wanted ``in_full``.
    """
    if a[ROWS] << (a[FORM] == HALVED) < b[ROWS] << (b[FORM] == HALVED):
        a, b = b, a
    mask = (a[MASK] | b[MASK]) & (keep | control[COUNTER])
    halving = (
        mask != 0 and min(a[FORM], b[FORM]) != PLAIN and (a[FORM] == HALVED or a[ROWS] >= _HALVE_FROM_ROWS)
    )
    for needed_in_full in (True, not halving):  # b, then a
        if needed_in_full and b[FORM] == HALVED:
            if lacks(room, 2 * factor_size(b), control):
                return NO_ROOM
            room -= 2 * factor_size(b)
            _unhalve(b, offset(out, room))
            b = offset(out, room)
        a, b = b, a
    status = _multiply(a, b, mask, halving, out, room, control)
    if status == DONE and halving and in_full:
        if lacks(room, 2 * factor_size(out), control):
            return NO_ROOM
        _unhalve(out, out)
    return status
