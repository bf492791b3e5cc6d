"""What decides a bundled parser's output besides its own weights and our code."""

from pathlib import Path
from typing import Any

from cmvfuse.nn.hub import content_id
from cmvfuse.pipeline.runner.task import Device, library_versions
from cmvfuse.system.files import read_json

DESCRIPTION = "parser.json"
LIBRARIES = ("torch", "transformers", "tokenizers", "supar")


def parser_conditions(folder: Path, device: Device) -> dict[str, Any]:
    from cmvfuse.nn.hardware import best_device
    from cmvfuse.nn.prepacking import can_pack

    return {
        "precision": "bf16" if can_pack(best_device(device)) else "fp32",
        "encoder": content_id(read_json(folder / DESCRIPTION)["encoder"]),
        "libraries": library_versions(*LIBRARIES),
    }
