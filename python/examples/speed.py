"""Times teralife beside Life in NumPy and in SciPy, and arrays going in and out. It needs SciPy."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

import teralife
from teralife import World

Cells = NDArray[np.uint8]
SIDE, GENERATIONS = 4096, 20


def numpy_step(cells: Cells) -> Cells:
    columns = cells + np.roll(cells, 1, -2) + np.roll(cells, -1, -2)
    total = columns + np.roll(columns, 1, -1) + np.roll(columns, -1, -1)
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


def numpy_in_chunks(boards: Cells, generations: int, chunk_cells: int) -> Cells:
    """A chunk stays in the cache for all its generations, which is NumPy's fastest way."""
    stepped = np.empty_like(boards)
    count = max(1, chunk_cells // boards[0].size)
    for first in range(0, len(boards), count):
        chunk = boards[first : first + count]
        for _ in range(generations):
            chunk = numpy_step(chunk)
        stepped[first : first + count] = chunk
    return stepped


def time_boards(shape: tuple[int, int, int], generations: int) -> None:
    boards = np.random.default_rng(1).integers(0, 2, shape, np.uint8)
    own = partial(teralife.step, boards, generations, engine="cpu")
    peers = [partial(numpy_in_chunks, boards, generations, 1 << power) for power in (16, 18, 20)]
    if not np.array_equal(own(), peers[0]()):
        raise SystemExit("NumPy and teralife disagree")
    turns = [(seconds(own), seconds(peer)) for peer in peers]
    own_time, numpy_time = (min(times) for times in zip(*turns, strict=True))
    print(
        f"{shape} boards, {generations} generations: {own_time:.3f} s, "
        f"NumPy {numpy_time:.2f} s, {numpy_time / own_time:.1f} times as long"
    )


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
    time_boards((100_000, 32, 32), 5)
    time_boards((10_000, 32, 32), 100)
    time_boards((1_000_000, 7, 9), 1)
    time_boards((1000, 300, 300), 5)
    time_arrays()
