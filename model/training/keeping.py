"""Holding a trained model to its first answers, wherever the new labels say nothing.

A few corrected rows lack whole classes and most of what the model finds. Taken as the whole truth,
they would teach it that those do not exist.
"""

import copy
from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import torch
from torch import Tensor, nn

from cmvfuse.formats.records import POLARITIES, Row, sides
from cmvfuse.model.data.batch import OUTSIDE, Batch
from cmvfuse.model.data.opinions import has_opinions
from cmvfuse.model.network.cmv_fuse import Output
from cmvfuse.model.prediction.aspects import predict_aspects
from cmvfuse.model.training.start import ContinuedModel
from cmvfuse.system.progress import note

_ALL_MARKED = 0.8
"""Labels that cover this share of what the model finds leave the rest out on purpose."""
_SENTENCES_COMPARED = 500
_SOFTENING = 2.0
"""A sure answer's runners-up hold most of what the model knows."""


class Keeper:
    """A copy of the network as it began, which shares the weights that do not learn."""

    def __init__(self, model: ContinuedModel, sentences: pa.Table) -> None:
        places = np.linspace(0, len(sentences) - 1, min(len(sentences), _SENTENCES_COMPARED))
        sample = sentences.take(places.astype(int))
        found = predict_aspects(model, sample, extract=True)
        opinions = found.opinions_on_found if model.knew_opinions else None
        self.lacks_aspects = _marks_too_few(sample, "aspects", found.found)
        self.lacks_opinions = _marks_too_few(sample, "opinions", opinions)
        self._holds_links = opinions is not None
        frozen = (weight for weight in model.network.parameters() if not weight.requires_grad)
        self._first = copy.deepcopy(model.network, {id(weight): weight for weight in frozen}).eval()
        side_of = list(sides(model.classes).values())
        members = [[side == own for own in side_of] for side in POLARITIES if side in side_of]
        self._sides = torch.tensor(members, device=model.device).float().log()

    def with_corrected_links(self, batch: Batch) -> Batch:
        """Whoever corrects an aspect's verdict seldom corrects its opinions', so those follow it.

        Opinions that differ among themselves, as in "lovely but small", stay as they are.
        """
        if not batch.opinions:
            return batch
        verdicts = nn.functional.pad(_word_labels(batch), (0, 1), value=-1)[..., None]
        links = batch.opinions["links"]
        alike = ((links < 0) | (links == links.amax(dim=-1, keepdim=True))).all(-1, keepdim=True)
        links = torch.where((links >= 0) & (verdicts >= 0) & alike, verdicts, links)
        return batch._replace(opinions=batch.opinions | {"links": links})

    def losses(self, output: Output, batch: Batch) -> dict[str, Tensor]:
        """(batch, words): how far each word's answers have moved, for each term of the loss."""
        with torch.no_grad():
            first = self._first(batch)
        unlabelled = _word_labels(batch) < 0
        losses = {"polarity": self._moved_side(first.word_logits, output.word_logits) * unlabelled}
        if self.lacks_aspects:
            losses["tagger"] = _moved(first.tag_logits, output.tag_logits) * (batch.tags == OUTSIDE)
        if self._holds_links:
            unmarked = batch.opinions["tags"] <= OUTSIDE
            if self.lacks_opinions:
                losses["opinions"] = _moved(first.opinion_logits, output.opinion_logits) * unmarked
            losses["links"] = self._moved_links(first, output, batch, unlabelled) * unmarked
        return losses

    def _moved_side(self, first: Tensor, now: Tensor) -> Tensor:
        """New classes on one side began alike, and must be free to part."""
        first, now = (
            (logits[..., None, :] / _SOFTENING + self._sides).logsumexp(dim=-1) * _SOFTENING
            for logits in (first, now)
        )
        return _moved(first, now)

    def _moved_links(self, first: Output, now: Output, batch: Batch, unlabelled: Tensor) -> Tensor:
        """Each pair counts by the chance that its words are an aspect and an opinion."""
        assert first.link_logits is not None and now.link_logits is not None
        before, after = first.link_logits, now.link_logits
        whether = _moved(*(nn.functional.pad(each[..., :1], (1, 0)) for each in (before, after)))
        how = self._moved_side(before[..., 1:], after[..., 1:]) * before[..., 0].sigmoid()
        how = how * nn.functional.pad(unlabelled, (0, 1), value=True)[..., None]
        aspects = nn.functional.pad(_inside(first.tag_logits) * batch.word_mask, (0, 1), value=1.0)
        return ((whether + how) * aspects[..., None]).sum(dim=1) * _inside(first.opinion_logits)


def _marks_too_few(sentences: pa.Table, column: str, found: Iterable[Row] | None) -> bool:
    if found is None:
        return False
    if column == "opinions" and not has_opinions(sentences):
        return True
    marked: dict[int, list[Row]] = defaultdict(list)
    for row in sentences.select(["text_index", column]).to_pylist():
        marked[row["text_index"]] += row[column]
    covered = [
        any(own["start"] < span["end"] and span["start"] < own["end"] for own in marked[text])
        for span in found
        for text in [span["text_index"]]
    ]
    if too_few := sum(covered) < _ALL_MARKED * len(covered):
        note(
            f"The labels mark {sum(covered)} of the {len(covered)} {column} that the model finds, "
            "so it goes on finding the others. If they are wrong, set train.losses.keep to 0."
        )
    return too_few


def _word_labels(batch: Batch) -> Tensor:
    """(batch, words): the label of the aspect that each word is in, or -1."""
    return (batch.aspect_words * (batch.labels[..., None] + 1)).amax(dim=1) - 1


def _inside(tag_logits: Tensor | None) -> Tensor:
    assert tag_logits is not None
    return 1 - (tag_logits / _SOFTENING).softmax(dim=-1)[..., OUTSIDE]


def _moved(first: Tensor | None, now: Tensor | None) -> Tensor:
    """The Kullback-Leibler divergence over the last dimension, with a cross-entropy's gradient."""
    assert first is not None and now is not None
    before, after = ((logits / _SOFTENING).log_softmax(dim=-1) for logits in (first, now))
    return (before.exp() * (before - after)).sum(dim=-1) * _SOFTENING**2
