"""How the processor's cores are shared out."""

import math
import os
import sys
from pathlib import Path

MAX_THREADS = 4  # Beyond this, one small picture gains little and the idle threads spin.
_CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")
_THREAD_POOLS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "OPENCV_FOR_THREADS_NUM",
)


def keep_libraries_to_one_thread() -> None:
    """Call before NumPy or OpenCV loads. Their pools would spin on every core between calls."""
    for name in _THREAD_POOLS:
        os.environ.setdefault(name, "1")


def usable_cores() -> int:
    """The cores that this process may run on, within its container's quota."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    try:
        quota_us, period_us = map(int, _CPU_QUOTA.read_text().split())
    except (OSError, ValueError):  # No such file, or a quota of "max".
        return cores
    return min(cores, math.ceil(quota_us / period_us))


def threads_each(users: int) -> int:
    """Inference threads for each of `users` that run at once."""
    return max(1, min(MAX_THREADS, usable_cores() // users))
