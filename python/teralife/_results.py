"""The small types that worlds and searches return."""

import base64
import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple


class Bounds(NamedTuple):
    """The rectangle around the cells: they are all in `world[top:bottom, left:right]`."""

    top: int
    left: int
    bottom: int
    right: int


class Settled(NamedTuple):
    """When a world settled: the first generation of its cycle, and the length of the cycle."""

    generation: int
    period: int


class Table(list[dict[str, Any]]):
    """A list with a dict for each kind of object, the commonest first, as `pandas.DataFrame` takes.

    `details` has the other keys of the command's JSON, such as `other_cells` or `longest_lived`.
    """

    details: dict[str, Any]

    @classmethod
    def _from_json(cls, text: str) -> "Table":
        details = json.loads(text)
        table = cls(details.pop("census"))
        table.details = details
        return table


@dataclass(frozen=True)
class Picture:
    """A PNG picture, a GIF animation or an SVG plot, which shows itself in Jupyter."""

    format: str
    """`png`, `gif` or `svg`."""
    data: bytes = field(repr=False)
    """The contents of its file."""

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it to a file, whose name must end in its format."""
        if Path(path).suffix.lower() != f".{self.format}":
            raise ValueError(
                f"its format is {self.format.upper()}, so the name must end in .{self.format}"
            )
        Path(path).write_bytes(self.data)

    def _repr_html_(self) -> str:
        encoded = base64.b64encode(self.data).decode()
        alt, kind = ("A plot", "svg+xml") if self.format == "svg" else ("A Life world", self.format)
        return f'<img alt="{alt}" src="data:image/{kind};base64,{encoded}">'
