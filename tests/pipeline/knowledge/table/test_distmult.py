import itertools
import math

import numpy as np
import pytest
import torch

from cmvfuse.pipeline.knowledge.table.distmult import DistMult, Schedule, gradients, train_distmult
from cmvfuse.pipeline.knowledge.table.graph import Graph
from cmvfuse.pipeline.rebuild.knowledge.link_prediction import link_scores
from cmvfuse.pipeline.rebuild.knowledge.scores import LINK_SCHEDULE, wn18rr_scores

CLIQUES = Graph.of(
    (f"{group}.{a}", "beside", f"{group}.{b}")
    for group in range(20)
    for a, b in itertools.combinations(range(6), 2)
)


@pytest.mark.parametrize(("precision", "error"), [(torch.float32, 1e-5), (torch.bfloat16, 0.03)])
def test_gradients_are_those_of_the_literal_loss(precision, error):
    random = torch.Generator().manual_seed(0)
    entities = (0.7 * torch.randn(3 + 3 + 5, 4, generator=random)).requires_grad_()
    relations = torch.randn(3 + 3, 4, generator=random).requires_grad_()
    loss = 0
    for query in range(6):
        source, relation, answer = entities[query], relations[query], entities[(query + 3) % 6]
        weights = [(source * relation * other).sum().exp() for other in (answer, source)]
        weights += [7 * (source * relation * other).sum().exp() for other in entities[6:]]
        loss += -(weights[0] / sum(weights)).log()
        loss += 0.1 * sum((vector.abs() ** 3).sum() for vector in (source, relation, answer))
    expected = torch.autograd.grad(loss, (entities, relations))
    found = gradients(
        entities.detach(), relations.detach(), sample_weight=7, penalty=0.1, precision=precision
    )
    torch.testing.assert_close(found, expected, atol=error, rtol=error)


def test_ranks_are_those_of_a_literal_loop():
    random = np.random.default_rng(0)
    # Small whole numbers, so that there are ties.
    entities, relations = random.integers(-1, 2, (12, 3)), random.integers(-1, 2, (4, 3))
    known = random.integers(0, (12, 2, 12), (60, 3))
    facts = set(map(tuple, known.tolist()))
    ranks = []
    for head, link, tail in known[:15]:
        for source, row, answer, rivals in (
            (head, link, tail, [e for e in range(12) if (head, link, e) not in facts]),
            (tail, link + 2, head, [e for e in range(12) if (e, link, tail) not in facts]),
        ):
            scores = entities @ (entities[source] * relations[row])
            above, level = scores[rivals] > scores[answer], scores[rivals] == scores[answer]
            ranks.append(1 + above.sum() + level.sum() / 2)
    model = DistMult(torch.tensor(entities).float(), torch.tensor(relations).float())
    found = link_scores(model, known[:15], known[15:])
    assert found["mrr"] == pytest.approx(np.mean(1 / np.array(ranks)))
    assert found["hits_at_3"] == pytest.approx(np.mean(np.array(ranks) <= 3))


def test_held_out_links_are_predicted():
    held_out = np.arange(len(CLIQUES.triples)) % 15 == 7
    graph = Graph(CLIQUES.entities, CLIQUES.relations, CLIQUES.triples[~held_out])
    model = train_distmult(graph, Schedule(16, epochs=30))
    chance = math.log(120) / 120
    assert link_scores(model, CLIQUES.triples[held_out], graph.triples)["mrr"] > 8 * chance


@pytest.mark.skipif(torch.cuda.is_available(), reason="only a CPU adds in a fixed order")
def test_a_seed_decides_the_vectors():
    first, again, other = (train_distmult(CLIQUES, Schedule(8, 3, seed)) for seed in (1, 1, 2))
    assert torch.equal(first.entities, again.entities)
    assert not torch.equal(first.entities, other.entities)


@pytest.mark.slow
def test_wn18rr(mirror):
    assert wn18rr_scores(mirror, LINK_SCHEDULE, ["valid"])["valid"]["mrr"] >= 0.40
