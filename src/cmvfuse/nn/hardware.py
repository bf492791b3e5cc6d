"""What this machine's processor does fast."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

import numpy as np
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel


def best_device(named: str | None = None) -> torch.device:
    """The device that is named, or else a GPU if there is one."""
    return torch.device(named or ("cuda" if torch.cuda.is_available() else "cpu"))


def has_fast_bf16(device: torch.device) -> bool:
    """Whether bf16 is native. Where it is emulated, it is slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def fp32_on_cpu(tensor: torch.Tensor) -> AbstractContextManager:
    """Suspend autocast on a CPU, where small bf16 products take longer to compile than run."""
    return torch.autocast("cpu", enabled=False) if tensor.is_cpu else nullcontext()


@contextmanager
def without_cudnn_attention() -> Iterator[None]:
    """cuDNN compiles its attention for every new shape, which takes longer than a small run."""
    with sdpa_kernel([SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]):
        yield


def send(array: np.ndarray, device: torch.device) -> torch.Tensor:
    """Copy to the device without waiting for the work that is queued on it."""
    tensor = torch.from_numpy(array)
    return (tensor.pin_memory() if device.type == "cuda" else tensor).to(device, non_blocking=True)


def describe(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    return f"{torch.get_num_threads()}-thread CPU ({torch.backends.cpu.get_cpu_capability()})"
