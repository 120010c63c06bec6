"""A world that can be stepped, read, changed and saved."""

from __future__ import annotations

import json
import os
import sys
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, SupportsIndex, TypedDict, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments, _indexing, _native, _process
from ._indexing import Axis, Key, RegionKey
from ._results import Bounds, Picture, Table

if TYPE_CHECKING:
    from typing_extensions import Unpack

_LAST_GENERATION_ON_A_GRID = 2**64 - 1
_LAST_GENERATION_ON_THE_PLANE = 2**10_000
# The library's limit on each side of a region that is read or written.
_LONGEST_SIDE = 2**30


class Settings(TypedDict, total=False):
    """The keywords of `World`."""

    size: SupportsIndex | tuple[SupportsIndex, SupportsIndex] | str | None
    density: float | str | None
    cells: SupportsIndex | None
    seed: SupportsIndex | None
    rule: str | None
    edges: str | None
    max_age: int | None
    engine: Literal["auto", "gpu", "cpu", "sparse", "hashlife", "stream"] | None
    adapter: str | Sequence[str] | None
    slabs: int | None
    memory: int | str | None


def _settings(given: Settings) -> list[tuple[str, str]]:
    if unknown := given.keys() - Settings.__annotations__.keys():
        raise TypeError(f"World got an unexpected keyword argument {unknown.pop()!r}")
    if given.get("density") is not None and given.get("cells") is not None:
        raise ValueError("give a density or a number of cells, not both")
    return _arguments.settings(given)


def _abbreviated(number: int) -> str:
    """A number in full, or as a power of two if it has more than 40 digits."""
    return str(number) if number < 10**40 else f"about 2**{number.bit_length() - 1}"


