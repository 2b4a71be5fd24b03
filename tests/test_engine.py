"""Each of the engine's methods against the oracle. Thresholds are lowered for small networks."""

import random
from collections import Counter
from fractions import Fraction

import oracle
import pytest

from bayeslearn.enumeration.solving import enumerate_network
from bayeslearn.exact import elimination, engine, folding_run, solver, sweep
from bayeslearn.exact.engine import solve_network
from bayeslearn.exact.limits import OutOfWork
from bayeslearn.exact.race import Race
from bayeslearn.exact.shortcut import SweepShortcut
from bayeslearn.exact.workspace import UNLIMITED, Workspace
from bayeslearn.model import Setting
from bayeslearn.network import Network

METHODS = ("tree", "forward", "folding", "sweep")


def solve(sees, exact=True, **options):
    network = Network.from_sees(sees)
    return solve_network(network, Setting.parse(network.labels, **options), exact=exact)


def lower_thresholds(monkeypatch):
    for module, name, value in [
        (engine, "_SHORT_INTEGER_BITS", 0),
        (solver, "_CHEAP_WORK", 0),
        (solver, "_FOLD_FROM_OBSERVED", 0),
        (folding_run, "_FOLD_FROM_ROWS", 0),
        (elimination, "_MOST_KEPT", 3),
        (sweep, "_FOLD_FROM_WIDTH", 0),
        (sweep, "_SMALLEST_GROUP", 2),
        (sweep, "_SMALLEST_BATCH", 1),
        (sweep, "_GROUP_WORTH_INTEGERS", 3),
    ]:
        monkeypatch.setattr(module, name, value)


def force(monkeypatch, rng, methods):
    """Give each agent to one of the methods at random, and count what happens."""
    lower_thresholds(monkeypatch)
    used, observe = Counter(), SweepShortcut.observe

    def by_sweep(self, seen, turn, arithmetic):
        chosen = rng.choice(methods) == "sweep"
        return observe(self, seen, turn, arithmetic, last_resort=True) if chosen else None

    def by_one_method(self, offered, *_):
        with self.workspace.allowing(UNLIMITED):
            return offered[rng.choice([name for name in methods if name in offered] or ["tree"])]()

    def counted(fold):
        def call(*arguments):
            folded = fold(*arguments)
            used["folds"] += folded is not None
            return folded

        return call

    monkeypatch.setattr(SweepShortcut, "observe", by_sweep)
    monkeypatch.setattr(Race, "run", by_one_method)
    for module in (sweep, folding_run):
        monkeypatch.setattr(module, "fold", counted(module.fold))
    return used


def random_network(rng, size):
    """A random graph, or one of two or three types of agent, which has much to fold."""
    if rng.random() < 0.5:
        return oracle.random_sees(rng, size, rng.choice([0.2, 0.5, 0.9]))
    types = [rng.choice([0, 0, 0, 1, 2]) for _ in range(size)]
    links = {(a, b): rng.random() < (0.8 if a != b else 0.3) for a in range(3) for b in range(3)}
    return [[u for u in range(v) if links[types[u], types[v]]] for v in range(size)]


def check_queries(rng, solved, law, size, prior):
    agents = rng.sample(range(size), rng.randint(1, size))
    expected = Counter()
    for (theta, actions), chance in law.items():
        expected[tuple(actions[v] for v in agents), theta] += chance / (prior if theta else 1 - prior)
    patterns, weights, denominator = solved.joint(agents, 2**size)
    found = {
        (pattern, theta): Fraction(pair[theta], denominator)
        for pattern, pair in zip(patterns, weights, strict=True)
        for theta in (0, 1)
        if pair[theta]
    }
    assert found == expected
    for pattern in (rng.choice(patterns), tuple(rng.randrange(2) for _ in agents)):
        likelihoods = solved.likelihoods(dict(zip(agents, pattern, strict=True)))
        assert likelihoods == (expected[pattern, 0], expected[pattern, 1])
    counts = [0] * (size + 1)
    for (theta, actions), chance in law.items():
        counts[actions.count(theta)] += chance
    assert solved.correct_counts() == counts


