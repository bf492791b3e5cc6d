"""The losses of the opinion tagger and of the links. Each data set teaches only what it marks."""

import torch
from torch import Tensor, nn

from cmvfuse.model.data.batch import OUTSIDE, Batch
from cmvfuse.model.data.opinions import NO_LINK, UNLABELLED_LINK
from cmvfuse.model.network.cmv_fuse import Output

_OTHER_PAIRS = 0.2
"""The weight of a pair of words that are not, and are not taken for, an aspect and an opinion."""


def tag_losses(output: Output, batch: Batch, *, finds_unnamed: bool) -> Tensor:
    """(batch, words), zero where nothing is taught.

    If the model finds opinions without a named aspect and a data set does not mark them, an
    unmarked word there is either no opinion or one of those.
    """
    assert output.opinion_logits is not None and output.link_logits is not None
    tags = batch.opinions["tags"]
    chances = output.opinion_logits.log_softmax(dim=-1)
    likelihoods = chances.gather(-1, tags.clamp_min(0)[..., None])[..., 0]
    if finds_unnamed:
        alone = nn.functional.logsigmoid(output.link_logits[:, -1, :, 0].detach())
        unnamed = chances[..., OUTSIDE + 1 :].logsumexp(dim=-1) + alone
        unsure = (tags == OUTSIDE) & ~batch.opinions["marks_unnamed"][:, None]
        likelihoods = torch.where(unsure, torch.logaddexp(likelihoods, unnamed), likelihoods)
    return -likelihoods * (tags >= 0)


def link_losses(output: Output, batch: Batch) -> Tensor:
    """(batch, words): for each word as an opinion, whether and how it judges each other word."""
    assert output.opinion_logits is not None and output.tag_logits is not None
    assert output.link_logits is not None
    tags, labels = batch.opinions["tags"], batch.opinions["links"].long()
    aspects = (batch.tags > OUTSIDE) | (output.tag_logits.argmax(dim=-1) != OUTSIDE)
    opinions = (tags > OUTSIDE) | (output.opinion_logits.argmax(dim=-1) != OUTSIDE)
    linked = labels != NO_LINK
    named = torch.where(aspects[:, :, None] & opinions[:, None], 1.0, _OTHER_PAIRS)
    alone = torch.where(opinions, 1.0, _OTHER_PAIRS) * batch.opinions["marks_unnamed"][:, None]
    weights = torch.cat([named * batch.word_mask[:, :, None], alone[:, None]], dim=1)
    whether = nn.functional.binary_cross_entropy_with_logits(
        output.link_logits[..., 0], linked.float(), reduction="none"
    )
    # Polarities go first, since a softmax over a short last dimension is slow on a CPU.
    how = nn.functional.cross_entropy(
        output.link_logits[..., 1:].movedim(-1, 1),
        labels.masked_fill(labels == UNLABELLED_LINK, NO_LINK),
        ignore_index=NO_LINK,
        reduction="none",
    )
    return ((whether + how) * weights).sum(dim=1) * (tags >= 0)
