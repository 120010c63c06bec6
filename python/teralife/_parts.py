"""The part of `World` that builds a pattern from parts, takes its cells out, and compares them."""

from __future__ import annotations

import os
import warnings
from typing import TYPE_CHECKING, Literal, SupportsIndex, overload

import numpy as np
from numpy.typing import ArrayLike

from . import _arguments, _indexing, _native
from ._core import WorldCore

if TYPE_CHECKING:
    from typing_extensions import Self


class WorldParts(WorldCore):
    """`paste`, `cells`, `to_rle` and `==`."""

    def paste(
        self,
        pattern: str | bytes | os.PathLike[str] | ArrayLike | WorldCore,
        y: SupportsIndex = 0,
        x: SupportsIndex = 0,
        *,
        turn: SupportsIndex = 0,
        flip: bool = False,
    ) -> Self:
        """Lay a pattern over this world with its top-left corner at `[y, x]`, and return the world.

        `pattern` is a name, a path or text as `World` takes, a 2-D array of states, or a world. Its
        rectangle is the array, all of a grid, or else the bounds of its cells. Its dead cells
        change nothing. On a torus it may reach across the edges.

        `flip` mirrors it, as `numpy.fliplr` does. Then `turn` gives it so many quarter turns
        anticlockwise, as `numpy.rot90` does.

        If it does not fit, or has a state that the rule lacks, it is a ValueError, and no cell has
        changed.
        """
        turns = _quarter_turns(turn)
        if flip not in (False, True):
            raise TypeError(f"flip is True or False, not {flip!r}; it mirrors left and right")
        height, width = self.shape or (None, None)
        top, left = _position("y", y, height), _position("x", x, width)
        clip = self._clip(pattern)
        for note in clip.notes():
            warnings.warn(note, stacklevel=2)
        self._world.paste(clip, top, left, bool(flip), turns)
        return self

    def _clip(
        self, pattern: str | bytes | os.PathLike[str] | ArrayLike | WorldCore
    ) -> _native.Clip:
        if isinstance(pattern, WorldCore):
            return pattern._world.to_clip()
        if isinstance(pattern, str | bytes | os.PathLike):
            return self._world.clip_of_pattern(_arguments.pattern(pattern))
        if _is_a_list_of_pairs(pattern):
            raise TypeError(
                "a list of pairs looks like coordinates, which paste does not take; "
                "paste their world, or np.array(rows) if these are rows of states"
            )
        array = np.asarray(pattern)
        if array.ndim == 0:
            raise TypeError(
                "a pattern is a name, a path, text, an array or a world, "
                f"not {type(pattern).__name__}"
            )
        if array.ndim != 2 or array.size == 0:
            raise ValueError(f"paste needs a 2-D array with cells, not one of shape {array.shape}")
        states = _arguments.states(array, self._fixed.rule, self._fixed.states)
        return self._world.clip_of_states(_arguments.in_row_order(states))

    @overload
    def cells(self, *, states: Literal[False] = False) -> list[tuple[int, int]]: ...
    @overload
    def cells(self, *, states: Literal[True]) -> list[tuple[int, int, int]]: ...
    def cells(self, *, states: bool = False) -> list[tuple[int, int]] | list[tuple[int, int, int]]:
        """The `(y, x)` of each cell that is not dead, row by row. There may be up to 2**26.

        With `states=True`, each is `(y, x, state)`. The time does not depend on the empty space
        between them.
        """
        return self._world.cells(bool(states))

    def to_rle(self) -> str:
        """The text of an `.rle` file, with the rule, grid, position, generation and comments.

        `World(text)` opens it. It cannot hold a maximum age, and a warning then says so.
        """
        text, losses = self._world.to_rle()
        if losses:
            warnings.warn(losses, stacklevel=2)
        return text

    def __eq__(self, other: object) -> bool:
        """Whether two worlds have the same rule and grid, and the same cells in the same places.

        Ages count. Engines, generations and names do not.
        """
        if not isinstance(other, WorldParts):
            return NotImplemented
        if other is self:
            return True
        return self._unchanging() == other._unchanging() and self._world.equals(other._world)

    def __hash__(self) -> int:
        """A hash of what never changes, so a world that is a key is still found after a step."""
        return hash(self._unchanging())

    def _unchanging(self) -> tuple[object, ...]:
        """What equal worlds share for good. Equal rule tables may differ in name."""
        fixed = self._fixed
        return fixed.height, fixed.width, fixed.edges, fixed.states, fixed.max_age


def _position(name: str, index: SupportsIndex, length: int | None) -> int:
    """One index, as `world[y, x]` reads it. `length` is None in an unbounded world."""
    place = _arguments.integer(name, index)
    return place if length is None else _indexing.on_grid(place, length).first


def _quarter_turns(turn: SupportsIndex) -> int:
    """From 0 to 3. A larger number is more likely to be degrees than quarter turns."""
    turns = _arguments.integer("turn", turn)
    if abs(turns) > 4:
        raise ValueError(f"turn counts quarter turns anticlockwise, from -4 to 4, not {turns}")
    return turns % 4


def _is_a_list_of_pairs(pattern: object) -> bool:
    if not isinstance(pattern, list | set) or not pattern:
        return False
    return all(isinstance(item, tuple) and len(item) == 2 for item in pattern)
