"""The part of `World` that answers questions about it."""

import json
from typing import Any, Literal, SupportsIndex

from . import _arguments
from ._core import WorldCore
from ._results import Settled, Table


class WorldExperiments(WorldCore):
    """`settle`, `identify`, `census` and `verify`."""

    def settle(
        self,
        generations: SupportsIndex = 1_000_000,
        *,
        until_stable: Literal["world", "population"] = "world",
    ) -> Settled | None:
        """Step this world until it repeats, and give the generation it settled at, and the period.

        It is `teralife run --until-stable`. A grid keeps its edges. On the plane, it is enough that
        the pattern has become objects that will never meet. The world is left one period past the
        generation that is given, which is never before the present one.

        The result is None if the world has been stepped by `generations` and has not settled.
        After Ctrl+C, the world is as it was.

        With `until_stable="population"`, only the population has to repeat, for 1000 generations.
        """
        generations = _arguments.count("generations", generations)
        with self._stepping():
            found = self._world.settle(generations, _arguments.stability(until_stable))
        return None if found is None else Settled(*found)

    def identify(self, generations: SupportsIndex = 2048) -> dict[str, Any]:
        """What it is and becomes on the plane, with the keys of `teralife identify --json`.

        It waits so many generations for the whole pattern to repeat. If this world has edges, the
        key `note` says that the answer leaves them out. `settle` keeps them.
        """
        found: dict[str, Any] = json.loads(
            self._world.identify(_arguments.count("generations", generations))
        )
        return found

    def census(self) -> Table:
        """Count its objects. Each row has `apgcode`, `name` and `count`."""
        return Table._from_json(self._world.census())

    def verify(self, generations: SupportsIndex = 256) -> str:
        """Check a copy's next generations against other engines, and say what was compared.

        A difference is a RuntimeError that names the first wrong cell.
        """
        with self._stepping():
            return self._world.verify(_arguments.count("generations", generations))
