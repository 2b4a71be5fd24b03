"""What all kernels on tables share: sizes, hash indexes, and the checks of room and work."""

from ...compiled import inner
from ...words import Words, shift_down, wrapping_product
from .layout import (
    LIMBS,
    NEEDED,
    ROWS,
    TABLE_HEADER,
    WORK_LEFT,
)

_GOLDEN = 0x9E3779B97F4A7C15 - 2**64
CALL_WORK = 16  # work is counted in products of two float rows


@inner
def stride(table: Words) -> int:
    """The words in a row."""
    return int(1 + 2 * max(table[LIMBS], 1))


@inner
def table_size(table: Words) -> int:
    return int(TABLE_HEADER + table[ROWS] * stride(table))


@inner
def index_shape(mask: int, keys: int) -> tuple[int, int]:
    """The slots of an index for some keys under a mask, and its hash shift: 0 if a key is its own slot."""
    slots, shift = 4, 62
    while slots < 2 * keys:
        slots, shift = 2 * slots, shift - 1
    return (mask + 1, 0) if mask < 2 * slots else (slots, shift)


@inner
def first_slot(key: int, shift: int) -> int:
    return shift_down(wrapping_product(key, _GOLDEN), shift) if shift else key


@inner
def find_slot(index: Words, shift: int, keys: Words, step: int, mask: int, key: int) -> int:
    """The slot that holds 1 + the row whose masked key is ``key``, or the empty slot for it."""
    slot = first_slot(key, shift)
    if shift:
        while index[slot] and keys[(index[slot] - 1) * step] & mask != key:
            slot = (slot + 1) & shift_down(-1, shift)
    return slot


@inner
def lacks(room: int, needed: int, control: Words) -> bool:
    """Whether there is too little room. If so, the words that are missing are noted."""
    if needed > room:
        control[NEEDED] = needed - room
    return needed > room


@inner
def affords(work: int, control: Words) -> bool:
    """Take work from the allowance, if it has that much."""
    enough = bool(work <= control[WORK_LEFT])
    control[WORK_LEFT] -= work * enough
    return enough
