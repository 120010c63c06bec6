"""Stepping, reading and writing, against a Life that is written in NumPy."""

import signal
import subprocess
import sys
import threading
import warnings

import numpy as np
import pytest

from teralife import World, search


def numpy_life(cells, generations, birth=(3,), survival=(2, 3), states=2, wrap=True):
    for _ in range(generations):
        alive = np.pad(cells == 1, 1, mode="wrap" if wrap else "constant")
        count = np.lib.stride_tricks.sliding_window_view(alive, (3, 3)).sum((2, 3)) - (cells == 1)
        lives = ((cells == 0) & np.isin(count, birth)) | ((cells == 1) & np.isin(count, survival))
        cells = np.where(lives, 1, np.where(cells == 0, 0, (cells + 1) % states))
    return cells


def soup(shape, states=2):
    return np.random.default_rng(1).integers(states, size=shape)


@pytest.mark.parametrize("engine", ["cpu", "gpu"])
@pytest.mark.parametrize(
    ("settings", "reference"),
    [
        ({}, {}),
        ({"rule": "HighLife", "edges": "dead"}, {"birth": (3, 6), "wrap": False}),
        ({"rule": "345/2/4"}, {"birth": (2,), "survival": (3, 4, 5), "states": 4}),
    ],
)
def test_a_grid_steps_as_numpy_does(engine, settings, reference):
    cells = soup((37, 203), reference.get("states", 2))
    world = World.from_numpy(cells, engine=engine, **settings).step(25)
    expected = numpy_life(cells, 25, **reference)
    assert np.array_equal(world.to_numpy(), expected)
    assert (world.generation, world.population) == (25, np.count_nonzero(expected))
    assert (world.engine, world.shape) == (engine, (37, 203))


