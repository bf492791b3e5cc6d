"""One optimiser step, run as it stands or replayed as a CUDA graph."""

from typing import Any

import torch
from torch import Tensor, nn

from cmvfuse.model.training.objective import TERMS, Objective, TrainingBatch
from cmvfuse.model.training.trainable import parameter_groups
from cmvfuse.nn.adapters import store_frozen_in_bf16
from cmvfuse.settings.training import TrainSettings
from cmvfuse.system.progress import note

RECORDABLE = ("bert", "roberta")
"""The encoder types that were seen never to wait for the host, which a graph cannot record."""

_MAX_GRADIENT_NORM = 1.0
_CPU_PIECES = 1024
# A part is smaller, since the earlier parts' gradients stay in memory beside it.
_PART_SHARE = 0.625


class Stepper:
    """Nothing in a step waits for the device: the losses add up there, in `totals`."""

    def __init__(
        self, objective: Objective, devices: Any, settings: TrainSettings, *, bf16: bool
    ) -> None:
        self.devices, self.device, self.bf16 = devices, devices.device, bf16
        objective.to(self.device)
        encoder = objective.network.encoder
        frozen = objective.network.settings.adapter_rank or settings.frozen_layers
        if bf16 and not encoder.takes_bf16:
            note(f"A {encoder.pretrained.config.model_type} encoder runs in fp32, not bf16.")
        if bf16 and encoder.takes_bf16 and frozen:
            store_frozen_in_bf16(objective)
        if bf16 and encoder.takes_bf16 and self.device.type == "cpu":
            # With dropout, torch's own attention falls back to a slow path in fp32.
            encoder.pretrained.set_attn_implementation("eager")
        rates = {
            "encoder": settings.learning_rate,
            "adapter": settings.adapter_learning_rate,
            "labels": settings.label_learning_rate,
            "fusion": settings.fusion_learning_rate,
        }
        groups = parameter_groups(objective, rates, settings.weight_decay)
        self.peak_rates = [group["lr"] for group in groups]
        for group in groups:  # A graph reads a tensor anew at each replay.
            group["lr"] = torch.tensor(group["lr"], device=self.device)
        self.parameters = [parameter for group in groups for parameter in group["params"]]
        self.optimizer = torch.optim.AdamW(
            groups, fused=True, capturable=self.device.type == "cuda"
        )
        self.objective: nn.Module = objective
        if devices.num_processes > 1:
            # A loss of weight 0, or a part of the encoder that text never reaches, leaves
            # parameters without a gradient. With `static_graph`, the first step finds them.
            self.objective = nn.parallel.DistributedDataParallel(objective, static_graph=True)
        self.totals = torch.zeros(len(TERMS), device=self.device)

    def __call__(self, batch: TrainingBatch, rate_share: float) -> None:
        for group, peak in zip(self.optimizer.param_groups, self.peak_rates, strict=True):
            group["lr"].fill_(peak * rate_share)
        self._run(batch)

    def _run(self, batch: TrainingBatch) -> None:
        self._step(self._on_device(batch))

    def _on_device(self, batch: TrainingBatch) -> TrainingBatch:
        real, sources = (part.to(self.device, non_blocking=True) for part in batch[1:])
        return TrainingBatch(batch.inputs.to(self.device), real, sources)

    def _step(self, batch: TrainingBatch) -> None:
        processes = self.devices.num_processes
        shares = processes * self._passes(batch)
        for first in range(self.devices.process_index, shares, processes):
            with torch.autocast(self.device.type, torch.bfloat16, self.bf16, cache_enabled=False):
                loss, terms = self.objective(batch, slice(first, None, shares))
            (loss * processes).backward()  # Devices average their gradients.
            self.totals += terms
        gradients = [parameter.grad for parameter in self.parameters if parameter.grad is not None]
        # Fused AdamW divides the gradients by `grad_scale` as it reads them: clipping, for free.
        norm = torch.nn.utils.get_total_norm(gradients)
        self.optimizer.grad_scale = (norm / _MAX_GRADIENT_NORM).clamp_min(1)  # type: ignore[attr-defined]
        self.optimizer.step()
        self.optimizer.zero_grad()

    def _passes(self, batch: TrainingBatch) -> int:
        """A CPU takes a batch of long texts in parts, which bounds its memory."""
        rows, pieces = batch.inputs.pieces.shape
        rows, passes = rows // self.devices.num_processes, 1
        if self.device.type != "cpu" or rows * pieces <= _CPU_PIECES:
            return 1
        while rows * pieces > passes * _CPU_PIECES * _PART_SHARE and 2 * passes <= rows:
            passes *= 2
        return passes


class GraphStepper(Stepper):
    """Launching a step's kernels one by one takes several times longer than running them.

    The first batch of each shape runs as it stands, the second is recorded, and the rest replay.
    """

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._graphs: dict[torch.Size, tuple[torch.cuda.CUDAGraph, TrainingBatch] | None] = {}
        self._pool = torch.cuda.graph_pool_handle()
        self._stream = torch.cuda.Stream()

    def _run(self, batch: TrainingBatch) -> None:
        shape = batch.inputs.pieces.shape
        if shape not in self._graphs:
            self._graphs[shape] = None
            self._stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(self._stream):
                super()._run(batch)
            torch.cuda.current_stream().wait_stream(self._stream)
            return
        recorded = self._graphs[shape]
        if recorded is None:
            recorded = self._graphs[shape] = torch.cuda.CUDAGraph(), self._on_device(batch)
            with torch.cuda.graph(recorded[0], pool=self._pool, stream=self._stream):
                self._step(recorded[1])
        graph, inputs = recorded
        for target, source in zip(_tensors(inputs), _tensors(batch), strict=True):
            target.copy_(source.pin_memory(), non_blocking=True)
        graph.replay()


def _tensors(batch: TrainingBatch) -> tuple[Tensor, ...]:
    return (*batch.inputs.tensors(), batch.real, batch.sources)
