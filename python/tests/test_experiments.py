"""Settling and sweeping, against a Life that is written in NumPy, and Ctrl+C."""

import pickle
import signal
import threading
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from test_worlds import numpy_life

from teralife import World, sweep


def numpy_settling(cells, **rule):
    """The first generation that comes again, its period, and its cells."""
    seen = {}
    while (key := cells.astype(np.uint8).tobytes()) not in seen:
        seen[key] = len(seen)
        cells = numpy_life(cells, 1, **rule)
    return seen[key], len(seen) - seen[key], cells


@pytest.mark.parametrize("engine", ["cpu", "gpu"])
def test_a_torus_settles_when_numpy_says_and_identify_says_that_it_differs(engine):
    world = World(size=32, seed=1, engine=engine)
    generation, period, cells = numpy_settling(world.to_numpy())
    found = world.identify()
    assert found["lifespan"] == 1423 and "plane" in found["note"] and "settle" in found["note"]
    assert world.settle() == (generation, period) and generation == 214
    assert world.generation == generation + period and np.array_equal(world.to_numpy(), cells)
    assert "note" not in World("glider").identify()


def test_settling_starts_from_the_present_cells_and_generation():
    world = World(size=20, seed=2, edges="dead").step(9).paste("r-pentomino", 3, 3)
    since, period, _ = numpy_settling(world.to_numpy(), wrap=False)
    assert world.settle(since + period - 1) is None
    assert world.generation == 9 + since + period - 1
    assert world.settle() == (9 + since + period - 1, period)


def test_on_the_plane_the_lifespans_are_the_published_ones():
    assert World("acorn").settle().generation == 5206
    assert World("diehard").settle() == (130, 1)
    assert World("r-pentomino").settle(until_stable="population").generation == 1103
    assert World("blinker").step(2**100).settle() == (2**100, 2)
    assert World("gosper-gun").settle(300) is None


def test_each_run_of_a_sweep_is_what_numpy_finds():
    runs = sweep(
        size=[12, (9, 14)],
        density=np.linspace(0.2, 0.4, 3),
        rule=["Life", "B36/S23"],
        seed=range(3),
        until_stable=True,
    )
    assert len(runs) == 2 * 3 * 2 * 3
    for run in runs:
        shape = (run["height"], run["width"])
        first = World(size=shape, density=run["density"], seed=run["seed"]).to_numpy()
        birth = (3,) if run["rule"] == "B3/S23" else (3, 6)
        since, period, cells = numpy_settling(first, birth=birth)
        assert (run["stable_since"], run["period"], run["population"]) == (
            since,
            period,
            cells.sum(),
        )

    groups = pd.DataFrame(runs).groupby(["rule", "width", "density"], sort=False)["stable_since"]
    summary = pd.DataFrame(pickle.loads(pickle.dumps(runs)).summary)
    assert summary["density"][:3].tolist() == [0.2, 0.3, 0.4]
    assert np.allclose(summary["stable_since_mean"], groups.mean())
    assert np.allclose(summary["stable_since_stderr"], groups.sem())


def test_a_sweep_adds_only_the_missing_runs_to_its_file(tmp_path):
    path = tmp_path / "runs.csv"
    settings = {"size": "8..16", "density": "10%,20%", "generations": 5, "output": path}
    sweep(runs=2, **settings)
    before = path.read_text()
    runs = sweep(runs=3, **settings)
    assert path.read_text().startswith(before)
    table = pd.read_csv(path)
    assert len(table) == len(runs) == 12 and table.columns.tolist() == list(runs[0])


def texts_in(plot):
    return [text.strip() for text in ElementTree.fromstring(plot.data).itertext() if text.strip()]


