"""Times teralife beside Life in NumPy and in SciPy, and arrays going in and out. It needs SciPy."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from teralife import World

Cells = NDArray[np.uint8]
SIDE, GENERATIONS = 4096, 20


def numpy_step(cells: Cells) -> Cells:
    columns = cells + np.roll(cells, 1, 0) + np.roll(cells, -1, 0)
    total = columns + np.roll(columns, 1, 1) + np.roll(columns, -1, 1)
    lives: NDArray[np.bool_] = (total == 3) | ((total == 4) & cells.view(bool))
    return lives.view(np.uint8)


def scipy_step(cells: Cells) -> Cells:
    total = ndimage.convolve(cells, np.ones((3, 3), np.uint8), mode="wrap")
    lives: NDArray[np.bool_] = (total == 3) | ((total == 4) & cells.view(bool))
    return lives.view(np.uint8)


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def time_stepping() -> None:
    first = World(size=SIDE, density=0.5, seed=1)
    worlds = [first.copy() for _ in range(3)]
    own = min(seconds(partial(world.step, GENERATIONS)) for world in worlds)
    updates = SIDE**2 * GENERATIONS / 1e9
    print(f"teralife ({first.engine})  {updates / own:7.2f} G updates a second")
    for name, step in [("NumPy", numpy_step), ("SciPy", scipy_step)]:
        times = []
        for _ in range(3):
            cells, start = first.to_numpy(), time.perf_counter()
            for _ in range(GENERATIONS):
                cells = step(cells)
            times.append(time.perf_counter() - start)
            if not np.array_equal(cells, worlds[0].to_numpy()):
                raise SystemExit(f"{name} and teralife disagree")
        print(f"{name:14}  {updates / min(times):7.2f} G, {min(times) / own:.0f} times as long")


def time_arrays() -> None:
    world = World(size=16384, density=0.5, seed=1)
    cells = world.to_numpy()
    print(f"16384² out: {min(seconds(world.to_numpy) for _ in range(3)):.2f} s")
    arrays = {
        "uint8": cells,
        "bool": cells.view(bool),
        "Fortran's order": cells.T,
        "int64": cells.astype(np.int64),
    }
    for name, array in arrays.items():
        best = min(seconds(partial(World.from_numpy, array)) for _ in range(3))
        print(f"16384² in, {name}: {best:.2f} s")


if __name__ == "__main__":
    time_stepping()
    time_arrays()
