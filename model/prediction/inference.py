"""Running a model over a corpus. `evaluate`, `predict` and the training curves all use this."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from cmvfuse.formats.records import POLARITIES
from cmvfuse.model.data.arrays import ranges
from cmvfuse.model.data.batch import OUTSIDE, Batch, fitting_shape, make_batch
from cmvfuse.model.data.corpus import Corpus
from cmvfuse.model.data.windows import Windows, place_windows
from cmvfuse.model.folder import Model
from cmvfuse.model.network.cmv_fuse import Output
from cmvfuse.model.network.encoder import mean_over
from cmvfuse.model.prediction.links import FoundOpinions, generous_tags
from cmvfuse.model.prediction.spans import Spans, read_spans
from cmvfuse.nn.hardware import best_device
from cmvfuse.nn.prepacking import can_pack, prepack

_PIECES_PER_BATCH = {"cpu": 1024, "cuda": 16384}
_LENGTH_STEP = {"cpu": 2, "cuda": 32}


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


def ready_to_predict(model: Model, device: str | torch.device | None = None) -> Model:
    """Move a loaded model to its device, with the encoder in bf16 where a CPU does that fast.

    Rounding to bf16 magnifies the least difference. On a CPU there is none between batches, as long
    as a window's padding depends on itself alone; a GPU picks its kernels by the batch's size.
    """
    model.network.to(device or best_device()).eval()
    allowed = model.settings.train.precision != "fp32" and model.network.encoder.takes_bf16
    if allowed and can_pack(model.device):
        for parameter in model.network.encoder.parameters():  # Buffers of positions stay exact.
            parameter.data = parameter.data.bfloat16()
        prepack(model.network.encoder)
    return model


def batches(model: Model, corpus: Corpus, windows: Windows) -> Iterator[tuple[Windows, Batch]]:
    """Batch the windows of one rounded length together."""
    kind = "cuda" if model.device.type == "cuda" else "cpu"
    step, limit = _LENGTH_STEP[kind], model.tokenizer.limit
    rounded = -(-windows.lengths // step) * step
    for length in np.unique(rounded):
        alike = np.flatnonzero(rounded == length)
        for chosen in np.array_split(alike, -(-len(alike) * length // _PIECES_PER_BATCH[kind])):
            part = windows[chosen]
            shape = fitting_shape(part, step, limit)
            yield part, make_batch(corpus, part, model.tokenizer, shape).to(model.device)


@torch.no_grad()
def infer(model: Model, corpus: Corpus, *, extract: bool = False) -> Answers:
    """Classify the corpus's aspects. With `extract`, also find aspects and opinions, if it can."""
    network, settings = model.network.eval(), model.network.settings
    extract = extract and network.tagger is not None
    windows = place_windows(corpus, model.tokenizer, settings)
    counts = windows.aspect_ends - windows.aspect_starts
    logits = np.zeros((len(corpus.aspects.labels), len(POLARITIES)), dtype=np.float32)
    words = corpus.word_count if extract else 0
    word_logits, tags = np.zeros((words, len(POLARITIES)), np.float32), np.zeros(words, np.int64)
    word_odds, opinions = np.zeros((words, 1), np.float32), None
    if extract and settings.opinions:
        opinions = FoundOpinions(corpus, unnamed=settings.find_opinions == "all")
    for part, batch in batches(model, corpus, windows if extract else windows[counts > 0]):
        output: Output = network(batch)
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
