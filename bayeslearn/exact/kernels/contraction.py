"""Runs a plan."""

from ...compiled import inner
from ...words import Words, offset
from .joining import join
from .layout import DONE, LEAVES, Records
from .loading import load
from .tables import table_size


@inner
def contract(
    pool: Words, variables: Records, steps: Records, palettes: Words, space: Words, room: int, control: Words
) -> int:
    """Join a plan's tables depth first on a stack, and leave the result at the start of ``space``."""
    leaves = control[LEAVES]
    step = root = 2 * leaves - 2
    top = 0
    while True:
        while step >= leaves:
            step = steps[step].left
        status = load(
            offset(pool, steps[step].node), variables, palettes, offset(space, top), room - top, control
        )
        if status != DONE:
            return status
        steps[step].at = top
        top += table_size(offset(space, top))
        while step != root and steps[steps[step].parent].right == step:
            right, step = offset(space, steps[step].at), steps[step].parent
            at = steps[step].at = steps[steps[step].left].at
            left, result = offset(space, at), offset(space, top)
            status = join(left, right, steps[step].keep, step == root, result, room - top, control)
            if status != DONE:
                return status
            top = at + table_size(result)
            for i in range(top - at):
                left[i] = result[i]
        if step == root:
            return DONE
        step = steps[steps[step].parent].right
