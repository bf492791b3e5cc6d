"""cmvfuse's side of the comparison, through the code that the stages run."""

import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import torch
from accelerate import PartialState

from benchmarks.speed.clock import now
from cmvfuse.formats import layout
from cmvfuse.formats.knowledge_table import KnowledgeTable
from cmvfuse.model.data.windows import Windows
from cmvfuse.model.folder import Model, new_model
from cmvfuse.model.prediction.inference import infer
from cmvfuse.model.training.trainer import Trainer
from cmvfuse.nn.adapters import AdaptedLinear
from cmvfuse.settings import Settings


def untrained(settings: Settings, features: Path) -> Model:
    return new_model(settings, KnowledgeTable.load(features / layout.TABLE_COPY), {})


def epoch_ends(
    model: Model, table: pa.Table, scored: list[pa.Table]
) -> tuple[list[float], Trainer]:
    """Train, predicting `scored` after each epoch. Gives the seconds at the end of each."""
    start, ends = now(), []
    trainer = Trainer(model, model.read(table), model.settings.train, PartialState())
    corpora = [model.read(split) for split in scored]

    def watch() -> dict[str, float]:
        with torch.autocast(model.device.type, torch.bfloat16, trainer.bf16):
            for corpus in corpora:
                infer(model, corpus)
        ends.append(now() - start)
        return {}

    with tempfile.TemporaryDirectory() as folder:
        trainer.fit(watch, Path(folder), "benchmark")
    return ends, trainer


def useful_flops(model: Model, windows: Windows) -> float:
    """One epoch's products in linear layers, on real pieces and words, forward and back."""
    total = 0.0
    for name, module in model.network.named_modules():
        if isinstance(module, torch.nn.Linear | AdaptedLinear):
            items = windows.lengths if name.startswith("encoder") else windows.ends - windows.starts
            passes = 3 if module.weight.requires_grad else 2
            total += 2.0 * passes * module.weight.numel() * float(np.sum(items))
    return total
