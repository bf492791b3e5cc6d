"""Keeping a long run's memory flat, and its reuse cheap."""

import ctypes
import os
import platform

KERNEL_CACHE_LIMIT = {"LRU_CACHE_CAPACITY": "64"}
"""torch keeps 1,024 bf16 kernels in front of oneDNN's own 1,024, at 0.3 MB or more each.

It reads this variable at its first such product.
"""

_GLIBC = platform.libc_ver()[0] == "glibc"
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_NEVER, _LARGEST_MMAP_THRESHOLD = -1, 32 * 2**20


def release_freed_memory() -> None:
    """Tensors of many sizes leave holes in glibc's heap, which it keeps unless asked."""
    if _GLIBC:
        ctypes.CDLL(None).malloc_trim(0)


def reuse_freed_memory() -> None:
    """glibc would hand back the top of its heap after each step, and fault it in at the next."""
    if _GLIBC:
        ctypes.CDLL(None).mallopt(_M_TRIM_THRESHOLD, _NEVER)
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, _LARGEST_MMAP_THRESHOLD)


def limit_kernel_cache() -> None:
    """For a process that is ours. A library call sets the variable only while it runs."""
    for name, value in KERNEL_CACHE_LIMIT.items():
        os.environ.setdefault(name, value)
