"""What graphics drivers need of the process."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from . import _native

# The process that first opened a GPU.
_gpu_owner: int | None = None


def note_gpu() -> None:
    """Record that this process has opened a GPU."""
    global _gpu_owner
    if _gpu_owner is None:
        _gpu_owner = os.getpid()


def check_not_forked() -> None:
    """Refuse to go on if a parent process opened a GPU, since its driver would hang here."""
    if _gpu_owner not in (None, os.getpid()):
        raise RuntimeError(
            "this process was forked from one that has used a GPU; start it with "
            'multiprocessing.get_context("spawn"), or use threads'
        )


@contextmanager
def opening_adapters() -> Iterator[None]:
    """Surround a call that may open a GPU, and take note if it does.

    Meanwhile XDG_RUNTIME_DIR is set, without which libwayland prints an error.
    """
    check_not_forked()
    name = "XDG_RUNTIME_DIR"
    is_missing = sys.platform == "linux" and name not in os.environ
    if is_missing:
        os.environ[name] = "/nonexistent"
    try:
        yield
    finally:
        if is_missing:
            os.environ.pop(name, None)
        if _native.has_opened_a_gpu():
            note_gpu()
