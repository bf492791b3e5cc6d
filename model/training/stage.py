"""The `train` stage."""

import csv
import resource
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import torch

from cmvfuse.formats import layout
from cmvfuse.formats.knowledge_table import KnowledgeTable
from cmvfuse.formats.shards import list_splits, open_split
from cmvfuse.model.data.corpus import Corpus
from cmvfuse.model.evaluation.scores import polarity_scores
from cmvfuse.model.folder import Model, find_model, save_model
from cmvfuse.model.prediction.inference import infer, probabilities
from cmvfuse.model.training.calibration import USUAL_TEMPERATURE, fit_temperature
from cmvfuse.model.training.start import starting_model
from cmvfuse.model.training.trainer import Trainer
from cmvfuse.nn.hardware import describe
from cmvfuse.nn.hub import content_id
from cmvfuse.project.revisions import stage_revision
from cmvfuse.settings import Settings
from cmvfuse.system.files import digest_path, digest_values, replacing, write_json
from cmvfuse.system.progress import note


def run(settings: Settings, root: Path = Path()) -> None:
    from accelerate import PartialState
    from accelerate.utils import parse_flag_from_env

    # An `Accelerator` would also take precision, compilation and sharding from accelerate's config.
    on_gpu = torch.cuda.is_available()  # Apple's GPUs lack float64.
    devices = PartialState(cpu=not on_gpu or parse_flag_from_env("ACCELERATE_USE_CPU"))
    features = root / layout.FEATURES
    torch.manual_seed(settings.train.seed)
    splits = list_splits(features)  # It checks every file, the knowledge table too.
    table = open_split(features, "train")
    knowledge = KnowledgeTable.load(features / layout.TABLE_COPY)
    model = starting_model(settings, knowledge, table)
    corpus = model.read(table)
    trainer = Trainer(model, corpus, model.settings.train, devices)
    for missing in np.delete(model.classes, corpus.aspects.labels[corpus.aspects.labels >= 0]):
        if not (settings.train.start_from and settings.train.losses.keep):
            note(f"Warning: no training aspect is {missing}, so the model will not learn it.")

    wanted = {"dev", "test"} if settings.train.watch_test else {"dev"}
    watched = {
        split: model.read(open_split(features, split)) for split in splits if split in wanted
    }
    watched = {split: seen for split, seen in watched.items() if (seen.aspects.labels >= 0).any()}

    def answer(split: str) -> tuple[np.ndarray, np.ndarray]:
        with torch.autocast(devices.device.type, torch.bfloat16, trainer.bf16):
            logits, labels = infer(model, watched[split]).logits, watched[split].aspects.labels
        return logits[labels >= 0], labels[labels >= 0]

    def watch() -> dict[str, float]:
        curves: dict[str, float] = {}
        for split in watched:
            logits, labels = answer(split)
            scores = polarity_scores(labels, probabilities(logits, 1), model.classes)
            curves |= {f"{split}_{name}": scores[name] for name in ("accuracy", "macro_f1")}
        return curves

    run_name = _name_run(settings, features, devices.num_processes)
    progress = trainer.fit(watch, root / layout.CHECKPOINTS, run_name)
    if devices.is_main_process:
        if not settings.train.start_from:
            model.temperature = USUAL_TEMPERATURE
        if "dev" in watched:
            model.temperature = fit_temperature(
                *answer("dev"), _sources(watched["dev"]), model.temperature
            )
        model.versions = {name: version(name) for name in ("torch", "transformers")}
        if not (settings.train.losses.tagger or settings.train.start_from):
            _drop_tagger(model)
        save_model(model, root / layout.TRAINED)
        _write_curves(root / layout.REPORTS / "curves.csv", progress.curves)
        write_json(root / layout.REPORTS / "train.json", _report(model, trainer))
        trainer.checkpoint.clear()
    devices.wait_for_everyone()
    devices.destroy_process_group()


def _drop_tagger(model: Model) -> None:
    """One that has learned nothing would pick words at random."""
    network = model.settings.network.model_copy(update={"extract_aspects": False})
    model.network.tagger = None
    model.settings = model.settings.model_copy(update={"network": network})


def _name_run(settings: Settings, features: Path, processes: int) -> str:
    """A hash of all that decides the result, but for the test data, which decides nothing."""
    start = settings.train.start_from
    paths = [features / "train", features / "dev", features / layout.TABLE_COPY]
    return digest_values(
        settings.model_dump(mode="json", include={"views", "network", "train"}),
        [digest_path(path) for path in paths if path.exists()],
        content_id(str(find_model(start)) if start else settings.network.encoder),
        stage_revision("train"),
        processes,
    )


def _sources(corpus: Corpus) -> np.ndarray:
    aspects = corpus.aspects
    return corpus.table["source"].to_numpy()[aspects.sentences[aspects.labels >= 0]]


def _write_curves(path: Path, curves: list[dict[str, float]]) -> None:
    with replacing(path) as partial, partial.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(curves[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(curves)


def _report(model: Model, trainer: Trainer) -> dict[str, Any]:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return {
        "aspects": trainer.sampler.aspects,
        "windows_cut": int(trainer.sampler.windows.cut.sum()),
        "temperature": model.temperature,
        "seconds": round(trainer.progress.seconds, 1),
        "peak_memory_gb": round(peak / (1e9 if sys.platform == "darwin" else 1e9 / 1024), 2),
        "hardware": describe(model.device),
    }
