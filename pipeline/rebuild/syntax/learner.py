"""The network that is trained: one adapted encoder, a scorer for each task, and their losses."""

import torch
from supar.structs import ConstituencyCRF
from torch import Tensor, nn
from torch.nn import functional

from cmvfuse.nn.adapters import add_adapters
from cmvfuse.nn.hardware import has_fast_bf16
from cmvfuse.pipeline.biaffine.encoder import ParserEncoder
from cmvfuse.pipeline.biaffine.heads import HEADS
from cmvfuse.pipeline.biaffine.parser import WordParser
from cmvfuse.pipeline.biaffine.pieces import PieceBatch, word_splitter
from cmvfuse.pipeline.biaffine.scorer import IMPOSSIBLE
from cmvfuse.pipeline.rebuild.syntax.batches import NO_LABEL, TAGS, ParserBatch
from cmvfuse.pipeline.rebuild.syntax.recipes import Recipe

_DROPOUT = 0.2
_SIDE_TASK_WEIGHT = 0.4


def probabilities(task: str, scores: Tensor) -> Tensor:
    """The chance of each pair, taken on its own."""
    if task == "dependency":
        return scores.softmax(-1)
    if task == "constituency":
        return scores.sigmoid()
    return (scores - _edge_normaliser(scores)).exp()


def pair_losses(task: str, scores: Tensor, targets: Tensor) -> Tensor:
    """The cross-entropy of `probabilities` against targets, soft or hard, spread over the pairs."""
    if task == "dependency":
        return -targets * scores.log_softmax(-1)
    if task == "constituency":
        return functional.softplus(scores) - targets * scores
    return _edge_normaliser(scores) / 2 - targets * scores


def _edge_normaliser(scores: Tensor) -> Tensor:
    return functional.softplus(torch.logaddexp(scores, scores.mT))


class Learner(nn.Module):
    def __init__(self, recipe: Recipe, labels: dict[str, list[str]]) -> None:
        super().__init__()
        self.recipe = recipe
        self.encoder = ParserEncoder(recipe.encoder)
        add_adapters(self.encoder.transformer, recipe.rank)
        for parameter in self.encoder.parameters():
            if parameter.dim() == 1:  # Biases and layer norms are cheap to store.
                parameter.requires_grad_()
        width = self.encoder.width
        self.scorers = {task: kind(width, labels[task], _DROPOUT) for task, kind in HEADS.items()}
        self._scorers = nn.ModuleDict(self.scorers)
        self.tagger = nn.Linear(width, len(labels[TAGS]))
        self.mask_id = word_splitter(recipe.encoder).tokenizer.mask_token_id

    def parser(self) -> WordParser:
        return WordParser(self.encoder, self.scorers[self.recipe.task])

    @torch.no_grad()
    def guess(self, batch: ParserBatch) -> Tensor:
        """The `probabilities` of the recipe's own task."""
        scorer = self.scorers[self.recipe.task]
        positions = scorer.positions(self._encode(batch.pieces, batch.longest))
        return probabilities(self.recipe.task, scorer(positions, batch.lengths))

    def forward(
        self, batch: ParserBatch, guesses: Tensor | None, trust: float, crf: bool
    ) -> Tensor:
        """The loss per word of each task, then of tagging.

        `guesses` stand in, with the weight `trust`, where the recipe's task has no annotation.
        `crf` adds the likelihood of whole constituency trees, which is slow.
        """
        states = self._encode(self._mask_words(batch), batch.longest)
        losses = []
        for task in self.scorers:
            if task == self.recipe.task:
                losses.append(self._task_loss(task, states, batch, guesses, trust, crf))
            else:
                losses.append(_SIDE_TASK_WEIGHT * self._task_loss(task, states, batch))
        sentences, words, _, tags = batch.gold[TAGS]
        tagged = states.flatten(0, 1).index_select(0, sentences * states.shape[1] + words)
        losses.append(_SIDE_TASK_WEIGHT * _label_loss(self.tagger(tagged), tags))
        return torch.stack(losses) / batch.words

    def _encode(self, pieces: PieceBatch, words: int) -> Tensor:
        device = pieces.ids.device
        if not has_fast_bf16(device):
            return self.encoder(pieces, words)
        with torch.autocast(device.type, torch.bfloat16):
            return self.encoder(pieces, words).float()

    def _mask_words(self, batch: ParserBatch) -> PieceBatch:
        ids, shapes, words = batch.pieces
        draws = torch.rand(len(ids), batch.longest + 2, device=ids.device)
        masked = (draws.gather(1, words.clamp(min=0)) < self.recipe.word_masking) & (shapes > 0)
        return PieceBatch(ids.masked_fill(masked, self.mask_id), shapes, words)

    def _task_loss(
        self,
        task: str,
        states: Tensor,
        batch: ParserBatch,
        guesses: Tensor | None = None,
        trust: float = 0,
        crf: bool = False,
    ) -> Tensor:
        scorer, gold, annotated = self.scorers[task], batch.gold[task], batch.annotated[task]
        positions = scorer.positions(states)
        scores = scorer(positions, batch.lengths)
        size = scores.shape[1]
        cells = (gold[0] * size + gold[1]) * size + gold[2]
        targets = scores.new_zeros(scores.numel()).index_fill_(0, cells, 1).view_as(scores)
        loss = _label_loss(scorer.label_scores(positions, gold[:3]), gold[3])
        if crf and task == "constituency" and len(annotated):
            trees = ConstituencyCRF(scores.index_select(0, annotated), batch.lengths[annotated])
            loss = loss - trees.log_prob(targets[annotated].bool()).sum()
        if task == "dependency":  # Heads are known word by word.
            known = targets.sum(-1, keepdim=True)
        else:
            known = scores.new_zeros(len(scores), 1, 1).index_fill_(0, annotated, 1)
        weights = known
        if guesses is not None:
            targets = targets + (1 - known) * guesses
            weights = known + (1 - known) * trust
        possible = scores > IMPOSSIBLE
        return loss + (pair_losses(task, scores, targets) * weights * possible).sum()


def _label_loss(scores: Tensor, labels: Tensor) -> Tensor:
    if not len(labels):
        return scores.new_zeros(())
    return functional.cross_entropy(scores, labels, ignore_index=NO_LABEL, reduction="sum")
