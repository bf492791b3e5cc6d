"""The three contrastive losses (Eq 15 to 18), in fixed shapes and without host synchronisation."""

import math

import torch
from torch import Tensor, nn

from cmvfuse.formats import roles
from cmvfuse.model.data.batch import Batch


def choose_anchors(attention: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
    """Each sentence's k = max(1, floor(log10(n)^2)) most important words (Eq 15).

    Returns:
        (batch, slots) word indices, and (batch, slots) True on a sentence's first k.
    """
    lengths = mask.sum(dim=-1, keepdim=True)
    importance = attention.sum(dim=-1) / lengths + attention.amax(dim=-1)
    slots = max(1, math.floor(math.log10(max(2, mask.shape[1])) ** 2))
    anchors = importance.masked_fill(~mask, -torch.inf).topk(slots).indices
    counts = (lengths.double().log10() ** 2 + 1e-9).floor().clamp_min(1)
    return anchors, torch.arange(slots, device=mask.device) < counts


def syntactic_positives(batch: Batch) -> Tensor:
    """A word itself, its dependency neighbours, and its constituent at the lowest depth."""
    positives = torch.diag_embed(torch.ones_like(batch.word_mask))
    if "dependency" in batch.graphs:
        positives |= batch.graphs["dependency"]
    if "constituency" in batch.graphs:
        positives |= batch.graphs["constituency"][:, 0]
    return positives


def amr_positives(batch: Batch) -> Tensor:
    linked = batch.graphs["amr"] > roles.SELF
    return linked | linked.mT


def margin_losses(
    states: Tensor, positives: Tensor, mask: Tensor, anchors: Tensor, *, margin: float, delta: float
) -> Tensor:
    """ReLU(mean distance to positives - mean distance to the other words + margin) / delta (Eq 16).

    Args:
        states: (batch, words, width).
        positives: (batch, words, words).
        mask: (batch, words).
        anchors: (batch, slots), word indices.

    Returns:
        (batch, slots), zero for an anchor without positives or without negatives.
    """
    states = nn.functional.normalize(states.float(), dim=-1)  # Or the margin is met at once.
    words = torch.arange(mask.shape[1], device=mask.device)
    anchored = states.gather(1, anchors[..., None].expand(-1, -1, states.shape[-1]))
    distances = torch.linalg.vector_norm(anchored[:, :, None] - states[:, None], dim=-1)
    near = positives.gather(1, anchors[..., None].expand(-1, -1, len(words))) & mask[:, None]
    far = ~near & mask[:, None] & (words != anchors[..., None])

    def mean(chosen: Tensor) -> Tensor:
        return (distances * chosen).sum(dim=-1) / chosen.sum(dim=-1).clamp_min(1)

    return (mean(near) - mean(far) + margin).relu() / delta * (near.any(-1) & far.any(-1))


def knowledge_losses(
    projected: Tensor,
    vectors: Tensor,
    rows: Tensor,
    all_vectors: Tensor,
    all_rows: Tensor,
    *,
    temperature: float,
) -> Tensor:
    """InfoNCE between each word and its own knowledge vector (Eq 18).

    Args:
        projected: (words, dimensions), the words in the knowledge space.
        vectors: (words, dimensions), their own vectors, of length 1.
        rows: (words,), their rows in the table, or -1.
        all_vectors: (candidates, dimensions), the vectors of the whole batch, over all devices.
        all_rows: (candidates,). Another occurrence of a word's own entity is no negative.

    Returns:
        (words,), zero for a word without a vector.
    """
    unit = nn.functional.normalize(projected.float(), dim=-1) / temperature
    own = (unit * vectors).sum(dim=-1)
    negative = (all_rows >= 0) & (all_rows != rows[:, None])
    others = (unit @ all_vectors.T).float().masked_fill(~negative, -torch.inf)
    return (torch.cat([own[:, None], others], dim=1).logsumexp(dim=1) - own) * (rows >= 0)
