"""Conway's Game of Life and its relatives, on the GPU or on every core.

>>> import teralife
>>> world = teralife.World("r-pentomino")
>>> world.step(1103).population
116
"""

from ._boards import step
from ._native import __version__
from ._results import Bounds, Picture, Settled, Table
from ._search import search
from ._sweep import Runs, sweep
from ._world import World

__all__ = [
    "Bounds",
    "Picture",
    "Runs",
    "Settled",
    "Table",
    "World",
    "__version__",
    "search",
    "step",
    "sweep",
]
