"""What decides a bundled parser's output besides its own weights and our code."""

from pathlib import Path
from typing import Any

from cmvfuse.nn.hub import content_id
from cmvfuse.pipeline.runner.task import Device, library_versions
from cmvfuse.system.files import read_json

DESCRIPTION = "parser.json"


def parser_conditions(folder: Path, device: Device) -> dict[str, Any]:
    from cmvfuse.nn.hardware import best_device
    from cmvfuse.nn.precision import choose_precision

    return {
        "precision": choose_precision(best_device(device), int8=True),
        "encoder": content_id(read_json(folder / DESCRIPTION)["encoder"]),
        "libraries": library_versions("torch", "tokenizers"),
    }
