import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from cmvfuse.nn.lanes import map_in_lanes

CPU = torch.device("cpu")


@pytest.fixture
def six_threads():
    before = torch.get_num_threads()
    torch.set_num_threads(6)
    yield
    torch.set_num_threads(before)


def test_lanes_run_at_once_share_the_threads_and_give_them_back(six_threads):
    together = threading.Barrier(3, timeout=20)

    def work(number):
        together.wait()
        return number, torch.get_num_threads(), torch.is_grad_enabled()

    assert list(map_in_lanes(work, range(9), CPU)) == [(n, 2, False) for n in range(9)]
    with ThreadPoolExecutor() as later:
        assert torch.get_num_threads() == later.submit(torch.get_num_threads).result() == 6


def test_an_error_reaches_the_caller_and_ends_the_work(six_threads):
    begun = []
    with pytest.raises(ZeroDivisionError):
        list(map_in_lanes(lambda number: begun.append(number) or 1 / number, range(99), CPU))
    assert len(begun) < 10
