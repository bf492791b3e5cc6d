"""Timing, and the machine's own limit."""

import statistics
import time
from collections.abc import Callable

import torch

from cmvfuse.nn.hardware import best_device, has_fast_bf16


def now() -> float:
    if torch.cuda.is_available():
        torch.cuda.synchronize()
    return time.perf_counter()


def seconds(work: Callable[[], object]) -> float:
    start = now()
    work()
    return now() - start


def warm_seconds(work: Callable[[], object]) -> float:
    """The second run: the first builds kernels for each shape."""
    work()
    return seconds(work)


def median_seconds(jobs: dict[str, Callable[[], object]], rounds: int = 3) -> dict[str, float]:
    """After a first run each, the jobs take turns, so that a machine's drift hits all alike."""
    taken = [[seconds(work) for work in jobs.values()] for _ in range(1 + rounds)][1:]
    return dict(zip(jobs, map(statistics.median, zip(*taken, strict=True)), strict=True))


def peak_flops() -> float:
    """The best rate of a large matrix product, in the precision that training uses."""
    device = best_device()
    size = 8192 if device.type == "cuda" else 2048
    dtype = torch.bfloat16 if has_fast_bf16(device) else torch.float32
    matrix = torch.randn(size, size, device=device, dtype=dtype)
    return 2 * size**3 / min(seconds(lambda: matrix @ matrix.T) for _ in range(10))