@pytest.mark.parametrize("methods", [*((name,) for name in METHODS), METHODS], ids="+".join)
def test_methods_agree_with_the_oracle(monkeypatch, methods):
    rng = random.Random("".join(methods))
    used = force(monkeypatch, rng, methods)
    for _ in range(60):
        size = rng.randint(2, 9)
        sees, options = random_network(rng, size), oracle.random_options(rng, size)
        law = oracle.histories(sees, **options)
        expected = [sum(p for (theta, actions), p in law.items() if actions[v] == theta) for v in range(size)]
        for exact in (True, False):
            solved = solve(sees, exact, **options)
            assert solved.qualities == (expected if exact else pytest.approx(expected, abs=1e-13))
            check_queries(rng, solved, law, size, options["prior"])
    assert bool(used["folds"]) == bool({"folding", "sweep"} & set(methods))


@pytest.mark.parametrize("seed", range(30))
def test_methods_agree_with_each_other_on_long_integers(monkeypatch, seed):
    rng = random.Random(seed)
    sees, options = random_network(rng, 18), oracle.random_options(rng, 18)
    options["q"] = rng.choice([options["q"], Fraction(7, 10) + Fraction(1, 10**25)])
    expected = solve(sees, **options).qualities
    force(monkeypatch, rng, METHODS)
    assert solve(sees, **options).qualities == expected
    assert solve(sees, False, **options).qualities == pytest.approx(expected, abs=1e-13)


@pytest.mark.parametrize("short_bits", [0, 128])
def test_floats_leave_no_rule_to_rounding(monkeypatch, short_bits):
    monkeypatch.setattr(engine, "_SHORT_INTEGER_BITS", short_bits)
    rng = random.Random(short_bits)
    for _ in range(60):
        sees, options = random_network(rng, 20), oracle.random_options(rng, 20)
        floats, expected = solve(sees, False, **options), solve(sees, **options)
        assert floats.qualities == pytest.approx(expected.qualities, abs=1e-13)
        for v in range(20):
            found, chances = floats.lean_probabilities(v), expected.lean_probabilities(v)
            assert found == {leans: pytest.approx(pair, abs=1e-13) for leans, pair in chances.items()}


def test_the_sweep_folds_a_group_and_then_loses_the_race():
    blocks = [block for block, size in enumerate([2, 11, 11, 8, 5, 3]) for _ in range(size)]
    links = {(0, 1), (0, 4), (0, 5), (1, 2), (1, 4), (1, 5), (2, 3), (2, 4), (2, 5), (3, 5), (5, 5)}
    sees = [[u for u in range(v) if (blocks[u], blocks[v]) in links] for v in range(40)]
    qualities = solve(sees, q="0.6").qualities
    assert set(qualities[24:32]) == {solve(sees[:25], q="0.6").qualities[24]}
    assert qualities == pytest.approx(solve(sees, False, q="0.6").qualities, abs=1e-13)


@pytest.mark.parametrize("seed", range(40))
def test_the_race_may_stop_any_method_at_any_point(monkeypatch, seed):
    rng = random.Random(seed)
    sees, options = random_network(rng, 15), oracle.random_options(rng, 15)
    network = Network.from_sees(sees)
    expected = enumerate_network(network, Setting.parse(network.labels, **options), exact=True, memory=None)
    lower_thresholds(monkeypatch)
    charge = Workspace.charge

    def charge_or_fail(self, work):
        if self.work_left < 10**8 and rng.random() < 0.03:
            raise OutOfWork
        charge(self, work)

    monkeypatch.setattr(Workspace, "charge", charge_or_fail)
    solved = solve(sees, **options)
    assert solved.qualities == list(expected.qualities)
    assert all(solved.lean_probabilities(v) == expected.lean_probabilities(v) for v in range(15))
