"""The state that lets a killed run go on to the same result."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor

from cmvfuse.errors import StorageError
from cmvfuse.model.training.step import Stepper
from cmvfuse.system.files import replacing
from cmvfuse.system.progress import note


@dataclass
class Progress:
    step: int = 0
    seconds: float = 0.0
    curves: list[dict[str, float]] = field(default_factory=list)
    """One entry per finished epoch."""


class TrainingCheckpoint:
    """One file, named by the run's settings and data, so that no other run can resume from it."""

    def __init__(self, folder: Path, run: str, stepper: Stepper, average: list[Tensor]) -> None:
        self.path = folder / f"{run}.safetensors"
        self.stepper, self.average = stepper, average

    def save(self, progress: Progress, totals: Tensor) -> None:
        tensors = {"totals": totals}
        for index, parameter in enumerate(self.stepper.parameters):
            tensors[f"weight.{index}"] = parameter.detach()
            for name, value in self.stepper.optimizer.state[parameter].items():
                tensors[f"optimizer.{index}.{name}"] = value
        tensors |= {f"average.{index}": value for index, value in enumerate(self.average)}
        self.clear(keep=self.path)
        try:
            with replacing(self.path) as partial:
                save_file(tensors, partial, {"progress": json.dumps(asdict(progress))})
        except SafetensorError as error:
            raise StorageError(
                f"{self.path} cannot be written: {error}", "free some disk space, and run again."
            ) from error

    def restore(self) -> Progress:
        if not self.path.exists():
            return Progress()
        try:
            with safe_open(self.path, "pt") as file:
                progress = Progress(**json.loads(file.metadata()["progress"]))
            tensors = load_file(self.path)
        except SafetensorError:
            note(f"{self.path} is damaged, so training starts again.")
            return Progress()
        stepper = self.stepper
        for key, value in tensors.items():
            match key.split("."):
                case ["totals"] if stepper.devices.is_main_process:
                    stepper.totals.copy_(value)
                case ["weight", index]:
                    stepper.parameters[int(index)].detach().copy_(value)
                case ["average", index]:
                    self.average[int(index)].copy_(value)
                case ["optimizer", index, name]:
                    state = stepper.optimizer.state[stepper.parameters[int(index)]]
                    state[name] = value.to(stepper.device, copy=True)
        note(f"Resuming from step {progress.step}.")
        return progress

    def clear(self, keep: Path | None = None) -> None:
        """Remove checkpoints, those that other runs left too: each is the size of three models."""
        for pattern in ("*.safetensors", ".*.partial", ".tmp*"):
            for path in self.path.parent.glob(pattern):
                if path != keep:
                    path.unlink()
