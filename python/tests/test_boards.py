"""`teralife.step`, against Life in NumPy and against `World`."""

import signal

import numpy as np
import pytest

import teralife
from teralife import World


def by_numpy(boards, generations, birth=(3,), survival=(2, 3), states=2, edges="torus"):
    _, height, width = boards.shape
    for _ in range(generations):
        alive = (boards == 1).astype(int)
        padded = np.pad(alive, ((0, 0), (1, 1), (1, 1)), "wrap" if edges == "torus" else "constant")
        around = [padded[:, y : y + height, x : x + width] for y in range(3) for x in range(3)]
        count = sum(around) - alive
        lives = (boards == 0) & np.isin(count, birth) | (boards == 1) & np.isin(count, survival)
        boards = np.where(lives, 1, np.where(boards == 0, 0, (boards.astype(int) + 1) % states))
    return boards


def random_boards(shape, states=2):
    return np.random.default_rng(1).integers(0, states, shape, np.uint8)


@pytest.mark.parametrize("edges", ["torus", "dead"])
@pytest.mark.parametrize(
    "shape", [(100, 32, 32), (33, 1, 1), (40, 2, 7), (3, 9, 5), (17, 150, 131), (9000, 5, 64)]
)
def test_life_is_as_in_numpy(shape, edges):
    boards = random_boards(shape)
    before = boards.copy()
    stepped = teralife.step(boards, 5, edges=edges)
    assert stepped.dtype == np.uint8
    assert np.array_equal(stepped, by_numpy(boards, 5, edges=edges))
    assert np.array_equal(boards, before)


@pytest.mark.parametrize("engine", ["cpu", "gpu"])
@pytest.mark.parametrize(
    "rule, birth, survival, states",
    [
        ("HighLife", (3, 6), (2, 3), 2),
        ("B017/S1", (0, 1, 7), (1,), 2),
        ("345/2/4", (2,), (3, 4, 5), 4),
        ("23/3/256", (3,), (2, 3), 256),
    ],
)
def test_other_rules_are_as_in_numpy(rule, birth, survival, states, engine):
    boards = random_boards((70, 12, 19), states) * random_boards((70, 12, 19))
    boards[:, ::2] %= 2
    stepped = teralife.step(boards, 7, rule=rule, engine=engine)
    assert np.array_equal(stepped, by_numpy(boards, 7, birth, survival, states))


@pytest.mark.parametrize(
    "settings",
    [
        {"rule": "B2-a/S12"},
        {"rule": "Bosco"},
        {"rule": "WireWorld"},
        {"edges": "klein"},
        {"rule": "B3/S23:P30,24"},
        {"rule": "B3/S23:K30*,24"},
    ],
)
def test_every_rule_and_edge_is_as_in_a_world(settings):
    boards = random_boards((20, 24, 30))
    expected = [World.from_numpy(board, **settings).step(4).to_numpy() for board in boards]
    assert np.array_equal(teralife.step(boards, 4, **settings), expected)


def test_boards_may_come_in_any_form():
    boards = random_boards((40, 8, 6))
    expected = by_numpy(boards, 1)
    for given in [boards.astype(bool), boards.astype(np.int64), boards.tolist()]:
        assert np.array_equal(teralife.step(given), expected)
    assert np.array_equal(teralife.step(np.asfortranarray(boards)), expected)
    assert np.array_equal(teralife.step(boards[::2, ::-1]), expected[::2, ::-1])
    assert np.array_equal(teralife.step(boards[0]), expected[0])
    assert np.array_equal(teralife.step(boards.reshape(4, 10, 8, 6)), expected.reshape(4, 10, 8, 6))
    assert np.array_equal(teralife.step(boards, 0), boards)
    assert teralife.step(boards[:0]).shape == (0, 8, 6)


@pytest.mark.parametrize(
    "boards, settings, error, words",
    [
        (np.zeros(9, int), {}, ValueError, "shape"),
        (np.zeros((3, 0, 4), int), {}, ValueError, "shape"),
        (np.zeros((3, 4, 4)), {}, TypeError, "float64"),
        (np.full((3, 4, 4), 2), {}, ValueError, "no state 2"),
        (np.full((99, 4, 4), 255, np.uint8), {}, ValueError, "no state 255"),
        (np.full((3, 4, 4), 257), {}, ValueError, "no state 257"),
        (np.full((3, 4, 4), -1), {}, ValueError, "no state -1"),
        (np.zeros((3, 4, 4), int), {"n": -1}, ValueError, "n must be 0 or more"),
        (np.zeros((3, 4, 4), int), {"edges": "none"}, ValueError, "edges"),
        (np.zeros((3, 4, 4), int), {"rule": "B9/S"}, ValueError, "rule"),
        (np.zeros((99, 4, 4), int), {"engine": "hashlife"}, ValueError, "'gpu' or 'cpu'"),
        (np.zeros((3, 4, 4), int), {"rule": ["Life", "Seeds"]}, TypeError, "one rule"),
        (World("glider"), {}, TypeError, "its own step"),
    ],
)
def test_a_mistake_is_named(boards, settings, error, words):
    with pytest.raises(error, match=words):
        teralife.step(boards, **settings)


@pytest.mark.parametrize("count", [1, 64])
def test_ctrl_c_ends_a_long_step(count):
    earlier = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.1)
    try:
        with pytest.raises(KeyboardInterrupt):
            teralife.step(random_boards((count, 64, 64)), 2**60, rule="B2/S", engine="cpu")
    finally:
        signal.signal(signal.SIGALRM, earlier)
