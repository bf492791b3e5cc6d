"""Scoring DistMult by how high it ranks the true end of held-out triples."""

from collections import defaultdict

import numpy as np
import torch

from cmvfuse.pipeline.knowledge.table.distmult import DistMult

_QUERIES_AT_ONCE = 256


def link_scores(model: DistMult, held_out: np.ndarray, known: np.ndarray) -> dict[str, float]:
    """Filtered mean reciprocal rank and hits, over the heads and the tails of `held_out`.

    An answer competes with every entity that makes no `known` triple. A tie counts as half a loss.
    """
    relations = len(model.relations) // 2
    answers = defaultdict(list)
    for source, link, answer in _both_ways(np.concatenate([known, held_out]), relations).tolist():
        answers[source, link].append(answer)
    ranks = []
    for batch in torch.from_numpy(_both_ways(held_out, relations)).split(_QUERIES_AT_ONCE):
        sources, links, wanted = batch.to(model.entities.device).unbind(1)
        scores = (model.entities[sources] * model.relations[links]) @ model.entities.T
        own = scores.gather(1, wanted[:, None])
        for row, (source, link, _) in zip(scores, batch.tolist(), strict=True):
            row[answers[source, link]] = -torch.inf
        # The signs add up to (rivals above) - (rivals below), and the answer itself is now below.
        ranks.append(1 + (scores.shape[1] + scores.sub_(own).sign_().sum(1)) / 2)
    rank = torch.cat(ranks).double()
    hits = {f"hits_at_{top}": (rank <= top).double().mean().item() for top in (1, 3, 10)}
    return {"mrr": rank.reciprocal().mean().item(), **hits}


def _both_ways(triples: np.ndarray, relations: int) -> np.ndarray:
    return np.concatenate([triples, triples[:, ::-1] + np.array([0, relations, 0])])
