"""Training one parser, with a running average of its weights as its teacher and its result."""

import copy
import time
from dataclasses import asdict
from pathlib import Path

import torch
from torch import nn

from cmvfuse.formats.records import Row
from cmvfuse.nn.hardware import best_device, without_cudnn_attention
from cmvfuse.pipeline.biaffine.folder import save_parser
from cmvfuse.pipeline.biaffine.heads import EdgeScorer
from cmvfuse.pipeline.biaffine.parser import WordParser
from cmvfuse.pipeline.biaffine.pieces import word_splitter
from cmvfuse.pipeline.rebuild.syntax.batches import Examples
from cmvfuse.pipeline.rebuild.syntax.corpus import Corpus
from cmvfuse.pipeline.rebuild.syntax.learner import Learner
from cmvfuse.pipeline.rebuild.syntax.measures import MEASURES
from cmvfuse.pipeline.rebuild.syntax.recipes import Recipe
from cmvfuse.system.files import write_json
from cmvfuse.system.progress import note

# Shares of the whole run.
_WARM_UP, _COOL_DOWN = 0.05, 0.7
_GUESSES_FROM, _GUESSES_FULL = 0.2, 0.4
_CRF_FROM = 0.85

_SCORER_SPEED = 2  # New layers learn faster than the adapter.
_AVERAGE_DECAY = 0.995
_THRESHOLDS = (0.25, 0.3, 0.35, 0.4, 0.45, 0.5)


def train_parser(corpus: Corpus, recipe: Recipe, out: Path, deadline: float) -> dict[str, float]:
    """Train until the epochs end or `time.monotonic()` reaches `deadline`. Gives dev scores."""
    torch.manual_seed(recipe.seed)
    examples = Examples(corpus, recipe.shares, word_splitter(recipe.encoder))
    student = Learner(recipe, examples.labels).to(best_device()).train()
    average = copy.deepcopy(student).eval()
    steps, epochs = _fit(student, average, examples, deadline)
    parser, dev = average.parser(), corpus[f"dev_{recipe.task}"]
    save_parser(parser, out)
    if isinstance(parser.scorer, EdgeScorer):
        _choose_threshold(parser, parser.scorer, dev)
        save_parser(parser, out)
    scores = MEASURES[recipe.task](parser(dev), dev)
    record = {"recipe": asdict(recipe), "steps": steps, "epochs": epochs, "dev": scores}
    write_json(out / "training.json", record)
    return scores


@without_cudnn_attention()
def _fit(
    student: Learner, average: Learner, examples: Examples, deadline: float
) -> tuple[int, float]:
    recipe, device = student.recipe, student.encoder.shapes.device
    torch.backends.cuda.matmul.allow_tf32 = True
    trained, averaged = _trainable(student), _trainable(average)
    adapter = _trainable(student.encoder)
    new_layers = [p for p in trained if not any(p is other for other in adapter)]
    optimiser = torch.optim.AdamW(
        [{"params": adapter, "speed": 1}, {"params": new_layers, "speed": _SCORER_SPEED}],
        betas=(0.9, 0.98),
        weight_decay=0.01,
        fused=True,
    )
    start, epochs, step, reported = time.monotonic(), 0.0, 0, 0.0
    for batch in examples.batches(recipe.batch_pieces, recipe.seed, device):
        elapsed = time.monotonic() - start
        progress = max(epochs / recipe.epochs, elapsed / max(deadline - start, 1e-9))
        if progress >= 1:
            break
        step += 1
        rate = min(progress / _WARM_UP, step / 100, 1, (1 - progress) / _COOL_DOWN)
        for group in optimiser.param_groups:
            group["lr"] = recipe.learning_rate * group["speed"] * rate
        ramp = min(1, (progress - _GUESSES_FROM) / (_GUESSES_FULL - _GUESSES_FROM))
        trust = recipe.consistency * ramp
        guesses = average.guess(batch) if trust > 0 else None
        losses = student(batch, guesses, trust, crf=progress > _CRF_FROM)
        losses.sum().backward()
        nn.utils.clip_grad_norm_(trained, 1.0)
        optimiser.step()
        optimiser.zero_grad()
        with torch.no_grad():
            torch._foreach_lerp_(averaged, trained, max(1 - _AVERAGE_DECAY, 10 / (9 + step)))
        epochs += batch.words / examples.epoch_words
        if progress >= reported:
            reported += 0.1
            figures = " ".join(f"{loss:.3f}" for loss in losses.tolist())
            note(f"{elapsed:.0f} s, step {step}, epoch {epochs:.2f}, losses {figures}")
    return step, epochs


def _trainable(module: nn.Module) -> list[torch.Tensor]:
    return [parameter for parameter in module.parameters() if parameter.requires_grad]


def _choose_threshold(parser: WordParser, scorer: EdgeScorer, dev: list[Row]) -> None:
    def f1_at(threshold: float) -> float:
        scorer.threshold.data.fill_(threshold)
        f1 = MEASURES["amr_direct"](parser(dev), dev)["f1"]
        note(f"threshold {threshold}: F1 {f1:.4f}")
        return f1

    scorer.threshold.data.fill_(max(_THRESHOLDS, key=f1_at))
