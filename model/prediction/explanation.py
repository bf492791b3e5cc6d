"""What each view adds to an aspect's prediction, and how the fusion weighed the views."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import torch
from torch import Tensor

from cmvfuse.formats.records import Polarity, chances_by_side
from cmvfuse.model.data.arrays import ranges
from cmvfuse.model.data.batch import Batch
from cmvfuse.model.data.windows import place_windows
from cmvfuse.model.folder import Model
from cmvfuse.model.network.cmv_fuse import CmvFuse
from cmvfuse.model.network.encoder import mean_over
from cmvfuse.model.network.fusion import HierarchicalFusion
from cmvfuse.model.prediction.inference import batches, fill_aspects, probabilities

WordSpan = tuple[int, int, int]
"""A sentence's row, and a start and an end among its words."""

_KNOWN, _WHOLE = "known", "whole"


@dataclass(frozen=True, slots=True)
class Explanation:
    whole: dict[Polarity, float]
    """The probabilities with every view, from the same batch as the rest: batches round apart."""
    without: dict[str, dict[Polarity, float]]
    """For each view that is on, the probabilities once its edges or vectors are taken away."""
    gates: dict[str, float | None]
    """The share that each gate gives its first input, averaged over dimensions and the aspect's
    words. The knowledge gate acts only on words that have a vector: None if there is none."""


def level_weights(model: Model) -> list[float]:
    """Eq 14's weights of the local, intermediate and global level; none under `concat`."""
    fusion = model.network.fusion
    if not isinstance(fusion, HierarchicalFusion):
        return []
    return fusion.level_logits.detach().softmax(dim=0).tolist()


@torch.no_grad()
def explain(
    model: Model, features: pa.Table, found: Sequence[WordSpan] = ()
) -> tuple[list[Explanation], list[Explanation]]:
    """Explain the table's own aspects, and those that the tagger `found`, each in its order.

    Both are read in the windows that `infer` reads them in, so the figures compare with its own.
    """
    corpus = model.read(features)
    windows = place_windows(corpus, model.tokenizer, model.network.settings)
    of_aspects: dict[str, np.ndarray] = {}
    of_words: dict[str, np.ndarray] = {}
    for part, batch in batches(model, corpus, windows):
        cores = ranges(part.core_starts, part.core_ends - part.core_starts)
        for name, values in _measure(model.network.eval(), batch).items():
            if name not in of_words:
                of_aspects[name] = np.zeros((len(corpus.aspects.labels), values.shape[-1]))
                of_words[name] = np.zeros((corpus.word_count, values.shape[-1]))
            fill_aspects(of_aspects[name], part, mean_over(batch.aspect_words, values))
            of_words[name][cores] = values[batch.tags >= 0].cpu().numpy()

    given_means = (
        {name: values[index] for name, values in of_aspects.items()}
        for index in range(len(corpus.aspects.labels))
    )
    firsts = corpus.sentence_offsets
    found_means = (
        {
            name: values[firsts[row] + start : firsts[row] + end].mean(axis=0)
            for name, values in of_words.items()
        }
        for row, start, end in found
    )
    return (
        [_explanation(means, model) for means in given_means],
        [_explanation(means, model) for means in found_means],
    )


def _measure(network: CmvFuse, batch: Batch) -> dict[str, Tensor]:
    """Figures per word, (batch, words, 1 or polarities), whose mean over an aspect is its own."""
    encoded = network.encoder(batch)
    known = (batch.knowledge_rows >= 0)[..., None].float()
    whole = network.fuse(encoded, batch)
    figures = {_KNOWN: known, _WHOLE: whole.word_logits}
    for view, is_on in network.views:
        if is_on:
            figures[f"without {view}"] = network.fuse(encoded, batch, without=view).word_logits
    for name, gate in whole.gates.items():
        share = gate.float().mean(dim=-1, keepdim=True)
        figures[f"gate {name}"] = share * known if name == "knowledge" else share
    return figures


def _explanation(means: dict[str, np.ndarray], model: Model) -> Explanation:
    def by_side(logits: np.ndarray) -> dict[Polarity, float]:
        chances = probabilities(logits, model.temperature).tolist()
        return chances_by_side(dict(zip(model.classes, chances, strict=True)))

    explanation, known = Explanation(by_side(means[_WHOLE]), {}, {}), means[_KNOWN].item()
    for figure, mean in means.items():
        match figure.split():
            case ["without", view]:
                explanation.without[view] = by_side(mean)
            case ["gate", "knowledge"]:
                explanation.gates["knowledge"] = mean.item() / known if known else None
            case ["gate", name]:
                explanation.gates[name] = mean.item()
    return explanation
