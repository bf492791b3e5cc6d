"""Running a model over a corpus. `evaluate`, `predict` and the training curves all use this."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from cmvfuse.formats.records import POLARITIES
from cmvfuse.model.data.arrays import ranges
from cmvfuse.model.data.batch import CONTINUES, OUTSIDE, Batch, fitting_shape, make_batch
from cmvfuse.model.data.corpus import Corpus
from cmvfuse.model.data.windows import Windows, place_windows
from cmvfuse.model.folder import Model
from cmvfuse.model.network.cmv_fuse import Output
from cmvfuse.model.network.encoder import mean_over
from cmvfuse.nn.hardware import best_device
from cmvfuse.nn.prepacking import can_pack, prepack

_PIECES_PER_BATCH = {"cpu": 1024, "cuda": 16384}
_LENGTH_STEP = {"cpu": 2, "cuda": 32}


@dataclass(frozen=True)
class Found:
    """The aspects that the tagger found, in order, as the corpus's word indices."""

    word_starts: np.ndarray
    word_ends: np.ndarray
    logits: np.ndarray


@dataclass(frozen=True)
class Answers:
    logits: np.ndarray
    """(aspects, polarities), for the corpus's own aspects, before the temperature."""
    found: Found | None
    cut: int
    """How many of those aspects were read in a window shorter than their text."""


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
    """Classify the corpus's aspects. With `extract`, also find aspects, if the model can."""
    network = model.network.eval()
    extract = extract and network.tagger is not None
    windows = place_windows(corpus, model.tokenizer, network.settings)
    counts = windows.aspect_ends - windows.aspect_starts
    logits = np.zeros((len(corpus.aspects.labels), len(POLARITIES)), dtype=np.float32)
    words = corpus.word_count if extract else 0
    word_logits, tags = np.zeros((words, len(POLARITIES)), np.float32), np.zeros(words, np.int64)
    for part, batch in batches(model, corpus, windows if extract else windows[counts > 0]):
        output: Output = network(batch)
        fill_aspects(logits, part, mean_over(batch.aspect_words, output.word_logits))
        if extract and output.tag_logits is not None:
            core = batch.tags >= 0
            places = ranges(part.core_starts, part.core_ends - part.core_starts)
            word_logits[places] = output.word_logits[core].cpu().numpy()
            tags[places] = output.tag_logits[core].argmax(dim=-1).cpu().numpy()
    found = _read_spans(tags, word_logits, corpus.sentence_offsets) if extract else None
    return Answers(logits, found, int(counts[windows.cut].sum()))


def fill_aspects(target: np.ndarray, windows: Windows, values: Tensor) -> None:
    """Write a batch's (batch, aspects, ...) values into an array over all the corpus's aspects."""
    counts = windows.aspect_ends - windows.aspect_starts
    real = np.arange(values.shape[1]) < counts[:, None]
    target[ranges(windows.aspect_starts, counts)] = values.float().cpu().numpy()[real]


def probabilities(logits: np.ndarray, temperature: float) -> np.ndarray:
    return torch.from_numpy(logits).double().div(temperature).softmax(dim=-1).numpy()


def _read_spans(tags: np.ndarray, word_logits: np.ndarray, sentence_offsets: np.ndarray) -> Found:
    inside = tags != OUTSIDE
    joined = (tags == CONTINUES) & np.append(False, inside[:-1])
    joined[sentence_offsets[:-1]] = False
    starts = np.flatnonzero(inside & ~joined)
    ends = np.flatnonzero(inside & ~np.append(joined[1:], False)) + 1
    sums = np.vstack([np.zeros(len(POLARITIES)), word_logits.cumsum(axis=0, dtype=np.float64)])
    return Found(starts, ends, (sums[ends] - sums[starts]) / (ends - starts)[:, None])
