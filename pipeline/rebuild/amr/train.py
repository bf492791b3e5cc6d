"""Teaching T5 to write graphs, by way of a low-rank adapter."""

import random
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from cmvfuse.nn.adapters import add_adapters, store_frozen_in_bf16
from cmvfuse.nn.hardware import best_device, has_fast_bf16, without_cudnn_attention
from cmvfuse.pipeline.amr.backends.adapter import load_base, save_adapter, sentinel_ids
from cmvfuse.pipeline.amr.backends.shorthand import abbreviate, commonest_pieces
from cmvfuse.pipeline.rebuild.amr.pairs import TRAIN, Pair, read_pairs
from cmvfuse.pipeline.rebuild.amr.vocabulary import unwritten_tokens
from cmvfuse.system.progress import note

_PADDING = 0  # T5's, which also starts the decoder.
_LONGEST_TARGET = 256
_RIVALS = 1500
_LENGTH_STEP = 8  # The CPU's bf16 kernels are compiled for each shape.
_WARM_UP = 0.04
_SENTINEL_RATE = 40  # T5's embeddings are that much larger than its other weights.

_Batch = tuple[Tensor, Tensor]


@dataclass(frozen=True)
class Recipe:
    base: str
    rank: int
    learning_rate: float
    batch_tokens: int
    epochs: float
    max_seconds: float
    seed: int


