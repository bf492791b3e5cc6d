"""DistMult (Yang et al. 2015): a triple scores sum(head * relation * tail).

Training follows Lacroix et al. (2018): a softmax over tails, a vector of its own for each relation
read backwards, the N3 penalty and Adagrad. To suit a CPU, a batch shares one sample of negatives,
which makes scoring one matrix product, and a step touches only the rows that it read.
"""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

from cmvfuse.nn.hardware import best_device, has_fast_bf16
from cmvfuse.pipeline.knowledge.table.graph import Graph
from cmvfuse.system.progress import progress_bar


@dataclass(frozen=True)
class Schedule:
    """How DistMult is trained. The defaults suit vectors whose cosines are to mean likeness."""

    dimensions: int
    epochs: int
    seed: int = 0
    negatives: int = 256
    batch_size: int = 1024
    learning_rate: float = 0.5
    relation_learning_rate: float = 0.01
    penalty: float = 0.1
    random_relations: bool = False
    """Otherwise a relation starts at 1, which draws its ends together, and `antonym` at -1."""


@dataclass(frozen=True, eq=False)
class DistMult:
    entities: Tensor
    """(entities, dimensions)."""
    relations: Tensor
    """(2 * relations, dimensions): each relation, then each one read backwards."""


def train_distmult(graph: Graph, schedule: Schedule) -> DistMult:
    """Train on a GPU if there is one. On a CPU, a seed gives the same vectors every time."""
    device = best_device()
    precision = torch.bfloat16 if has_fast_bf16(device) else torch.float32
    random = torch.Generator(device).manual_seed(schedule.seed)
    model = _initial_model(graph, schedule, random)
    entities = _RowAdagrad(model.entities, schedule.learning_rate)
    relations = _RowAdagrad(model.relations, schedule.relation_learning_rate)
    triples, count = torch.from_numpy(graph.triples).to(device), len(graph.entities)
    with progress_bar("DistMult", schedule.epochs * len(triples)) as advance:
        for _ in range(schedule.epochs):
            order = torch.randperm(len(triples), generator=random, device=device)
            for batch in triples[order].split(schedule.batch_size):
                heads, links, tails = batch.unbind(1)
                drawn = torch.randint(count, (schedule.negatives,), generator=random, device=device)
                rows = torch.cat([heads, tails, drawn])
                links = torch.cat([links, links + len(graph.relations)])
                for_rows, for_links = gradients(
                    model.entities.index_select(0, rows),
                    model.relations.index_select(0, links),
                    sample_weight=count / schedule.negatives,
                    penalty=schedule.penalty,
                    precision=precision,
                )
                entities.step(rows, for_rows)
                relations.step_summed(links, for_links)
                advance(len(batch))
    return model


def _initial_model(graph: Graph, schedule: Schedule, random: torch.Generator) -> DistMult:
    def normal(rows: int) -> Tensor:
        return torch.randn(rows, schedule.dimensions, generator=random, device=random.device)

    model = DistMult(0.01 * normal(len(graph.entities)), normal(2 * len(graph.relations)))
    if not schedule.random_relations:
        signs = [-1 if "antonym" in name.lower() else 1 for name in graph.relations]
        model.relations.copy_(torch.tensor(2 * signs)[:, None])
    return model


def gradients(
    entities: Tensor,
    relations: Tensor,
    *,
    sample_weight: float,
    penalty: float,
    precision: torch.dtype,
) -> tuple[Tensor, Tensor]:
    """The gradients of a batch's summed loss, written out because autograd is slower.

    Each triple asks for its tail and for its head. The answer competes with the sampled negatives
    and with the asking entity itself, which DistMult otherwise tends to rank first.

    Args:
        entities: (2 * batch + negatives, dimensions): the heads, the tails, the negatives.
        relations: (2 * batch, dimensions): the relations, then the same read backwards.
        sample_weight: for how many entities each negative stands.
    """
    batch = len(relations) // 2
    sources, negatives = entities[: 2 * batch], entities[2 * batch :].to(precision)
    answers = sources.roll(batch, 0)
    queries = sources * relations
    rounded = queries.to(precision)
    own = torch.stack([(queries * answers).sum(1), (queries * sources).sum(1)], 1)
    own -= math.log(sample_weight)
    shares = torch.cat([rounded @ negatives.T, own.to(precision)], 1).softmax(1)
    of_negatives, of_answer, of_source = shares.split([len(negatives), 1, 1], 1)
    of_answer, of_source = of_answer.float() - 1, of_source.float()

    for_queries = (of_negatives @ negatives).float()
    for_queries.addcmul_(of_answer, answers).addcmul_(of_source, sources)
    for_sources = (of_answer * queries).roll(batch, 0)
    for_sources.addcmul_(of_source, queries).addcmul_(for_queries, relations)
    # N3 is penalty * sum(|x| ** 3). An entity pays it twice: as a source and as an answer.
    for_sources.addcmul_(sources, sources.abs(), value=6 * penalty)
    for_relations = (for_queries * sources).addcmul_(relations, relations.abs(), value=3 * penalty)
    return torch.cat([for_sources, (of_negatives.T @ rounded).float()]), for_relations


class _RowAdagrad:
    """Adagrad with one accumulator for each row, as in PyTorch-BigGraph (Lerer et al. 2019)."""

    def __init__(self, weights: Tensor, learning_rate: float) -> None:
        self.weights, self.learning_rate = weights, learning_rate
        self.squares = torch.full((len(weights),), 1e-12, device=weights.device)

    def step(self, rows: Tensor, gradient: Tensor) -> None:
        self.squares.index_add_(0, rows, gradient.square().mean(1))
        rates = -self.learning_rate * self.squares[rows].rsqrt()
        self.weights.index_add_(0, rows, gradient * rates[:, None])

    def step_summed(self, rows: Tensor, gradient: Tensor) -> None:
        """For rows that a batch repeats many times, whose summed step would overshoot."""
        summed = torch.zeros_like(self.weights).index_add_(0, rows, gradient)
        self.step(torch.arange(len(summed), device=summed.device), summed)
