"""The network that is trained: one adapted encoder, a scorer for each task, and their losses."""

from collections.abc import Sequence
from contextlib import nullcontext

import numpy as np
import torch
from supar.structs import ConstituencyCRF
from torch import Tensor, nn
from torch.nn import functional

from cmvfuse.nn.adapters import add_adapters
from cmvfuse.nn.hardware import has_fast_bf16
from cmvfuse.pipeline.biaffine.encoder import ParserEncoder, by_sentence
from cmvfuse.pipeline.biaffine.heads import HEADS
from cmvfuse.pipeline.biaffine.parser import WordParser
from cmvfuse.pipeline.biaffine.pieces import word_splitter
from cmvfuse.pipeline.biaffine.scorer import IMPOSSIBLE
from cmvfuse.pipeline.rebuild.syntax.batches import NO_LABEL, TAGS, ParserBatch
from cmvfuse.pipeline.rebuild.syntax.recipes import Recipe

_DROPOUT = 0.2
_TAGGING_WEIGHT = 0.4


def pair_losses(task: str, scores: Tensor, targets: Tensor) -> Tensor:
    """The cross-entropy against targets, soft or hard, spread over the pairs."""
    if task == "dependency":
        return -targets * scores.log_softmax(-1)
    if task == "constituency":
        return functional.softplus(scores) - targets * scores
    return _edge_normaliser(scores) / 2 - targets * scores


def edge_chances(scores: Tensor) -> Tensor:
    return (scores - _edge_normaliser(scores)).exp()


def _edge_normaliser(scores: Tensor) -> Tensor:
    return functional.softplus(torch.logaddexp(scores, scores.mT))


class Learner(nn.Module):
    def __init__(self, recipe: Recipe, labels: dict[str, list[str]]) -> None:
        super().__init__()
        self.recipe = recipe
        encoder = ParserEncoder(recipe.encoder)
        add_adapters(encoder.transformer, recipe.rank)
        for parameter in encoder.parameters():
            if parameter.dim() == 1:  # Biases and layer norms are cheap to store.
                parameter.requires_grad_()
        scorers = {
            task: kind(encoder.width, labels[task], _DROPOUT).initialise()
            for task, kind in HEADS.items()
        }
        self.parser = WordParser(encoder, scorers)
        self.tagger = nn.Linear(encoder.width, len(labels[TAGS]))
        self.mask_id = word_splitter(recipe.encoder).tokenizer.mask_token_id
        self.train()
        encoder.eval()  # Masked words stand in for its dropout, which is slow on a CPU.

    @torch.no_grad()
    def guess_edges(self, batch: ParserBatch) -> Tensor:
        """The chance of each AMR edge, in the sentences that have no annotation."""
        rows, scorer = batch.unannotated, self.parser.scorers["amr_direct"]
        states = self._encode([batch.pieces[row] for row in rows], batch.lengths[rows])
        return edge_chances(scorer(scorer.positions(states), batch.lengths[rows]))

    def forward(
        self, batch: ParserBatch, guesses: Tensor | None, trust: float, crf: bool
    ) -> dict[str, Tensor]:
        """The loss per word of each task that the batch teaches.

        `guesses`, from `guess_edges`, count with the weight `trust`.
        `crf` adds the likelihood of whole constituency trees, which is slow.
        """
        states = self._encode(list(map(self._mask_words, batch.pieces)), batch.lengths)

        def part(rows: list[int]) -> tuple[Tensor, Tensor]:
            return states[rows, : int(batch.lengths[rows].max()) + 2], batch.lengths[rows]

        losses = {
            task: self._task_loss(task, *part(rows), batch.gold[task], crf)
            for task, rows in batch.annotated.items()
        }
        if guesses is not None:
            own, lengths = part(batch.unannotated)
            scorer = self.parser.scorers["amr_direct"]
            scores = scorer(scorer.positions(own), lengths)
            guessed = pair_losses("amr_direct", scores, guesses) * (scores > IMPOSSIBLE)
            losses["guesses"] = trust * guessed.sum()
        return {task: loss / int(batch.lengths.sum()) for task, loss in losses.items()}

    def _encode(self, pieces: Sequence[np.ndarray], lengths: Tensor) -> Tensor:
        device = self.tagger.weight.device
        fast = has_fast_bf16(device)
        with torch.autocast(device.type, torch.bfloat16) if fast else nullcontext():
            return by_sentence(self.parser.encoder(pieces).float(), lengths)

    def _mask_words(self, pieces: np.ndarray) -> np.ndarray:
        ids, shapes, words = pieces.T
        masked = torch.rand(words[-1] + 1).numpy()[words] < self.recipe.word_masking
        return np.column_stack([np.where(masked & (shapes > 0), self.mask_id, ids), shapes, words])

    def _task_loss(
        self, task: str, states: Tensor, lengths: Tensor, gold: Tensor, crf: bool
    ) -> Tensor:
        if task == TAGS:
            return _TAGGING_WEIGHT * _label_loss(self.tagger(states[gold[0], gold[1]]), gold[3])
        scorer = self.parser.scorers[task]
        positions = scorer.positions(states)
        scores = scorer(positions, lengths)
        targets = torch.zeros_like(scores).index_put_(tuple(gold[:3]), scores.new_ones(()))
        loss = _label_loss(scorer.label_scores(positions, gold[:3]), gold[3])
        if crf and task == "constituency":
            trees = ConstituencyCRF(scores, lengths.to(scores.device))
            loss = loss - trees.log_prob(targets.bool()).sum()
        return loss + (pair_losses(task, scores, targets) * (scores > IMPOSSIBLE)).sum()


def _label_loss(scores: Tensor, labels: Tensor) -> Tensor:
    return functional.cross_entropy(scores, labels, ignore_index=NO_LABEL, reduction="sum")
