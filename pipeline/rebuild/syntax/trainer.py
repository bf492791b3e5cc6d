"""From a corpus and a recipe to a parser's folder."""

import copy
from dataclasses import asdict
from pathlib import Path
from typing import cast

import torch

from cmvfuse.formats.records import Row
from cmvfuse.nn.adapters import store_frozen_in_bf16
from cmvfuse.nn.hardware import best_device, has_fast_bf16
from cmvfuse.pipeline.biaffine.folder import load_parser, save_parser
from cmvfuse.pipeline.biaffine.heads import EdgeScorer
from cmvfuse.pipeline.biaffine.parser import Encoded, WordParser
from cmvfuse.pipeline.biaffine.pieces import word_splitter
from cmvfuse.pipeline.rebuild.syntax.batches import Examples
from cmvfuse.pipeline.rebuild.syntax.corpus import Corpus
from cmvfuse.pipeline.rebuild.syntax.fitting import fit
from cmvfuse.pipeline.rebuild.syntax.learner import Learner
from cmvfuse.pipeline.rebuild.syntax.measures import MEASURES, Scores, score_heads
from cmvfuse.pipeline.rebuild.syntax.recipes import Recipe
from cmvfuse.system.files import write_json
from cmvfuse.system.progress import note

_THRESHOLDS = (0.25, 0.3, 0.35, 0.4, 0.45, 0.5)


def train_parser(corpus: Corpus, recipe: Recipe, out: Path) -> Scores:
    """Gives the validation scores. A run that was stopped resumes from a file beside `out`."""
    device, checkpoint = best_device(), out.with_name(f"{out.name}.checkpoint")
    torch.manual_seed(recipe.seed)
    examples = Examples(corpus, recipe.shares, word_splitter(recipe.encoder))
    student = Learner(recipe, examples.labels).to(device)
    average = copy.deepcopy(student).eval()
    if has_fast_bf16(device):
        store_frozen_in_bf16(student)
        store_frozen_in_bf16(average)
    fit(student, average, examples, checkpoint)

    dev = {head: corpus[f"dev_{head}"] for head in MEASURES}
    save_parser(average.parser, out)  # Validated as it will run: merged, and from 8 bits.
    _set_threshold(average.parser, _best_threshold(load_parser(out), dev["amr_direct"]))
    save_parser(average.parser, out)
    scores = score_heads(load_parser(out), dev)
    write_json(out / "training.json", {"recipe": asdict(recipe), "dev": scores})
    checkpoint.unlink(missing_ok=True)
    return scores


def _best_threshold(parser: WordParser, dev: list[Row]) -> float:
    encoded: Encoded = {}

    def f1_at(threshold: float) -> float:
        _set_threshold(parser, threshold)
        f1 = MEASURES["amr_direct"](parser("amr_direct", dev, encoded), dev)["f1"]
        note(f"threshold {threshold}: F1 {f1:.4f}")
        return f1

    return max(_THRESHOLDS, key=f1_at)


def _set_threshold(parser: WordParser, threshold: float) -> None:
    cast(EdgeScorer, parser.scorers["amr_direct"]).threshold.data.fill_(threshold)
