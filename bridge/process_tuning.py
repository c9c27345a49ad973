"""Settings that let a process stay resident beside a DAW."""

import ctypes
import gc
import sys

# glibc's mallopt parameters
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


def return_freed_memory() -> None:
    """By default glibc keeps the peak of the longest job, once for every thread that ran one."""
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_ARENA_MAX, 1)
        mallopt(_M_MMAP_THRESHOLD, 1 << 20)
        mallopt(_M_TRIM_THRESHOLD, 4 << 20)


def trim_heap() -> None:
    """glibc returns only the top of its heap unasked, and a long job leaves holes below that."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def stay_responsive(gil_seconds: float) -> None:
    """Call when all is loaded. `gil_seconds` is how long one thread may keep another waiting."""
    gc.freeze()  # a full collection of all that was imported takes milliseconds
    sys.setswitchinterval(gil_seconds)
