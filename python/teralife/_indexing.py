"""Turns `[y, x]` into the rows and columns that it means."""

import operator
from typing import NamedTuple, SupportsIndex

Index = SupportsIndex | slice
Key = Index | tuple[Index, Index]
RegionKey = Index | tuple[slice, Index] | tuple[Index, slice]


class Axis(NamedTuple):
    """The rows or the columns of a region."""

    wanted: range
    """The indices, in the order in which they were asked for."""
    is_single: bool
    """Whether an integer chose it, so that the result has no such axis."""

    @property
    def first(self) -> int:
        """The lowest index."""
        return min(self.wanted[0], self.wanted[-1])

    @property
    def span(self) -> int:
        """The cells from the first to the last, with those that a step passes over."""
        return abs(self.wanted[-1] - self.wanted[0]) + 1

    @property
    def picker(self) -> slice:
        """The slice that takes the wanted cells from an array of the whole span."""
        return slice(None, None, self.wanted.step)


def shape(rows: Axis, columns: Axis) -> tuple[int, ...]:
    """The shape of a region's array, which has no axis where an integer was the index."""
    return tuple(len(axis.wanted) for axis in (rows, columns) if not axis.is_single)


def split(key: Key) -> tuple[Index, Index]:
    """The index of the rows, and of the columns."""
    if not isinstance(key, tuple):
        return key, slice(None)
    if len(key) != 2:
        raise IndexError(f"a world has 2 axes, [y, x], but {len(key)} were indexed")
    return key


def on_grid(index: Index, length: int) -> Axis:
    """As NumPy reads an index: from the top-left cell, and from the end if it is negative."""
    if isinstance(index, slice):
        return Axis(range(length)[index], False)
    place = _integer(index)
    if not -length <= place < length:
        raise IndexError(f"index {place} is out of bounds for an axis of {length} cells")
    return Axis(range(place % length, place % length + 1), True)


def on_plane(index: Index, first: int, end: int) -> Axis:
    """Numbers are coordinates, and a slice with an open end goes to `first` or `end`."""
    if not isinstance(index, slice):
        return Axis(range(_integer(index), _integer(index) + 1), True)
    step = 1 if index.step is None else _integer(index.step)
    start, stop = (first, end) if step > 0 else (end - 1, first - 1)
    start = start if index.start is None else _integer(index.start)
    stop = stop if index.stop is None else _integer(index.stop)
    return Axis(range(start, stop, step), False)


def _integer(index: SupportsIndex) -> int:
    try:
        return operator.index(index)
    except TypeError:
        raise TypeError(
            f"an index must be an integer or a slice, not {type(index).__name__}"
        ) from None