@pytest.mark.parametrize("engine", ["sparse", "hashlife", "stream"])
def test_the_plane_steps_as_numpy_does(engine):
    cells = soup((20, 30))
    world = World.from_numpy(cells, edges="none", engine=engine).step(40)
    expected = numpy_life(np.pad(cells, 40), 40, wrap=False)
    assert np.array_equal(world[-40:60, -40:70], expected)
    rows, columns = np.nonzero(expected)
    assert world.bounds == (
        rows.min() - 40,
        columns.min() - 40,
        rows.max() - 39,
        columns.max() - 39,
    )
    assert np.array_equal(
        world.to_numpy(), expected[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
    )


@pytest.mark.parametrize("dtype", [bool, "i1", "u1", "<i2", ">u2", ">i4", "u8", "i8"])
def test_any_integer_type_order_and_stride_goes_in(dtype):
    cells = soup((300, 520)).astype(dtype)
    for view in [
        cells,
        np.asfortranarray(cells),
        cells.T,
        cells[::-2, 3::5],
        np.broadcast_to(cells[0], (4, 520)),
    ]:
        assert np.array_equal(World.from_numpy(view).to_numpy(), view)


KEYS = [
    np.s_[3, 4],
    np.s_[-1, -2],
    np.s_[2],
    np.s_[:, 5],
    np.s_[2:9, 60:99],
    np.s_[::-3, 70:2:-7],
    np.s_[5:5, :],
]


@pytest.mark.parametrize("key", KEYS)
def test_a_grid_is_indexed_as_its_array_is(key):
    cells = soup((12, 75), 3)
    world = World.from_numpy(cells, rule="/2/3")
    assert np.array_equal(world[key], cells[key])
    for value in [(cells[key] + 1) % 3, 2]:
        world[key] = cells[key] = value
        assert np.array_equal(world.to_numpy(), cells)


def test_numbers_have_no_limit_of_64_bits():
    gun = World("gosper-gun").step(30 * 10**30)
    assert (gun.generation, gun.population) == (30 * 10**30, 36 + 5 * 10**30)
    with pytest.raises(MemoryError):
        gun.to_numpy()

    glider = World("glider")
    before, (top, left, _, _) = glider.to_numpy(), glider.bounds
    glider.step(4 * 2**80)
    assert [abs(glider.bounds.top - top), abs(glider.bounds.left - left)] == [2**80, 2**80]
    assert np.array_equal(glider.to_numpy(), before)
    glider[-(2**90), 7] = 1
    assert (glider[-(2**90), 7], glider.population) == (1, 6)


def test_a_soup_is_set_by_its_seed():
    one, other = (
        World(size=(50, 80), density=0.3, seed=1, engine=engine) for engine in ["cpu", "gpu"]
    )
    assert one.digest == other.digest != World(size="80x50", density="30%", seed=2).digest
    assert World(size=50, cells=123).population == 123


@pytest.mark.parametrize("engine", ["auto", "cpu", "gpu"])
def test_a_pattern_is_on_the_plane_on_every_engine(engine):
    acorn = World("acorn", engine=engine).step(5206)
    assert (acorn.shape, acorn.edges, acorn.population) == (None, "none", 633)
    assert World("acorn", size=99, engine=engine).shape == (99, 99)


def test_a_history_pattern_keeps_its_states():
    text = "x = 6, y = 1, rule = LifeHistory\nABCDEF!"
    assert World(text).to_numpy().tolist() == [[1, 2, 3, 4, 5, 6]]
    assert World(text, rule="Life").to_numpy().tolist() == [[1, 0, 1, 0, 1]]


def test_a_tube_is_indexed_by_coordinates_and_wraps_on_its_bounded_side():
    tube = World("glider", rule="Life:T0,20").step(4 * 20 * 1000)
    assert (tube.shape, tube.bounds[:2]) == (None, (-1, 19_999))
    tube[15, 0] = 1
    assert tube[-5, 0] == 1


@pytest.mark.parametrize(
    ("act", "error", "cause"),
    [
        (lambda: World("glidr"), ValueError, "did you mean glider"),
        (lambda: World("glidr.rle_"), ValueError, "no file"),
        (lambda: World(size=8, rule="B9"), ValueError, "8 neighbours"),
        (lambda: World(size=8, engine="fast"), ValueError, "engine"),
        (lambda: World(size=8, density=0.3, cells=3), ValueError, "not both"),
        (lambda: World(size=8, densty=0.3), TypeError, "densty"),
        (lambda: World(size=2**30, engine="cpu"), MemoryError, "largest square"),
        (lambda: World(np.zeros((3, 3))), TypeError, "from_numpy"),
        (lambda: World.load("missing.rle"), FileNotFoundError, "missing.rle"),
        (lambda: World.from_numpy([1, 0]), ValueError, "2-D"),
        (lambda: World.from_numpy([[]]), ValueError, "2-D"),
        (lambda: World.from_numpy([[2]]), ValueError, "no state 2"),
        (lambda: World.from_numpy([[256]]), ValueError, "no state 256"),
        (lambda: World.from_numpy(np.int8([[-1]]), rule="/2/256"), ValueError, "no state -1"),
        (lambda: World.from_numpy([[0.5]]), TypeError, "float64"),
        (lambda: World(size=8).step(-1), ValueError, "0 or more"),
        (lambda: World(size=8).step(1.5), TypeError, "integer"),
        (lambda: World(size=8).step(2**64), OverflowError, "last generation"),
        (lambda: World(size=8)[8, 0], IndexError, "out of bounds"),
        (lambda: World(size=8).__setitem__(np.s_[:2, :2], [1, 0, 1]), ValueError, "shape"),
        (lambda: World(size=8).save("no/such/folder.rle"), FileNotFoundError, "such"),
        (lambda: World(size=8).save("world.doc"), ValueError, ".rle"),
    ],
)
def test_a_mistake_is_the_usual_error_and_names_no_flag(act, error, cause):
    with pytest.raises(error, match=cause) as raised:
        act()
    assert "--" not in str(raised.value)


def interrupt_when(is_ready):
    """Another thread can only ever be ready if the interpreter's lock is free."""

    def wait():
        while not is_ready():
            pass
        signal.raise_signal(signal.SIGINT)

    threading.Thread(target=wait, daemon=True).start()


def test_stepping_lets_other_threads_run_and_answers_ctrl_c():
    world = World(size=64, seed=1, engine="cpu")
    first = world.copy()
    with pytest.raises(KeyboardInterrupt):
        interrupt_when(lambda: world.generation > 0)
        world.step(2**62)
    assert world.digest == first.step(world.generation).digest


def test_the_other_long_calls_answer_ctrl_c():
    world = World(size=64, seed=1, engine="cpu")
    for call in [
        lambda: world.verify(2**62),
        lambda: world.animate(2**62, every=2**50),
        lambda: search(soups=2**60),
    ]:
        with pytest.raises(KeyboardInterrupt):
            threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
            call()
    assert world.generation == 0


def test_a_write_with_a_stride_keeps_the_ages_of_the_cells_between():
    world = World(size=16, density=0, max_age=4)
    world[4:6, 4:6] = 1
    world.step(3)[::15, ::-15] = [[1, 0], [0, 0]]
    assert (world[0, 15], world.population, world.step().population) == (1, 5, 0)


FORKING = """
import multiprocessing, sys, teralife

def job(seed):
    return teralife.World(size=1024, seed=seed, engine=sys.argv[1]).step(20).digest

first = job(1)
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply(job, [1]) == first)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks by default")
@pytest.mark.parametrize(("engine", "said"), [("cpu", "True"), ("gpu", "spawn")])
def test_a_forked_process_steps_or_says_why_it_cannot(engine, said):
    command = [sys.executable, "-c", FORKING, engine]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert said in ended.stdout + ended.stderr


HANDLER = """
import signal, sys, teralife
world = teralife.World(size=256, seed=1, rule="B34/S34", engine="cpu")
def handler(*_):
    sys.exit(f"population {world.population}")
signal.signal(signal.SIGALRM, handler)
signal.setitimer(signal.ITIMER_REAL, 0.3)
getattr(world, sys.argv[1])(10**9)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGALRM")
@pytest.mark.parametrize("method", ["verify", "animate", "settle", "identify"])
def test_a_signal_handler_can_use_the_world_during_a_long_call(method):
    command = [sys.executable, "-c", HANDLER, method]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert ended.stderr.startswith("population ")


INTERRUPTED_CHILD = """
import os, signal, sys, threading, teralife
world = teralife.World(size=256, seed=1, rule="B34/S34", engine="cpu").step()
if os.fork():
    os.wait()
    sys.exit()
threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    eval(sys.argv[1])
except KeyboardInterrupt:
    print("interrupted")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks by default")
@pytest.mark.parametrize(
    "call",
    [
        "world.verify(10**9)",
        "world.animate(10**9)",
        "teralife.search(soups=10**9)",
        "world.settle(10**9)",
        "teralife.sweep(size=64, rule=world.rule, generations=10**12)",
    ],
)
def test_a_forked_process_answers_ctrl_c(call):
    command = [sys.executable, "-c", INTERRUPTED_CHILD, call]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert ended.stdout == "interrupted\n"


def test_an_edited_pattern_is_not_saved_under_its_author_s_name(tmp_path):
    def saved(world, name):
        world.save(tmp_path / name)
        return (tmp_path / name).read_text()

    gun = World("gosper-gun").step(30)
    assert "#O Bill Gosper" in saved(gun, "gun.rle")
    gun[50, 50] = 1
    assert "Gosper" not in saved(gun, "edited.rle")

    (tmp_path / "pair.rle").write_text("#N Pair\n#O Someone\n2o!")
    pair = World.load(tmp_path / "pair.rle")
    pair[5, 5] = 1
    assert "#O Someone" in saved(pair, "pair.rle")
    derived = saved(pair.copy(), "other.rle")
    assert "#O" not in derived and "#C Built from Pair, by Someone" in derived


@pytest.mark.parametrize("name", ["glider.cells", "glider.png"])
def test_an_export_does_not_replace_the_file_that_the_world_came_from(tmp_path, name):
    path = tmp_path / name
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        World("glider").save(path)
    before, world = path.read_bytes(), World.load(path)
    assert world.population == 5
    with pytest.raises(ValueError, match="came from"):
        world.step().save(path)
    assert path.read_bytes() == before
