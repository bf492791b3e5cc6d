"""Running a model over a corpus. `evaluate`, `predict` and the training curves all use this."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from cmvfuse.formats.layout import is_bundled
from cmvfuse.model.data.arrays import ranges
from cmvfuse.model.data.batch import OUTSIDE, Batch, fitting_shape, make_batch
from cmvfuse.model.data.corpus import Corpus
from cmvfuse.model.data.windows import Windows, place_windows
from cmvfuse.model.folder import Model, load_model
from cmvfuse.model.network.cmv_fuse import Output
from cmvfuse.model.network.encoder import mean_over
from cmvfuse.model.prediction.links import FoundOpinions, generous_tags, opinion_words
from cmvfuse.model.prediction.spans import Spans, read_spans
from cmvfuse.nn.bert import Bert
from cmvfuse.nn.hardware import best_device, without_cudnn_attention
from cmvfuse.nn.int8 import quantise
from cmvfuse.nn.lanes import map_in_lanes
from cmvfuse.nn.precision import choose_precision
from cmvfuse.nn.prepacking import prepack

_CPU_STEPS, _GPU_STEPS = (2, 1024), (32, 16384)


@dataclass(frozen=True)
class Answers:
    logits: np.ndarray
    """(aspects, polarities), for the corpus's own aspects, before the temperature."""
    cut: int
    """How many of those aspects were read in a window shorter than their text."""
    found: Spans | None
    """The aspects that the tagger found, if it was asked."""
    word_logits: np.ndarray
    """(words, polarities), of which a found aspect's are its words' mean."""
    word_odds: np.ndarray
    """(words, 1): likewise, the log odds of being part of an aspect."""
    opinions: FoundOpinions | None


def load_to_predict(folder: Path, device: str | torch.device | None = None) -> Model:
    """The ready models keep 99% of their labels in int8: see `benchmarks.precision`."""
    model = load_model(folder, lean=True)
    return ready_to_predict(model, device, keeps_int8=is_bundled(folder))


def ready_to_predict(
    model: Model, device: str | torch.device | None = None, *, keeps_int8: bool = False
) -> Model:
    """Move a loaded model to its device, with the encoder in int8 or bf16 where that is faster.

    Rounding magnifies the least difference. On a CPU there is none between batches, as long as a
    window's padding depends on itself alone; a GPU picks its kernels by the batch's size.

    Args:
        keeps_int8: the model is known to keep its labels in int8.
    """
    encoder, pretrained = model.network.encoder, model.tokenizer.pretrained
    is_lean = isinstance(encoder.pretrained, Bert)
    if is_lean:
        encoder.pretrained.join_projections()
    model.network.to(device or best_device()).eval()
    int8 = (keeps_int8 or None) if is_lean and pretrained.is_fast else False
    precision = choose_precision(model.device, int8=int8)
    if precision == "int8":
        quantise(encoder.pretrained, pretrained.backend_tokenizer)
    elif precision == "bf16" and encoder.takes_bf16 and model.settings.train.precision != "fp32":
        for parameter in encoder.parameters():  # Buffers of positions stay exact.
            parameter.data = parameter.data.bfloat16()
        prepack(encoder)
    return model


def batches(model: Model, corpus: Corpus, windows: Windows) -> Iterator[tuple[Windows, Batch]]:
    return ((part, _batch_of(model, corpus, part)) for part in _parts(model, windows))


def _parts(model: Model, windows: Windows) -> list[Windows]:
    """Windows of one rounded length go together. The longest are first, so lanes end together."""
    step, budget = _steps(model)
    rounded, parts = -(-windows.lengths // step) * step, []
    order = np.argsort(windows.lengths, kind="stable")
    for length in np.unique(rounded)[::-1]:
        alike = order[rounded[order] == length]
        parts += np.array_split(alike, -(-len(alike) * length // budget))
    return [windows[chosen] for chosen in parts]


def _batch_of(model: Model, corpus: Corpus, part: Windows) -> Batch:
    shape = fitting_shape(part, _steps(model)[0], model.tokenizer.limit)
    return make_batch(corpus, part, model.tokenizer, shape).to(model.device)


def _steps(model: Model) -> tuple[int, int]:
    """What lengths are rounded to, and the pieces in a batch."""
    return _GPU_STEPS if model.device.type == "cuda" else _CPU_STEPS


@without_cudnn_attention()  # Outside the lanes too, since the switch is the whole process's.
@torch.no_grad()
def infer(model: Model, corpus: Corpus, *, extract: bool = False) -> Answers:
    """Classify the corpus's aspects. With `extract`, also find aspects and opinions, if it can."""
    network, settings = model.network.eval(), model.network.settings
    extract = extract and network.tagger is not None
    windows = place_windows(corpus, model.tokenizer, settings)
    counts = windows.aspect_ends - windows.aspect_starts
    logits = np.zeros((len(corpus.aspects.labels), len(model.classes)), dtype=np.float32)
    words = corpus.word_count if extract else 0
    word_logits, tags = np.zeros((words, len(model.classes)), np.float32), np.zeros(words, np.int64)
    word_odds, opinions = np.zeros((words, 1), np.float32), None
    if extract and settings.opinions:
        opinions = FoundOpinions(corpus, unnamed=settings.find_opinions == "all")

    def answer(part: Windows) -> tuple[Windows, Batch, Output]:
        batch = _batch_of(model, corpus, part)
        return part, batch, network(batch, partial(opinion_words, batch.tags >= 0))

    parts = _parts(model, windows if extract else windows[counts > 0])
    for part, batch, output in map_in_lanes(answer, parts, model.device):
        fill_aspects(logits, part, mean_over(batch.aspect_words, output.word_logits))
        core = batch.tags >= 0
        if extract and output.tag_logits is not None:
            places = ranges(part.core_starts, part.core_ends - part.core_starts)
            word_logits[places] = output.word_logits[core].cpu().numpy()
            scores = output.tag_logits[core]
            odds = scores[:, OUTSIDE + 1 :].logsumexp(dim=-1) - scores[:, OUTSIDE]
            word_odds[places, 0] = odds.cpu().numpy()
            tags[places] = (generous_tags(scores) if opinions else scores.argmax(-1)).cpu().numpy()
        if opinions and output.opinion_logits is not None and output.link_logits is not None:
            opinions.add(part, core, output.opinion_logits, output.link_logits)
    found = read_spans(tags, corpus.sentence_offsets) if extract else None
    return Answers(logits, int(counts[windows.cut].sum()), found, word_logits, word_odds, opinions)


def fill_aspects(target: np.ndarray, windows: Windows, values: Tensor) -> None:
    """Write a batch's (batch, aspects, ...) values into an array over all the corpus's aspects."""
    counts = windows.aspect_ends - windows.aspect_starts
    real = np.arange(values.shape[1]) < counts[:, None]
    target[ranges(windows.aspect_starts, counts)] = values.float().cpu().numpy()[real]


def probabilities(logits: np.ndarray, temperature: float) -> np.ndarray:
    return torch.from_numpy(logits).double().div(temperature).softmax(dim=-1).numpy()
