"""The whole loss (Eq 19 to 21), with the parameters that only training needs."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from cmvfuse.model.data.batch import OUTSIDE, Batch
from cmvfuse.model.network.cmv_fuse import CmvFuse, Output
from cmvfuse.model.network.encoder import mean_over
from cmvfuse.model.network.graphs import attention_weights
from cmvfuse.model.training import contrastive, opinions
from cmvfuse.model.training.keeping import Keeper
from cmvfuse.settings.training import TrainSettings

TERMS = ("polarity", "tagger", "syn", "amr", "kg", "opinions", "links", "keep")
_REFERENCE_BATCH = 16
"""Sums over anchors are scaled to this batch size, so the real one leaves the balance alone."""


class TrainingBatch(NamedTuple):
    """One step's windows, over all devices."""

    inputs: Batch
    real: Tensor  # (batch,): False on a row that only fills the batch
    sources: Tensor  # (batch,): 0, or 1 + the place in `side_sources`


class Objective(nn.Module):
    def __init__(
        self, network: CmvFuse, settings: TrainSettings, keeper: Keeper | None = None
    ) -> None:
        super().__init__()
        self.network, self.losses, self.keeper = network, settings.losses, keeper
        views, losses = network.views, settings.losses
        self.weights = {
            "polarity": 1.0,
            "tagger": losses.tagger * (network.tagger is not None),
            "syn": losses.beta * losses.syn * views.semantic,
            "amr": losses.beta * losses.amr * views.amr,
            "kg": losses.beta * losses.kg * views.knowledge,
            "opinions": losses.tagger * (network.opinion_head is not None),
            "links": losses.links * (network.opinion_head is not None),
            "keep": losses.keep,
        }
        if self.weights["kg"]:
            narrow = isinstance(network.narrow, nn.Linear)
            width = network.settings.width if narrow else network.encoder.width
            self.to_knowledge = nn.Linear(width, network.knowledge_vectors.shape[1])
        # A side source's leaning towards some labels is learned here, and so kept out of the model.
        sides, classes = len(settings.side_sources), network.classifier.out_features
        self.source_bias = nn.Parameter(torch.zeros(sides, classes)) if sides else None

    def forward(self, batch: TrainingBatch, share: slice = slice(None)) -> tuple[Tensor, Tensor]:
        """The loss, and its unweighted `TERMS`, from the rows in `share`.

        Each mean is over the whole batch, so the shares of several devices add up to it.
        """
        inputs = batch.inputs.map(lambda tensor: tensor[share])
        if self.keeper:
            inputs = self.keeper.with_corrected_links(inputs)
        output = self.network(inputs)
        terms = {"polarity": self._polarity(output, batch, share)}
        if self.weights["tagger"]:
            assert output.tag_logits is not None
            teaches = (batch.real & (batch.sources == 0))[:, None]
            said = inputs.tags != OUTSIDE if self.keeper and self.keeper.lacks_aspects else None
            terms["tagger"] = _cross_entropy(
                output.tag_logits, batch.inputs.tags, teaches, share, said
            )
        if self.network.opinion_head is not None:
            terms |= self._opinions(output, inputs, batch, share)
        if self.weights["syn"] or self.weights["amr"]:
            terms |= self._margins(output, inputs, batch.real, share)
        if self.weights["kg"]:
            terms["kg"] = self._knowledge(output, batch, share)
        if self.keeper:
            terms["keep"] = self._kept(self.keeper.losses(output, inputs), batch, share)
        zero = torch.zeros_like(terms["polarity"])
        total = sum((self.weights[name] * term for name, term in terms.items()), zero)
        return total, torch.stack([terms.get(name, zero) for name in TERMS]).detach()

    def _polarity(self, output: Output, batch: TrainingBatch, share: slice) -> Tensor:
        logits = mean_over(batch.inputs.aspect_words[share], output.word_logits).float()
        if self.source_bias is not None:
            biases = nn.functional.pad(self.source_bias, (0, 0, 1, 0))
            logits = logits + biases.index_select(0, batch.sources[share])[:, None]
        return _cross_entropy(logits, batch.inputs.labels, batch.real[:, None], share)

    def _opinions(
        self, output: Output, inputs: Batch, batch: TrainingBatch, share: slice
    ) -> dict[str, Tensor]:
        """Means over the words that teach. As with aspects, a side source teaches no tags."""
        finds_unnamed = self.network.settings.find_opinions == "all"
        losses = {
            "opinions": opinions.tag_losses(output, inputs, finds_unnamed=finds_unnamed),
            "links": opinions.link_losses(output, inputs),
        }
        if self.keeper and self.keeper.lacks_opinions:
            said = inputs.opinions["tags"] != OUTSIDE
            losses = {name: loss * said for name, loss in losses.items()}
        rows = {"opinions": batch.real & (batch.sources == 0), "links": batch.real}
        words = (batch.inputs.opinions["tags"] >= 0).sum(dim=1)
        return {
            name: (loss * rows[name][share, None]).sum() / (words * rows[name]).sum().clamp_min(1)
            for name, loss in losses.items()
        }

    def _kept(self, losses: dict[str, Tensor], batch: TrainingBatch, share: slice) -> Tensor:
        words = (batch.inputs.tags >= 0) & batch.real[:, None]
        weighted = torch.stack([self.weights[name] * loss for name, loss in losses.items()])
        return (weighted * words[share]).sum() / words.sum().clamp_min(1)

    def _margins(
        self, output: Output, batch: Batch, real: Tensor, share: slice
    ) -> dict[str, Tensor]:
        attention = output.attention
        with torch.no_grad():
            if attention is None:  # Without the semantic view, the words' own likeness ranks them.
                attention = attention_weights(output.words, output.words, batch.word_mask, heads=1)
            anchors, used = contrastive.choose_anchors(attention, batch.word_mask)
        scales = (used & real[share, None]) * _REFERENCE_BATCH / real.sum()

        def total(view: str, positives: Tensor) -> Tensor:
            losses = contrastive.margin_losses(
                output.views[view],
                positives,
                batch.word_mask,
                anchors,
                margin=self.losses.margin,
                delta=self.losses.delta,
            )
            return (losses * scales).sum()

        terms = {}
        if self.weights["syn"]:
            terms["syn"] = total("semantic", contrastive.syntactic_positives(batch))
        if self.weights["amr"]:
            terms["amr"] = total("amr", contrastive.amr_positives(batch))
        return terms

    def _knowledge(self, output: Output, batch: TrainingBatch, share: slice) -> Tensor:
        rows = batch.inputs.knowledge_rows.masked_fill(~batch.real[:, None], -1)
        vectors = self.network.look_up(rows)
        losses = contrastive.knowledge_losses(
            self.to_knowledge(output.views.get("dependency", output.words)).flatten(0, 1),
            vectors[share].flatten(0, 1),
            rows[share].flatten(),
            vectors.flatten(0, 1),
            rows.flatten(),
            temperature=self.losses.temperature,
        )
        return losses.sum() / (rows >= 0).sum().clamp_min(1)


def _cross_entropy(
    logits: Tensor, labels: Tensor, rows: Tensor, share: slice, said: Tensor | None = None
) -> Tensor:
    """The mean over these rows' labels that are not -1, of which `logits` answers for `share`.

    Where `said` is False, a label adds nothing.
    """
    labels = labels.masked_fill(~rows, -1)
    taught = labels[share] if said is None else labels[share].masked_fill(~said, -1)
    total = nn.functional.cross_entropy(
        logits.flatten(0, 1), taught.flatten(), ignore_index=-1, reduction="sum"
    )
    return total / (labels >= 0).sum().clamp_min(1)
