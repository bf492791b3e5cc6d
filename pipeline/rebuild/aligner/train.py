"""Viterbi EM: align every sentence with the current model, then count a new one from the result."""

from collections.abc import Sequence

from cmvfuse.pipeline.amr.alignment.model import FARTHEST, NOTHING, AlignerModel, Counts, Table
from cmvfuse.pipeline.amr.alignment.relations import align_relations, plain_role
from cmvfuse.pipeline.amr.alignment.sentence import Sentence
from cmvfuse.pipeline.amr.alignment.subgraphs import Basis, Subgraphs
from cmvfuse.pipeline.rebuild.aligner.corpus import Example
from cmvfuse.system.progress import progress_bar

_RAREST = 2
"""A pair seen once is mostly a guess, which would only confirm itself in the next round."""


def train_aligner(
    examples: Sequence[Example], related: dict[str, list[str]], rounds: int
) -> AlignerModel:
    model = AlignerModel(Counts(), related)
    sentences = [Sentence(example.words, example.graph, model.spelling) for example in examples]
    with progress_bar("Aligning", rounds * len(sentences)) as advance:
        for _ in range(rounds):
            counts = Counts()
            for sentence in sentences:
                _count(sentence, model, counts)
                advance(1)
            counts = Counts(_pruned(counts.concepts), _pruned(counts.roles), counts.distances)
            model = AlignerModel(counts, related)
    return model


def _count(sentence: Sentence, model: AlignerModel, counts: Counts) -> None:
    subgraphs = Subgraphs(sentence, model)
    own = {
        fragment: place
        for fragment, place in enumerate(subgraphs.places)
        if place is not None and subgraphs.bases[fragment] in (Basis.MATCHED, Basis.GUESSED)
    }
    labels = {span: sentence.fragments[fragment].label for fragment, span in own.items()}
    relations = align_relations(sentence, subgraphs, model)
    roles = {span: plain_role(edge.role) for edge, span in relations.items()}
    for span, text in enumerate(sentence.texts):
        counts.concepts[text][labels.get(span, NOTHING)] += 1
        if span not in labels and span in roles:
            counts.roles[text][roles[span]] += 1
    for parent, span in own.items():
        for child, role, direction in sentence.links[parent]:
            if direction > 0 and child in own:
                distance = max(-FARTHEST, min(own[child] - span, FARTHEST))
                counts.distances[role][str(distance)] += 1


def _pruned(table: Table) -> Table:
    rows = {text: {k: n for k, n in row.items() if n >= _RAREST} for text, row in table.items()}
    return {text: row for text, row in rows.items() if row}
