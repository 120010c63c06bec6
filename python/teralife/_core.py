"""The part of `World` that holds the native world, and says what it is."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from . import _arguments, _native, _process
from ._results import Bounds

if TYPE_CHECKING:
    from typing_extensions import Self


class WorldCore:
    """A world's properties."""

    def _adopt(self, native: _native.World) -> Self:
        """Make this object the wrapper of a native world."""
        self._handle = native
        self._fixed = native.settings()
        return self

    @contextmanager
    def _stepping(self) -> Iterator[None]:
        """An unbounded world may open a GPU while it steps, though a grid never does."""
        if self.shape:
            yield
            return
        with _process.opening_adapters():
            yield

    @property
    def _world(self) -> _native.World:
        _process.check_not_forked()
        return self._handle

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

    @property
    def name(self) -> str | None:
        """The pattern's name, of one line. It can be set, and is saved with the world."""
        return self._world.name()

    @name.setter
    def name(self, name: str | None) -> None:
        self._world.set_name(_arguments.text("name", name))

    @property
    def author(self) -> str | None:
        """The pattern's author, of one line. It can be set, and is saved with the world.

        Once the cells are edited, a new file names an earlier author only in a comment. An author
        that you set stays the author.
        """
        return self._world.author()

    @author.setter
    def author(self, author: str | None) -> None:
        self._world.set_author(_arguments.text("author", author))

    @property
    def comments(self) -> str:
        """The comments, as one text. It can be set, and is saved with the world."""
        return self._world.comments()

    @comments.setter
    def comments(self, comments: str | list[str] | None) -> None:
        text = "\n".join(comments) if isinstance(comments, list) else comments
        self._world.set_comments(_arguments.text("comments", text))
