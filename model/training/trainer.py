"""The training loop. Its schedule is fixed: no split decides when it stops or what it keeps."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from cmvfuse.errors import SettingsError
from cmvfuse.model.data.corpus import Corpus
from cmvfuse.model.folder import Model
from cmvfuse.model.network.dropout import set_dropout
from cmvfuse.model.training.checkpoint import Progress, TrainingCheckpoint
from cmvfuse.model.training.keeping import Keeper
from cmvfuse.model.training.objective import TERMS, Objective
from cmvfuse.model.training.sampling import BatchSampler
from cmvfuse.model.training.start import ContinuedModel
from cmvfuse.model.training.step import RECORDABLE, GraphStepper, Stepper
from cmvfuse.model.training.trainable import trainable
from cmvfuse.nn.hardware import has_fast_bf16
from cmvfuse.settings.training import TrainSettings
from cmvfuse.system.heap import limit_kernel_cache, release_freed_memory, reuse_freed_memory
from cmvfuse.system.progress import note, progress_bar

CHECKPOINT_SECONDS = 45.0
_SMALL_CHECKPOINT = 40_000_000
"""In trained weights. A larger one is written that much less often, so its share of time holds."""
_SECONDS_BETWEEN_RELEASES = 120  # Taking the memory back costs the next steps some seconds.
_STEPS_BETWEEN_CLOCK_VOTES = 10


def rate_share(step: int, steps: int, warmup_share: float) -> float:
    """Linear warm-up, then linear decay."""
    warmup = int(steps * warmup_share)
    return (step + 1) / warmup if step < warmup else (steps - step) / (steps - warmup)


class Trainer:
    def __init__(self, model: Model, corpus: Corpus, settings: TrainSettings, devices: Any) -> None:
        self.model, self.settings, self.devices = model, settings, devices
        device, network = devices.device, model.network
        self.bf16 = {"bf16": True, "fp32": False, "auto": has_fast_bf16(device)}[settings.precision]
        self.graphs = (
            settings.cuda_graphs
            and device.type == "cuda"
            and devices.num_processes == 1
            and network.encoder.pretrained.config.model_type in RECORDABLE
        )
        self.sampler = BatchSampler(
            model, corpus, settings, processes=devices.num_processes, few_shapes=self.graphs
        )
        self.steps = settings.epochs * len(self.sampler)

    def fit(self, watch: Callable[[], dict[str, float]], checkpoints: Path, run: str) -> Progress:
        """Train the model in place, resuming `run` if it was cut off.

        Args:
            watch: gives the scores for the curves, after each epoch.
            checkpoints: the folder for the checkpoint.
            run: names the settings and the data.
        """
        reuse_freed_memory()
        limit_kernel_cache()
        network, settings, frame = self.model.network, self.settings, self.model.tokenizer.frame
        special = np.array(frame.before + frame.between + frame.after, dtype=np.int32)
        with trainable(
            network.encoder.pretrained,
            adapter_rank=network.settings.adapter_rank,
            frozen_layers=settings.frozen_layers,
            pieces=np.append(self.sampler.corpus.pieces, special),
        ):
            set_dropout(network, settings.dropout)
            self.stepper = (GraphStepper if self.graphs else Stepper)(
                Objective(network, settings, self._keeper()), self.devices, settings, bf16=self.bf16
            )
            averaged = self.stepper.parameters if settings.average_epochs > 1 else []
            self.average = [torch.zeros_like(parameter) for parameter in averaged]
            self.checkpoint = TrainingCheckpoint(checkpoints, run, self.stepper, self.average)
            self.progress = self.checkpoint.restore()
            self._run_epochs(watch)
            for parameter, mean in zip(averaged, self.average, strict=True):
                parameter.detach().copy_(mean)
        del self.stepper.optimizer  # Twice the model's size.
        return self.progress

    def _keeper(self) -> Keeper | None:
        if not (isinstance(self.model, ContinuedModel) and self.settings.losses.keep):
            return None
        self.model.network.to(self.devices.device)
        return Keeper(self.model, self.sampler.corpus.table)

    def _run_epochs(self, watch: Callable[[], dict[str, float]]) -> None:
        settings, progress, per_epoch = self.settings, self.progress, len(self.sampler)
        trained = sum(parameter.numel() for parameter in self.stepper.parameters)
        self._interval = CHECKPOINT_SECONDS * max(1, trained / _SMALL_CHECKPOINT)
        self._clock = self._released = time.monotonic()
        with progress_bar("train", self.steps, progress.step) as advance:
            for epoch in range(len(progress.curves), settings.epochs):
                self.model.network.train()
                for batch in self.sampler.epoch(epoch, skip=progress.step - epoch * per_epoch):
                    self._seed_step()
                    self.stepper(
                        batch, rate_share(progress.step, self.steps, settings.warmup_share)
                    )
                    progress.step += 1
                    advance(1)
                    if self._checkpoint_is_due():
                        self._save()
                self._finish_epoch(epoch, watch)
        self._count_time()

    def _seed_step(self) -> None:
        """Dropout on a CPU depends on the step alone, so a checkpoint needs no random state."""
        key = [self.settings.seed, self.progress.step, self.devices.process_index]
        torch.default_generator.manual_seed(int(np.random.SeedSequence(key).generate_state(1)[0]))

    def _checkpoint_is_due(self) -> bool:
        due = time.monotonic() - self._clock >= self._interval
        if self.devices.num_processes == 1:
            return due
        if self.progress.step % _STEPS_BETWEEN_CLOCK_VOTES:
            return False
        return bool(self._summed(torch.tensor(float(due), device=self.stepper.device)))

    def _save(self) -> None:
        self._count_time()
        totals = self._summed(self.stepper.totals)
        if self.devices.is_main_process:
            self.checkpoint.save(self.progress, totals)

    def _count_time(self) -> None:
        now = time.monotonic()
        self.progress.seconds += now - self._clock
        self._clock = now

    def _summed(self, value: Tensor) -> Tensor:
        total = value.clone()
        if self.devices.num_processes > 1:
            torch.distributed.all_reduce(total)
        return total

    def _finish_epoch(self, epoch: int, watch: Callable[[], dict[str, float]]) -> None:
        losses = (self._summed(self.stepper.totals) / len(self.sampler)).tolist()
        self.stepper.totals.zero_()
        if not np.isfinite(losses).all():
            raise SettingsError("the loss is no longer finite", "lower the learning rates.")
        averaged_so_far = epoch + 1 - max(0, self.settings.epochs - self.settings.average_epochs)
        if averaged_so_far > 0:
            for mean, parameter in zip(self.average, self.stepper.parameters, strict=False):
                mean.lerp_(parameter.detach(), 1 / averaged_so_far)
        scores = watch() if self.devices.is_main_process else {}
        if time.monotonic() - self._released >= _SECONDS_BETWEEN_RELEASES:
            release_freed_memory()
            self._released = time.monotonic()
        terms = {f"{name}_loss": loss for name, loss in zip(TERMS, losses, strict=True)}
        self.progress.curves.append({"epoch": epoch + 1, **terms, **scores})
        if self.devices.is_main_process:
            shown = {"loss": losses[0], **scores}
            figures = "  ".join(f"{name} {value:.4f}" for name, value in shown.items())
            note(f"epoch {epoch + 1}/{self.settings.epochs}  {figures}")
