"""The soup search."""

import os

from . import _arguments, _native
from ._results import Table


def search(
    rule: str = "B3/S23",
    soups: int = 10_000,
    *,
    symmetry: str = "C1",
    seed: str | int | None = None,
    keep_going: bool = False,
    report: str | os.PathLike[str] | None = None,
) -> Table:
    """Run 16x16 soups to their end on all cores, and count the objects that they leave.

    Each row has `apgcode`, `name`, `count`, `period`, `speed` and `samples`. `World` opens an
    apgcode or a sample, given the same rule. A soup's id is `seed` and then its number.

    Under an explosive rule it ends after 100 soups, unless it is to `keep_going`. `report` names
    an HTML file to write, with every object in motion.
    """
    page = None if report is None else _arguments.output_path(report)
    root = None if seed is None else str(seed)
    soups = _arguments.count("soups", soups, 1)
    return Table._from_json(_native.search(rule, symmetry, root, soups, bool(keep_going), page))
