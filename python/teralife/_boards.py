"""Steps many boards in one call."""

import warnings
from typing import Literal, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments, _native, _process
from ._core import WorldCore

_MOST_STATES = 256


def step(
    boards: ArrayLike,
    n: SupportsIndex = 1,
    *,
    rule: str = "B3/S23",
    edges: str | None = None,
    engine: Literal["auto", "gpu", "cpu"] = "auto",
) -> NDArray[np.uint8]:
    """Step each board of an array by n generations, and return them in a new array.

    The array's shape is (boards, height, width), and its values are states: 0 is dead, and 1 is
    alive. Any number of axes may come before the last two, or none. The result has the same shape.

    The boards are tori, unless `edges` or the rule's grid suffix says otherwise.
    """
    generations = _arguments.count("n", n)
    if isinstance(boards, WorldCore):
        raise TypeError("boards are an array; a World has its own step")
    if not isinstance(rule, str):
        raise TypeError(f"rule must be one rule, as text, not {type(rule).__name__}")
    if engine not in ("auto", "gpu", "cpu"):
        raise ValueError(f"the engine for boards is 'auto', 'gpu' or 'cpu', not {engine!r}")
    given = np.asarray(boards)
    if given.ndim < 2 or 0 in given.shape[-2:]:
        raise ValueError(f"boards need the shape (boards, height, width), not {given.shape}")
    if edges == "none":
        raise ValueError("a board has edges; World.from_numpy puts an array on the plane")
    # The library checks the states against the rule. They only have to reach it unchanged.
    states = given if given.dtype == np.uint8 else _arguments.states(given, "a cell", _MOST_STATES)
    settings = _arguments.settings(
        {"size": given.shape[-2:], "rule": rule, "edges": edges, "engine": engine}
    )
    stepped = np.empty(given.shape, np.uint8)
    with _process.opening_adapters():
        notes = _native.step_boards(settings, states.ravel(), stepped.ravel(), generations)
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return stepped
