"""The part of `World` that reads and writes rectangles of cells as arrays."""

from typing import Any, SupportsIndex, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments, _indexing
from ._core import WorldCore
from ._indexing import Axis, Key, RegionKey

# The library's limit on each side of a region that is read or written.
_LONGEST_SIDE = 2**30


class WorldSlicing(WorldCore):
    """`world[y, x]` and `to_numpy`."""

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