class Examples:
    """Tokenised pairs, held on the device."""

    def __init__(
        self, pairs: list[Pair], tokenizer: Any, pieces: list[str], device: torch.device
    ) -> None:
        sources = tokenizer([source for source, _ in pairs])["input_ids"]
        targets = tokenizer([abbreviate(target, pieces) for _, target in pairs])["input_ids"]
        kept = [p for p in zip(sources, targets, strict=True) if len(p[1]) <= _LONGEST_TARGET]
        self._lengths = [(len(source), len(target)) for source, target in kept]
        self._sources, self._targets = (
            _padded(side).to(device) for side in zip(*kept, strict=True)
        )
        self.commonness = self._targets.flatten().bincount(minlength=len(tokenizer)) + 1.0

    def batches(self, tokens: int, shuffler: random.Random) -> list[_Batch]:
        """Pairs of like length, about `tokens` target tokens at a time, in random order."""
        alike: dict[int, list[int]] = {}
        for index in shuffler.sample(range(len(self._lengths)), len(self._lengths)):
            alike.setdefault(_rounded(self._lengths[index][1]), []).append(index)
        batches = []
        for target, members in alike.items():
            members.sort(key=lambda index: _rounded(self._lengths[index][0]))
            size = max(1, tokens // target)
            for start in range(0, len(members), size):
                group = members[start : start + size]
                source = _rounded(self._lengths[group[-1]][0])
                batches.append((self._sources[group, :source], self._targets[group, :target]))
        shuffler.shuffle(batches)
        return batches


def _rounded(length: int) -> int:
    return -(-length // _LENGTH_STEP) * _LENGTH_STEP


def _padded(rows: tuple[list[int], ...]) -> Tensor:
    tensors = [torch.tensor(row) for row in rows]
    return torch.nn.utils.rnn.pad_sequence(tensors, batch_first=True, padding_value=_PADDING)


def _loss(model: Any, source: Tensor, target: Tensor, words: Tensor | None = None) -> Tensor:
    """The summed cross-entropy, over the whole vocabulary or, more cheaply, over sorted `words`."""
    mask, real = source != _PADDING, target != _PADDING
    with torch.autocast(source.device.type, torch.bfloat16, enabled=has_fast_bf16(source.device)):
        states = model.decoder(
            inputs_embeds=_embed(model, functional.pad(target[:, :-1], (1, 0), value=_PADDING)),
            encoder_hidden_states=model.encoder(
                inputs_embeds=_embed(model, source), attention_mask=mask
            )[0],
            encoder_attention_mask=mask,
            use_cache=False,
        )[0]
        table = model.shared.weight if words is None else _embed(model, words)
        logits = functional.linear(states.flatten(0, 1) * states.shape[-1] ** -0.5, table)
    labels = target if words is None else torch.searchsorted(words, target)
    return functional.cross_entropy(
        logits.float(),
        labels.masked_fill(~real, -100).flatten(),
        reduction="sum",
        label_smoothing=0 if words is None else 0.05,
    )


def _embed(model: Any, ids: Tensor) -> Tensor:
    return functional.embedding(ids, model.shared.weight, sparse=True)


def _rivals(examples: Examples, source: Tensor, target: Tensor) -> Tensor:
    """The batch's own tokens, and others drawn mostly by how common they are."""
    chances = examples.commonness / torch.rand_like(examples.commonness)
    chances[torch.cat([source.flatten(), target.flatten()])] = torch.inf
    return chances.topk(min(len(chances), _RIVALS + target.numel())).indices.sort().values


@torch.no_grad()
def _report(model: Any, dev_sets: dict[str, Examples], tokens: int, prefix: str) -> None:
    for name, examples in dev_sets.items():
        batches = examples.batches(tokens, random.Random(0))
        loss = sum(float(_loss(model, *batch)) for batch in batches)
        size = sum(int((target != _PADDING).sum()) for _, target in batches)
        note(f"{prefix}: {name} loss {loss / size:.4f}")


def _trainable(model: Any, tokenizer: Any, pieces: list[str], recipe: Recipe) -> list[dict]:
    """Unfreeze the adapters, the norms, the position biases and the sentinels' embeddings."""
    add_adapters(model, recipe.rank)
    for name, parameter in model.named_parameters():
        if "layer_norm" in name or "relative_attention_bias" in name:
            parameter.requires_grad_()
    others = [parameter for parameter in model.parameters() if parameter.requires_grad]
    embeddings = model.shared.weight.requires_grad_()
    spellings = tokenizer(pieces, add_special_tokens=False)["input_ids"]
    sentinels = torch.stack([embeddings[ids].mean(0) for ids in spellings]).detach()
    embeddings.detach()[sentinel_ids(tokenizer, pieces)] = sentinels
    if has_fast_bf16(model.device):
        store_frozen_in_bf16(model)
    return [
        {"params": others, "lr": recipe.learning_rate, "weight_decay": 0.01},
        {"params": [sentinels], "lr": recipe.learning_rate * _SENTINEL_RATE, "weight_decay": 0},
    ]


def _steps(examples: Examples, recipe: Recipe, start: float) -> Iterator[tuple[float, _Batch]]:
    """Batches, each with how far the run is by epochs or by time, whichever is further."""
    shuffler, begun = random.Random(recipe.seed), time.monotonic()
    allowed = max(recipe.max_seconds - (begun - start), 1)
    for epoch in count():
        batches = examples.batches(recipe.batch_tokens, shuffler)
        for index, batch in enumerate(batches):
            by_epochs = (epoch + index / len(batches)) / recipe.epochs
            done = max(by_epochs, (time.monotonic() - begun) / allowed)
            if done >= 1:
                return
            yield done, batch


@without_cudnn_attention()
def train(data: Path, out: Path, recipe: Recipe, start: float) -> None:
    """Train until `recipe.max_seconds` after `start` at most, and write the parser's folder."""
    torch.manual_seed(recipe.seed)
    device, splits = best_device(), read_pairs(data)
    model, tokenizer = load_base(recipe.base)
    pieces = commonest_pieces(graph for _, graph in splits[TRAIN])
    dev_sets = {name: Examples(pairs, tokenizer, pieces, device) for name, pairs in splits.items()}
    examples = dev_sets.pop(TRAIN)
    groups = _trainable(model.to(device), tokenizer, pieces, recipe)
    rates = [group["lr"] for group in groups]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    parameters = [parameter for group in groups for parameter in group["params"]]
    embeddings, sentinels = model.shared.weight, parameters[-1]
    rows = torch.tensor(sentinel_ids(tokenizer, pieces), device=device)
    model.eval()  # No dropout: a few epochs leave the adapter short of fitting, not past it.
    reports = 0
    for step, (done, batch) in enumerate(_steps(examples, recipe, start), start=1):
        share = min(max(done, step * 1e-4) / _WARM_UP, 1, (1 - done) / 0.7)
        for group, rate in zip(optimizer.param_groups, rates, strict=True):
            group["lr"] = rate * share
        loss = _loss(model, *batch, _rivals(examples, *batch)) / (batch[1] != _PADDING).sum()
        loss.backward()
        sentinels.grad = embeddings.grad.index_select(0, rows).to_dense()
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        optimizer.step()
        model.zero_grad()
        embeddings.detach()[rows] = sentinels
        if int(done * 3) > reports:
            reports = int(done * 3)
            prefix = f"step {step}, {done:.0%}, train loss {loss.item():.3f}"
            _report(model, dev_sets, recipe.batch_tokens, prefix)
    unwritten = unwritten_tokens(splits[TRAIN], tokenizer, pieces, len(embeddings))
    save_adapter(out, model, tokenizer, recipe.base, pieces, unwritten)
    _report(model, dev_sets, recipe.batch_tokens, "end")
