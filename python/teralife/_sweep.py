"""Runs a soup for every combination of some settings."""

import itertools
import json
import os
import warnings
from collections.abc import Iterable, Sequence
from typing import Any, Literal, SupportsIndex

import numpy as np

from . import _arguments, _native, _process
from ._results import Picture

Size = SupportsIndex | tuple[SupportsIndex, SupportsIndex] | str

# The library's limit on the runs of one sweep.
_MOST_RUNS = 1_000_000
_USUAL_RUNS = 10


class Runs(list[dict[str, Any]]):
    """A list with a dict for each run of a sweep, as `pandas.DataFrame` takes.

    The keys are the columns of `teralife sweep --output`. `summary` is a list with the means over
    the seeds, and its keys are the columns of `--summary`.
    """

    # A pickle names the class, and must not depend on this file's name.
    __module__ = "teralife"

    summary: list[dict[str, Any]]

    def plot(self, of: Literal["final_density", "settling_time"] = "final_density") -> Picture:
        """An SVG of the summary's means and standard errors.

        They are drawn against the first density, or against the width if the sweep has several
        sizes and one density. The settling time is on logarithmic axes.
        """
        return Picture("svg", _native.sweep_plot(json.dumps(self.summary), of).encode())


def sweep(
    *,
    size: Size | Iterable[Size] = 256,
    density: float | str | Iterable[float | str] = 0.3,
    rule: str | Iterable[str] = "B3/S23",
    seed: SupportsIndex | str | Iterable[SupportsIndex | str] | None = None,
    runs: SupportsIndex | None = None,
    generations: SupportsIndex | None = None,
    until_stable: bool | Literal["world", "population"] = False,
    edges: str | None = None,
    max_age: int | None = None,
    engine: Literal["auto", "gpu", "cpu"] | None = None,
    adapter: str | Sequence[str] | None = None,
    output: str | os.PathLike[str] | None = None,
) -> Runs:
    """Run a soup for every combination of the sizes, densities, rules and seeds, on all cores.

    The keywords are the flags of `teralife sweep`. Each of those four takes one value, any list of
    values, or text with ranges, such as `"5%..70%:5%"`. `runs=n` means the seeds from 1 to n, and
    the default is 10.

    Each soup is stepped by `generations`. With `until_stable`, it ends sooner if it settles, and
    `generations` may be left out to wait for a million.

    `output` names a CSV file that gets a row as each run ends. The runs that it already has are
    not made again, so after Ctrl+C the same call goes on from there.
    """
    if generations is None and not until_stable:
        raise TypeError("a sweep needs generations=, or until_stable=True")
    request: _native.SweepRequest = {
        "sizes": _sizes(size),
        "rules": [str(item) for item in _values("rule", rule)],
        "densities": _texts("density", density),
        "seeds": _seeds(seed, runs),
        "generations": None
        if generations is None
        else _arguments.count("generations", generations),
        "until_stable": _arguments.stability(until_stable) if until_stable else None,
        "settings": _arguments.settings(
            {"edges": edges, "max_age": max_age, "engine": engine, "adapter": adapter}
        ),
        "output": None if output is None else str(_arguments.output_path(output)),
    }
    with _process.opening_adapters():
        answer = json.loads(_native.sweep(request))
    for warning in answer["warnings"]:
        warnings.warn(warning, stacklevel=2)
    found = Runs(answer["runs"])
    found.summary = answer["summary"]
    return found


def _values(name: str, given: object) -> list[object]:
    """One value, or those of a list of any kind."""
    if isinstance(given, np.ndarray):
        given = given.tolist()
    if isinstance(given, str) or not isinstance(given, Iterable):
        return [given]
    values = list(itertools.islice(given, _MOST_RUNS + 1))
    if len(values) > _MOST_RUNS:
        raise MemoryError(f"{name} has too many values: a sweep is limited to {_MOST_RUNS} runs")
    return values


def _texts(name: str, given: object) -> list[str]:
    """Each value or range, as a flag would have it."""
    return [text for value in _values(name, given) for text in str(value).split(",")]


def _sizes(given: object) -> list[str]:
    if isinstance(given, tuple) and len(given) == 2 and all(np.ndim(side) == 0 for side in given):
        raise ValueError(
            f"size={given} could mean two things; write {list(given)} for two sizes, "
            f"or {[given]} for one (height, width)"
        )
    return _texts("size", [_arguments.size(value) for value in _values("size", given)])


def _seeds(seed: object, runs: SupportsIndex | None) -> list[str]:
    if seed is None:
        return [f"1..{_USUAL_RUNS if runs is None else _arguments.count('runs', runs, 1)}"]
    if runs is not None:
        raise ValueError("give seeds or a number of runs, not both")
    return _texts("seed", seed)