def test_the_settling_time_is_plotted_on_labelled_logarithmic_axes(tmp_path):
    runs = sweep(size=[8, 16, 64], runs=5, until_stable=True)
    plot = runs.plot("settling_time")
    labels = {"width (log scale)", "settling time in generations (log scale)", "10", "50", "100"}
    assert labels <= set(texts_in(plot))
    dots = ElementTree.fromstring(plot.data).findall("{*}circle")
    for pixel, column in [("cx", "width"), ("cy", "stable_since_mean")]:
        pixels = [float(dot.get(pixel)) for dot in dots if dot.get("r") == "2"]
        logs = np.log([row[column] for row in runs.summary])
        assert np.allclose(np.polyval(np.polyfit(logs, pixels, 1), logs), pixels, atol=1)
    plot.save(tmp_path / "time.svg")
    assert "final density" in texts_in(runs.plot())


def test_a_plot_says_which_means_it_cannot_show():
    runs = sweep(size=[8, 64], runs=3, until_stable=True, generations=200)
    assert any("Not shown: 1 point" in text for text in texts_in(runs.plot("settling_time")))
    with pytest.raises(ValueError, match="more generations"):
        sweep(size=64, runs=3, until_stable=True, generations=9).plot("settling_time")


@pytest.mark.parametrize(
    ("act", "error", "cause"),
    [
        (lambda: sweep(size=8), TypeError, "until_stable"),
        (lambda: sweep(size=(8, 16), generations=1), ValueError, "two sizes"),
        (lambda: sweep(size=[], generations=1), ValueError, "at least one size"),
        (lambda: sweep(density=30, generations=1), ValueError, "30%"),
        (lambda: sweep(density=float("nan"), generations=1), ValueError, "density"),
        (lambda: sweep(seed=1, runs=2, generations=1), ValueError, "not both"),
        (lambda: sweep(seed=range(10**12), generations=1), MemoryError, "limited"),
        (lambda: sweep(runs=10**4, density="0..1:0.001", generations=1), MemoryError, "limit"),
        (lambda: sweep(rule="Life:T8,8", generations=1), ValueError, "suffix"),
        (lambda: sweep(edges="none", generations=1), ValueError, "bounded"),
        (lambda: sweep(engine="hashlife", generations=1), ValueError, "bounded"),
        (lambda: sweep(until_stable="cells"), ValueError, "population"),
        (lambda: sweep(size=8, generations=1).plot("settling_time"), ValueError, "until stable"),
        (lambda: sweep(size=8, generations=1).plot("age"), ValueError, "settling_time"),
        (lambda: World("block").settle(-1), ValueError, "0 or more"),
    ],
)
def test_a_mistake_is_the_usual_error_and_names_no_flag(act, error, cause):
    with pytest.raises(error, match=cause) as raised:
        act()
    assert "--" not in str(raised.value)


def after_a_moment(act, *arguments):
    threading.Timer(0.3, act, arguments).start()


@pytest.mark.parametrize(
    "call",
    [
        lambda world: world.settle(2**60),
        lambda world: world.identify(2**60),
        lambda world: World("gosper-gun").step(15 * 10**7).census(),
        lambda world: sweep(size=64, rule=world.rule, generations=2**60),
    ],
)
def test_ctrl_c_ends_a_call_that_would_take_hours_and_leaves_the_world_as_it_was(call):
    world = World(size=256, seed=1, rule="B34/S34", engine="cpu")
    first = world.copy()
    with pytest.raises(KeyboardInterrupt):
        after_a_moment(signal.raise_signal, signal.SIGINT)
        call(world)
    assert world == first and world.generation == 0


def test_a_change_that_is_made_while_a_world_settles_is_not_lost():
    world = World(size=256, seed=1, rule="B34/S34", engine="cpu")
    has_ended = threading.Event()

    def keep_drawing():
        while not has_ended.is_set():
            world[0, 0] = 1

    thread = threading.Thread(target=keep_drawing)
    thread.start()
    try:
        with pytest.raises(RuntimeError, match="changed while"):
            for _ in range(100):
                world.settle(20_000)
    finally:
        has_ended.set()
        thread.join()
