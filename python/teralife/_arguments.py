"""Checks arguments, and turns them into what the library takes."""

import errno
import operator
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray


def integer(name: str, value: SupportsIndex) -> int:
    """A whole number of any type, as an `int`."""
    try:
        return operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {type(value).__name__}") from None


def count(name: str, value: SupportsIndex, least: int = 0, most: int | None = 2**64 - 1) -> int:
    """A whole number within limits."""
    number = integer(name, value)
    if number < least:
        raise ValueError(f"{name} must be {least} or more")
    if most is not None and number > most:
        raise OverflowError(f"{name} must be at most {most}")
    return number


def text(name: str, value: str | None) -> str:
    """Text, which is empty for None."""
    if not isinstance(value, str | None):
        raise TypeError(f"{name} must be text or None, not {type(value).__name__}")
    return value or ""


def stability(given: bool | str) -> str:
    """The name of what has to repeat. True means every cell."""
    return "world" if given in (True, "world") else str(given)


def pattern(given: str | bytes | os.PathLike[str]) -> str | bytes:
    """A pattern as the library takes it: a name or a path as `str`, and its text as `bytes`."""
    if isinstance(given, os.PathLike):
        path = os.path.abspath(given)
        is_in_an_archive = any(folder.is_file() for folder in Path(path).parents)
        if not is_in_an_archive:
            # This raises Python's usual error for a file that cannot be read.
            open(path, "rb").close()
        return path
    if isinstance(given, str) and ("\n" in given or given.rstrip().endswith("!")):
        return given.encode()
    if not isinstance(given, str | bytes):
        raise TypeError(
            f"a pattern is a name, a path or text, not {type(given).__name__}; "
            "World.from_numpy takes an array, and size= makes a soup"
        )
    return given


def size(given: object) -> str:
    """One side, `(height, width)` or text, as the command line's flag would have it."""
    if isinstance(given, str) or not isinstance(given, Sequence):
        return str(given)
    if len(given) != 2:
        raise ValueError("size must be one side, or (height, width)")
    height, width = (count("size", side, 1) for side in given)
    return f"{width}x{height}"


def settings(given: Mapping[str, object]) -> list[tuple[str, str]]:
    """Settings as the command line's flags would have them. Those that are None are left out."""
    pairs: list[tuple[str, str]] = []
    for name, value in given.items():
        if name == "size" and value is not None:
            pairs.append((name, size(value)))
        elif name == "adapter" and isinstance(value, list | tuple):
            pairs += [(name, str(adapter)) for adapter in value]
        elif value is not None:
            pairs.append((name, str(value)))
    return pairs


def states(values: ArrayLike, rule: str, limit: int) -> NDArray[np.uint8]:
    """An array of a rule's states, as bytes."""
    array = np.asarray(values)
    if array.dtype.kind not in "biu":
        raise TypeError(f"cells must be integers or booleans, not {array.dtype}; try .astype(int)")
    if array.dtype.kind == "b":
        return array.astype(np.uint8)
    if array.size:
        # As unsigned, a negative state is a very large one, so one pass finds both faults.
        unsigned = array.view(array.dtype.str.replace("i", "u"))
        signed_limit = min(limit, np.iinfo(array.dtype).max + 1)
        if int(unsigned.max()) >= signed_limit:
            wrong = array.min() if array.min() < 0 else array.max()
            raise ValueError(f"{rule} has states 0 to {limit - 1}, and no state {wrong}")
    return array.astype(np.uint8, copy=False)


def in_row_order(array: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """A 2-D array in C's order. From Fortran's, copying by squares is several times faster."""
    if array.flags.c_contiguous:
        return array
    side = 256
    ordered = np.empty(array.shape, np.uint8)
    for top in range(0, array.shape[0], side):
        for left in range(0, array.shape[1], side):
            square = slice(top, top + side), slice(left, left + side)
            ordered[square] = array[square].copy(order="K")
    return ordered


def output_path(path: str | os.PathLike[str]) -> Path:
    """A path whose folder exists."""
    output = Path(path).absolute()
    if not output.parent.is_dir():
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), str(output.parent))
    if output.is_dir():
        raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), str(output))
    return output
