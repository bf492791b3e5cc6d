"""cmvfuse's side of the comparison, through the code that the stages run."""

import itertools
import tempfile
from pathlib import Path

import pyarrow as pa
import torch
from accelerate import PartialState

from benchmarks.speed.clock import Clock
from cmvfuse.formats import layout
from cmvfuse.formats.knowledge_table import KnowledgeTable
from cmvfuse.formats.records import Text
from cmvfuse.model.folder import new_model
from cmvfuse.model.prediction.inference import infer
from cmvfuse.model.training.trainer import Trainer
from cmvfuse.pipeline.analysis import Analyzer
from cmvfuse.pipeline.features.stage import as_features
from cmvfuse.pipeline.ingest.segmentation import sentence_rows
from cmvfuse.project.recipes import recipe_settings

_TABLE = layout.READY_MODELS["ready"] / layout.TABLE_COPY


def features_of(texts: list[Text]) -> pa.Table:
    """With the `direct` AMR edges and the ready model's knowledge, whatever the recipe."""
    analyzer = Analyzer(recipe_settings("fast", "rest14", {}), _TABLE, cache=False)
    return as_features(analyzer.add_views(sentence_rows(texts, "rest14")))


def distinct(texts: list[Text], count: int) -> list[str]:
    """Each ends in its number, so that no parse is reused."""
    cycle = zip(range(count), itertools.cycle(texts))
    return [f"{text.text.rstrip('.!? ')} {number}" for number, text in cycle]


def epoch_ends(
    clock: Clock, recipe: str, epochs: int, table: pa.Table, scored: list[pa.Table]
) -> tuple[list[float], int]:
    """Train, predicting `scored` after each epoch. Gives each one's end, and its aspects."""
    # Rest14 marks no opinions, so the `train` stage would leave their head out too.
    changes = {"train.epochs": epochs, "network.find_opinions": "none"}
    model = new_model(recipe_settings(recipe, "rest14", changes), KnowledgeTable.load(_TABLE), {})
    start, ends = clock.now(), []
    trainer = Trainer(model, model.read(table), model.settings.train, PartialState())
    corpora = [model.read(split) for split in scored]

    def watch() -> dict[str, float]:
        with torch.autocast(model.device.type, torch.bfloat16, trainer.bf16):
            for corpus in corpora:
                infer(model, corpus)
        ends.append(clock.now() - start)
        return {}

    with tempfile.TemporaryDirectory() as folder:
        trainer.fit(watch, Path(folder), "benchmark")
    return ends, trainer.sampler.aspects
