"""The soup search."""

import os
import warnings

from . import _arguments, _native
from ._results import Table


def search(
    rule: str = "B3/S23",
    soups: int = 10_000,
    *,
    symmetry: str = "C1",
    soup_size: int = 16,
    seed: str | int | None = None,
    keep_going: bool = False,
    report: str | os.PathLike[str] | None = None,
) -> Table:
    """Run small soups to their end on all cores, and count the objects that they leave.

    Each row has `apgcode`, `name`, `count`, `period`, `speed` and `samples`. `World` opens an
    apgcode or a sample, given the same rule. What grows has a `yl` code with no cells, so only its
    samples open. A soup's id is `seed` and then its number, with `_` between if the seed is an
    integer. A soup is a square of random cells, `soup_size` on a side.

    Soups that explode or never settle add no rows. `details["escaped"]` has the ships that left
    them, in rows of the same kind.

    Under an explosive rule it ends after 100 soups, unless it is to `keep_going`. `report` names
    an HTML file to write, with every object in motion. If that fails, there is a warning, and the
    findings are still returned.
    """
    page = None if report is None else _arguments.output_path(report)
    if not isinstance(rule, str):
        raise TypeError(f"the rule comes first, as text, not {type(rule).__name__}")
    # Without the `_`, seeds 1 and 11 would share soups.
    root = seed if isinstance(seed, str | None) else f"{_arguments.count('seed', seed)}_"
    soups = _arguments.count("soups", soups, 1)
    soup_size = _arguments.count("soup_size", soup_size, 1)
    text, failure = _native.search(rule, symmetry, soup_size, root, soups, bool(keep_going), page)
    finds = Table._from_json(text)
    if failure:
        warnings.warn(f"the report was not written: {failure}", stacklevel=2)
    if (done := finds.details["soups"]) < soups:
        why = (
            f"{rule} is explosive, so the search ended after {done} soups; keep_going=True goes on"
        )
        warnings.warn(why, stacklevel=2)
    return finds