class World:
    """A Life world: a grid, or the unbounded plane.

    `pattern` is a built-in name, an apgcode, `soup:C1:ID`, a file's path, or a pattern's text.
    It is on the plane, unless its file or the settings give a size or edges. Without a pattern, the
    world is a random soup on a torus. The settings are the command line's flags:

    - `size`: one side, `(height, width)`, or text such as `"300x200"`, whose width comes first.
    - `density` or `cells`, and `seed`: how full a soup is, and which one.
    - `rule`, `max_age`: such as `rule="B36/S23"`.
    - `edges`: `"torus"`, `"dead"`, or `"none"` for the plane.
    - `engine`, `adapter`, `slabs`, `memory`: what steps it.

    `world[y, x]` reads and writes cells and slices of them. On a grid it counts as `to_numpy()`
    does, from the top-left cell. On the plane the numbers are coordinates, which may be negative.
    """

    # A pickle names the class, and must not depend on this file's name.
    __module__ = "teralife"

    def __init__(
        self, pattern: str | bytes | os.PathLike[str] | None = None, **settings: Unpack[Settings]
    ) -> None:
        pattern = _arguments.pattern(pattern)
        with _process.opening_adapters():
            native, notes = _native.World.build(pattern, _settings(settings))
            self._adopt(native)
        for note in notes:
            warnings.warn(note, stacklevel=2)

    def _adopt(self, native: _native.World) -> World:
        """Make this object the wrapper of a native world."""
        self._handle = native
        self._fixed = native.settings()
        self._note_gpu()
        return self

    def _note_gpu(self) -> None:
        if self._handle.has_a_gpu():
            _process.note_gpu()

    @contextmanager
    def _stepping(self) -> Iterator[None]:
        """An unbounded world may open a GPU while it steps, though a grid never does."""
        if self.shape:
            yield
            return
        try:
            with _process.opening_adapters():
                yield
        finally:
            self._note_gpu()

    @property
    def _world(self) -> _native.World:
        _process.check_not_forked()
        return self._handle

    @classmethod
    def from_numpy(cls, array: ArrayLike, **settings: Unpack[Settings]) -> World:
        """A torus of an array's shape, with its states: 0 is dead, and 1 is alive.

        With `edges="none"` it is the plane, and the array's first cell is at `[0, 0]`.
        """
        array = np.asarray(array)
        if array.ndim != 2 or array.size == 0:
            raise ValueError(
                f"a world needs a 2-D array with cells, not one of shape {array.shape}"
            )
        if needless := settings.keys() & {"size", "density", "cells", "seed"}:
            name = needless.pop()
            raise TypeError(f"from_numpy takes no {name}, since the array gives the cells")
        height, width = array.shape
        settings["size"] = (height, width)
        with _process.opening_adapters():
            world = cls.__new__(cls)._adopt(_native.World.empty(_settings(settings)))
        world[0:height, 0:width] = array
        return world

    @classmethod
    def load(cls, path: str | os.PathLike[str], **settings: Unpack[Settings]) -> World:
        """Open a file of any format that teralife reads. A setting overrides the file."""
        return cls(Path(path), **settings)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it as `.tlife`, `.rle`, `.mc`, `.cells`, `.lif`, `.l106`, `.apg` or `.png`.

        Only `.tlife` holds everything. A warning says what another format has left out. Such
        a format is refused if it would replace the file that the world came from.
        """
        output = _arguments.output_path(path)
        if output.suffix.lower() == ".png":
            self._world.check_picture(output)
            self.picture().save(output)
        elif note := self._world.save(output):
            warnings.warn(note, stacklevel=2)

    @property
    def shape(self) -> tuple[int, int] | None:
        """A grid's height and width. The plane has None, as has a strip with an unbounded side."""
        height, width = self._fixed.height, self._fixed.width
        return None if height is None or width is None else (height, width)

    @property
    def edges(self) -> str:
        """`torus`, `dead`, `none` for the plane, or a kind of twisted edge."""
        return self._fixed.edges

    @property
    def rule(self) -> str:
        """The rule's canonical spelling."""
        return self._fixed.rule

    @property
    def states(self) -> int:
        """How many states a cell can be in."""
        return self._fixed.states

    @property
    def seed(self) -> int | None:
        """The seed, if it began as a soup."""
        return self._fixed.seed

    @property
    def notes(self) -> list[str]:
        """What had to be assumed or passed over in making it."""
        return list(self._fixed.notes)

    @property
    def engine(self) -> str:
        """The name of the engine that steps it."""
        return self._world.engine()

    @property
    def generation(self) -> int:
        """The present generation."""
        return self._world.generation()

    @property
    def population(self) -> int:
        """The cells that are not dead. Dying ones count."""
        return self._world.population()

    @property
    def bounds(self) -> Bounds | None:
        """The rectangle around the cells, as `[y, x]` counts. None if there are no cells."""
        numbers = self._world.bounds()
        return None if numbers is None else Bounds(*numbers)

    @property
    def digest(self) -> str:
        """A fingerprint of the cells, which is the same on every engine and machine."""
        return self._world.digest()

    def step(self, generations: SupportsIndex = 1) -> World:
        """Step this world, and return it. After Ctrl+C it is whole, at an earlier generation."""
        left = _arguments.count("generations", generations, most=None)
        last = _LAST_GENERATION_ON_A_GRID if self.shape else _LAST_GENERATION_ON_THE_PLANE
        # The library checks every step. Only a huge one is worth reading the generation for here.
        if left >= 2**63 and self.generation + left > last:
            raise OverflowError(
                "the last generation is 2**64 - 1 on a grid, and 2**10000 on the plane"
            )
        # Python runs its signal handlers and its other threads between time slices.
        with self._stepping():
            while left:
                left = self._world.advance(left)
        return self

    def population_series(
        self, generations: SupportsIndex, every: SupportsIndex = 1
    ) -> dict[str, list[int]]:
        """Step it, and list `generation` and `population` now, at intervals and at the end."""
        last = self.generation + _arguments.count("generations", generations, most=None)
        every = _arguments.count("every", every, 1, most=None)
        series = {"generation": [self.generation], "population": [self.population]}
        while (now := series["generation"][-1]) < last:
            self.step(min(every, last - now))
            series["generation"].append(self.generation)
            series["population"].append(self.population)
        return series

    def to_numpy(self) -> NDArray[np.uint8]:
        """A copy of the states: all of a grid's, or on the plane those within `bounds`."""
        return self[:, :]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a world's cells cannot be had without a copy")
        return np.asarray(self.to_numpy(), dtype)

    def _axes(self, key: Key) -> tuple[Axis, Axis]:
        """The rows and the columns that an index means."""
        y, x = _indexing.split(key)
        if self.shape:
            return _indexing.on_grid(y, self.shape[0]), _indexing.on_grid(x, self.shape[1])
        # A slice with an open end goes to the pattern's bounds, which take time to find.
        is_open = any(
            isinstance(index, slice) and None in (index.start, index.stop) for index in (y, x)
        )
        bounds = self.bounds if is_open else None
        top, left, bottom, right = bounds or (0, 0, 0, 0)
        axes = _indexing.on_plane(y, top, bottom), _indexing.on_plane(x, left, right)
        if any(axis.wanted and axis.span > _LONGEST_SIDE for axis in axes):
            raise MemoryError("the region is more than 2**30 cells across; take a slice of it")
        return axes

    def _read(self, rows: Axis, columns: Axis) -> NDArray[np.uint8]:
        """All the cells that the axes span."""
        states = np.zeros((rows.span, columns.span), np.uint8)
        self._world.read(rows.first, columns.first, states)
        return states

    @overload
    def __getitem__(self, key: tuple[SupportsIndex, SupportsIndex]) -> int: ...
    @overload
    def __getitem__(self, key: RegionKey) -> NDArray[np.uint8]: ...
    def __getitem__(self, key: Key) -> int | NDArray[np.uint8]:
        """A cell's state, or a copy of a region's."""
        rows, columns = self._axes(key)
        shape = _indexing.shape(rows, columns)
        if 0 in shape:
            return np.zeros(shape, np.uint8)
        states = self._read(rows, columns)[rows.picker, columns.picker].reshape(shape)
        return states if shape else int(states)

    def __setitem__(self, key: Key, value: ArrayLike) -> None:
        """Replace a region by an array of its shape, or by one state. Live cells get age 1."""
        rows, columns = self._axes(key)
        shape = _indexing.shape(rows, columns)
        given = _arguments.states(value, self._fixed.rule, self._fixed.states)
        try:
            states = np.broadcast_to(given, shape).reshape(len(rows.wanted), len(columns.wanted))
        except ValueError:
            raise ValueError(
                f"an array of shape {given.shape} does not fit a region of shape {shape}"
            ) from None
        if states.size == 0:
            return
        if (rows.wanted.step, columns.wanted.step) == (1, 1):
            self._write(rows.first, columns.first, states)
        elif self._fixed.max_age is None:
            spanned = self._read(rows, columns)
            spanned[rows.picker, columns.picker] = states
            self._write(rows.first, columns.first, spanned)
        else:
            # Writing the cells in between would reset their ages.
            for (row, column), state in np.ndenumerate(states):
                self._write(rows.wanted[row], columns.wanted[column], np.array([[state]]))

    def _write(self, top: int, left: int, states: NDArray[np.uint8]) -> None:
        self._world.write(top, left, _arguments.in_row_order(states))

    # Indexing never ends on the plane, so Python must not iterate by it.
    __iter__ = None

    def copy(self) -> World:
        """Another world with the same cells, ages and generation, on the same kind of engine."""
        return type(self).__new__(type(self))._adopt(self._world.copy())

    __copy__ = copy

    def __deepcopy__(self, memo: dict[int, object]) -> World:
        return self.copy()

    def __reduce__(self) -> tuple[type[World], tuple[bytes]]:
        # A pickle holds a .tlife file, and so opens on any machine, with its own best engine.
        return type(self), (self._world.to_bytes(),)

    def verify(self, generations: SupportsIndex = 256) -> str:
        """Check a copy's next generations against other engines, and say what was compared.

        A difference is a RuntimeError that names the first wrong cell.
        """
        with self._stepping():
            return self._world.verify(_arguments.count("generations", generations))

    def identify(self, generations: SupportsIndex = 2048) -> dict[str, Any]:
        """What it is and becomes on the plane, with the keys of `teralife identify --json`.

        It waits so many generations for the whole pattern to repeat.
        """
        found: dict[str, Any] = json.loads(
            self._world.identify(_arguments.count("generations", generations))
        )
        return found

    def census(self) -> Table:
        """Count its objects. Each row has `apgcode`, `name` and `count`."""
        return Table._from_json(self._world.census())

    def picture(self, *, scale: float | str | None = None, palette: str = "dark") -> Picture:
        """A PNG of all of a grid, or on the plane of the pattern.

        `scale` is pixels a cell, such as 4 or 1/16. By default the picture is up to 640 across.
        `palette` is dark, light, ember, ocean or phosphor.
        """
        return Picture("png", self._world.picture(palette, None if scale is None else str(scale)))

    def animate(
        self,
        generations: SupportsIndex = 100,
        *,
        every: SupportsIndex = 1,
        fps: float = 20,
        scale: float | str | None = None,
        palette: str = "dark",
    ) -> Picture:
        """A GIF of a copy's next generations, with a frame for one in `every`. See `picture`."""
        every = _arguments.count("every", every, 1)
        generations = _arguments.count("generations", generations, 1, sys.maxsize)
        frames = len(range(0, generations, every))
        if not 0.1 <= fps <= 50:
            raise ValueError("fps must be from 0.1 to 50")
        with tempfile.TemporaryDirectory() as folder, self._stepping():
            path = Path(folder, "world.gif")
            self._world.animate(
                path, (frames, every, fps), palette, None if scale is None else str(scale)
            )
            return Picture("gif", path.read_bytes())

    def _repr_png_(self) -> bytes:
        return self.picture().data

    def __repr__(self) -> str:
        sides = (self._fixed.height, self._fixed.width)
        place = "the plane" if self.edges == "none" else f"a {self.edges} grid of shape {sides}"
        generation = _abbreviated(self.generation)
        population = _abbreviated(self.population)
        return (
            f"<World of {self.rule} on {place}: generation {generation}, population {population}>"
        )
