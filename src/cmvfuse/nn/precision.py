"""The precision that an encoder predicts in."""

import os
import platform

import torch

from cmvfuse.errors import SettingsError
from cmvfuse.nn.prepacking import can_pack

VARIABLE = "CMVFUSE_PRECISION"


def asked_precision() -> str:
    asked = os.environ.get(VARIABLE) or "auto"
    if asked not in ("auto", "int8", "bf16", "fp32"):
        raise SettingsError(f"{VARIABLE} is {asked}", "set it to auto, int8, bf16 or fp32.")
    return asked


def choose_precision(device: torch.device, *, int8: bool | None) -> str:
    """The quickest of int8, bf16 and fp32 that the device has, and that the variable allows.

    Args:
        int8: True where it is known to keep the labels, None where it is unmeasured and so only
            on request, and False for an encoder that cannot have it.
    """
    asked = asked_precision()
    wants_int8 = int8 is not False if asked == "int8" else int8 and asked == "auto"
    if wants_int8 and _has_fast_int8(device):
        return "int8"
    return "bf16" if asked != "fp32" and can_pack(device) else "fp32"


def _has_fast_int8(device: torch.device) -> bool:
    is_x86 = platform.machine() == "x86_64" and torch.backends.mkldnn.is_available()
    return device.type == "cpu" and is_x86 and torch.cpu._is_avx2_supported()
