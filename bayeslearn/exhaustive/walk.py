"""The census kernels.

``walk`` finds the joint law of all agents but the last, for a run of graphs that share prefixes.
``last_gains`` then tries every set that the last agent could see. Each marginal is one sum away
from a larger one, so k earlier agents cost 3^k additions, done for many prefixes in vector lanes.

An agent's quality is P(theta = 0) plus its *gain*: the sum, over the observations and signals on
which it plays 1, of P(those, theta = 1) - P(those, theta = 0). All weights are whole numbers.
"""

from ..compiled import Ints, inner, lean_kernel
from ..words import count_ones

LANES = 32


@inner
def _majority_halves(ones: int, voters: int, signal: int, actions: Ints) -> int:
    lean = 2 * (ones + signal) - voters - 1
    return int(actions[2 * ((lean > 0) + (lean >= 0)) + signal])


@inner
def _add_agent(
    law: Ints, seen: Ints, agent: int, mask: int, likelihoods: Ints, actions: Ints, bayes: bool, coin: int
) -> None:
    """Extend the law of 2^agent patterns, kept from row 2^agent on, to the rows after them."""
    size = 1 << agent
    for theta in range(2):
        for pattern in range(size):
            seen[pattern, theta] = 0
        for pattern in range(size):
            seen[pattern & mask, theta] += law[size + pattern, theta]
    for pattern in range(size):
        view = pattern & mask
        plays_one_in_zero = plays_one_in_one = 0
        for signal in range(2):
            in_zero, in_one = likelihoods[agent, signal, 0], likelihoods[agent, signal, 1]
            if bayes:
                lean = seen[view, 1] * in_one - seen[view, 0] * in_zero
                halves = actions[2 * ((lean > 0) + (lean >= 0)) + signal]
            else:
                halves = _majority_halves(count_ones(view), count_ones(mask), signal, actions)
            share = halves >> (1 - coin)
            plays_one_in_zero += share * in_zero
            plays_one_in_one += share * in_one
        whole = (likelihoods[agent, 0, 0] + likelihoods[agent, 1, 0]) << coin
        for theta in range(2):
            plays_one = plays_one_in_one if theta else plays_one_in_zero
            law[2 * size + pattern, theta] = law[size + pattern, theta] * (whole - plays_one)
            law[3 * size + pattern, theta] = law[size + pattern, theta] * plays_one


@lean_kernel
def walk(
    masks: Ints,
    likelihoods: Ints,
    actions: Ints,
    bayes: bool,
    coin: int,
    stack: Ints,
    laws: Ints,
    right: Ints,
) -> None:
    """Fill ``laws[graph, pattern, theta]``, and ``right[agent, graph]`` in units of that agent's own law.

    ``stack[0]`` holds the law of each prefix of the current graph, with the prior in row 1.
    """
    agents, graphs = masks.shape
    law, seen = stack[0], stack[1]
    for graph in range(graphs):
        shared = graph > 0
        for agent in range(agents):
            shared = shared and masks[agent, graph] == masks[agent, graph - 1]
            if shared:
                right[agent, graph] = right[agent, graph - 1]
                continue
            _add_agent(law, seen, agent, masks[agent, graph], likelihoods, actions, bayes, coin)
            size = 1 << agent
            total = 0
            for pattern in range(size):
                total += law[2 * size + pattern, 0] + law[3 * size + pattern, 1]
            right[agent, graph] = total
        for pattern in range(1 << agents):
            for theta in range(2):
                laws[graph, pattern, theta] = law[(1 << agents) + pattern, theta]


@inner
def _sum_out(table: Ints, voters: int, position: int) -> None:
    """From the table of ``voters + 1`` agents, make that of all but the one at ``position``."""
    block = LANES << position
    for start in range(0, LANES << voters, block):
        target = table[(LANES << voters) + start :]
        zero = table[(2 * LANES << voters) + 2 * start :]
        one = zero[block:]
        for entry in range(block):
            target[entry] = zero[entry] + one[entry]


@inner
def _score(table: Ints, voters: int, signal: int, actions: Ints, bayes: bool, sums: Ints) -> None:
    """Twice the gain of one set and one signal, in each lane."""
    for lane in range(len(sums)):
        sums[lane] = 0
    for pattern in range(1 << voters):
        row = table[((1 << voters) + pattern) * LANES :]
        if bayes:
            for lane in range(len(sums)):
                sums[lane] += row[lane] + abs(row[lane])
            continue
        halves = _majority_halves(count_ones(pattern), voters, signal, actions)
        if halves:
            for lane in range(len(sums)):
                sums[lane] += row[lane] << (halves - 1)


@lean_kernel
def last_gains(
    laws: Ints,
    likelihood: Ints,
    signal: int,
    actions: Ints,
    bayes: bool,
    table: Ints,
    sums: Ints,
    gains: Ints,
) -> None:
    """Add to ``gains[graph, mask]`` twice the gain, on one signal, of a last agent that sees ``mask``."""
    graphs, size = gains.shape
    for first in range(0, graphs, LANES):
        lanes = min(LANES, graphs - first)
        for lane in range(lanes):
            for pattern in range(size):
                in_zero, in_one = laws[first + lane, pattern, 0], laws[first + lane, pattern, 1]
                table[(size + pattern) * LANES + lane] = in_one * likelihood[1] - in_zero * likelihood[0]
        # In falling order, the last table one size up is this mask's with its lowest gap filled.
        for mask in range(size - 1, -1, -1):
            voters = count_ones(mask)
            if mask < size - 1:
                _sum_out(table, voters, count_ones(mask ^ (mask + 1)) - 1)
            _score(table, voters, signal, actions, bayes, sums)
            for lane in range(lanes):
                gains[first + lane, mask] += sums[lane]
