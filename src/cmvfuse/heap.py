"""Keeping a long run's memory flat."""

import ctypes
import os
import platform


def release_freed_memory() -> None:
    """Tensors of many sizes leave holes in glibc's heap, which it keeps unless asked."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def limit_kernel_cache() -> None:
    """torch keeps 1,024 bf16 kernels in front of oneDNN's own 1,024, at 0.3 MB or more each.

    It reads this variable at its first such product.
    """
    os.environ.setdefault("LRU_CACHE_CAPACITY", "64")
