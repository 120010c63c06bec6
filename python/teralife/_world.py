"""`World`: how one is made, stepped, copied, saved and shown. Its base classes have the rest."""

from __future__ import annotations

import os
import sys
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal, SupportsIndex, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from . import _arguments, _native, _process
from ._experiments import WorldExperiments
from ._parts import WorldParts
from ._results import Picture
from ._slicing import WorldSlicing

if TYPE_CHECKING:
    from typing_extensions import Unpack

_LAST_GENERATION_ON_A_GRID = 2**64 - 1
_LAST_GENERATION_ON_THE_PLANE = 2**10_000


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


class World(WorldSlicing, WorldParts, WorldExperiments):
    """A Life world: a grid, or the unbounded plane.

    `pattern` is a built-in name, an apgcode, `soup:C1:ID`, a file's path, or a pattern's text.
    It is on the plane, unless its file or the settings give a size or edges. Without a pattern, the
    world is a random soup on a torus. The settings are the command line's flags:

    - `size`: one side, `(height, width)`, or text such as `"300x200"`, whose width comes first.
    - `density` or `cells`, and `seed`: how full a soup is, and which one.
    - `rule`, `max_age`: such as `rule="B36/S23"`.
    - `edges`: `"torus"`, `"dead"`, or `"none"` for the plane.
    - `engine`, `adapter`, `slabs`, `memory`: what steps it.

    `World(edges="none", density=0)` is an empty plane.

    `world[y, x]` reads and writes cells and slices of them. On a grid it counts as `to_numpy()`
    does, from the top-left cell. On the plane the numbers are coordinates, which may be negative.
    """

    # A pickle names the class, and must not depend on this file's name.
    __module__ = "teralife"

    def __init__(
        self, pattern: str | bytes | os.PathLike[str] | None = None, **settings: Unpack[Settings]
    ) -> None:
        source = None if pattern is None else _arguments.pattern(pattern)
        with _process.opening_adapters():
            native, notes = _native.World.build(source, _settings(settings))
            self._adopt(native)
        for note in notes:
            warnings.warn(note, stacklevel=2)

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

        Every path is a file's, even `"-"`. For the text itself, use `to_rle`.
        """
        output = _arguments.output_path(path)
        if output.suffix.lower() == ".png":
            self._world.check_picture(output)
            self.picture().save(output)
        elif note := self._world.save(output):
            warnings.warn(note, stacklevel=2)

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

    def copy(self) -> World:
        """Another world with the same cells, ages and generation, on the same kind of engine."""
        return type(self).__new__(type(self))._adopt(self._world.copy())

    __copy__ = copy

    def __deepcopy__(self, memo: dict[int, object]) -> World:
        return self.copy()

    def __reduce__(self) -> tuple[type[World], tuple[bytes], str]:
        # A pickle holds a .tlife file, and so opens on any machine, with its own best engine.
        # The state adds what no file holds: whether the author's cells have been edited.
        return type(self), (self._world.to_bytes(),), self._world.metadata_json()

    def __setstate__(self, metadata: str) -> None:
        self._world.restore_metadata(metadata)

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
