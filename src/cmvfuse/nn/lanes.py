"""Several batches at once, each on a share of torch's threads.

One batch's Python then runs beside another's products, and small products need no splitting. A
thread that another job holds up delays its own batch, and not every step of all the others.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Thread

import torch

_MOST_LANES = 4
"""More would only wait for Python's lock."""


def map_in_lanes[Item, Result](
    work: Callable[[Item], Result], items: Sequence[Item], device: torch.device
) -> Iterator[Result]:
    """The results in order, without gradients."""
    work, threads = torch.no_grad()(work), torch.get_num_threads()
    counts = range(1, min(_MOST_LANES, threads, len(items)) + 1)
    lanes = max(counts, key=lambda count: (threads // count * count, count), default=1)
    if lanes == 1 or device.type != "cpu" or torch.is_autocast_enabled("cpu"):
        yield from map(work, items)
        return
    pool = ThreadPoolExecutor(lanes, initializer=_use_threads, initargs=(threads // lanes, threads))
    try:
        yield from pool.map(work, items, buffersize=2 * lanes)
    finally:
        pool.shutdown(cancel_futures=True)


def _use_threads(count: int, usual: int) -> None:
    torch.get_num_threads()  # A thread's first use of torch would overrule its own count.
    torch.set_num_threads(count)
    # That is now also the count for threads yet to start, and only another thread can undo it.
    undoing = Thread(target=torch.set_num_threads, args=[usual])
    undoing.start()
    undoing.join()
