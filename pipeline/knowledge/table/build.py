"""Making the knowledge table from whichever source the settings name."""

from pathlib import Path
from typing import Any

import numpy as np

from cmvfuse.errors import InputError
from cmvfuse.formats.knowledge_table import KnowledgeTable
from cmvfuse.formats.layout import READY_MODELS, TABLE_COPY
from cmvfuse.pipeline.knowledge.lemmas import fold
from cmvfuse.pipeline.knowledge.table.graph import Graph
from cmvfuse.pipeline.knowledge.table.lexicon import read_lexicon, word_vectors
from cmvfuse.pipeline.knowledge.table.triples import holds_triples, read_triples
from cmvfuse.pipeline.knowledge.table.vectors import (
    entry_name,
    is_phrase,
    read_vectors,
    to_directions,
)
from cmvfuse.pipeline.knowledge.table.wordnet import default_wordnet, is_wordnet, read_graph
from cmvfuse.settings.pipeline import KnowledgeSettings

Figures = dict[str, Any]


def build_table(settings: KnowledgeSettings) -> tuple[KnowledgeTable, Figures]:
    """The table, and figures on what it was made from."""
    if settings.model and not settings.path:
        return KnowledgeTable.load(READY_MODELS[settings.model] / TABLE_COPY), {}
    path = settings.path or default_wordnet()
    if path.is_dir():
        if not is_wordnet(path):
            raise InputError(
                f"the folder {path} has no data.noun, so it is not a WordNet",
                "name WordNet's `dict` folder, or one file of vectors or triples.",
            )
        lexicon, graph = read_lexicon(path), read_graph(path)
        words, figures = list(lexicon.senses), _sizes(graph)
        vectors = word_vectors(lexicon.senses, graph.entities, _entity_vectors(graph, settings))
        directions = to_directions(vectors)
    else:
        lexicon = read_lexicon(default_wordnet())  # For its irregular forms.
        if holds_triples(path):
            words, directions, figures = _from_triples(path, settings)
        else:
            words, directions, skipped = read_vectors(path)
            figures = {"skipped": skipped}
    known = set(words)
    forms = {
        form: lemma for form, lemma in lexicon.forms.items() if lemma in known and form not in known
    }
    return KnowledgeTable(words, directions, forms), figures


def _from_triples(path: Path, settings: KnowledgeSettings) -> tuple[list[str], np.ndarray, Figures]:
    """Phrases and other languages' entities shape the vectors, but get no row."""

    def entity(name: str) -> str:
        return fold(entry_name(name) or name)

    graph = Graph.of((entity(head), link, entity(tail)) for head, link, tail in read_triples(path))
    words = [name for name in graph.entities if entry_name(name) and not is_phrase(name)]
    vectors = _entity_vectors(graph, settings)[[graph.entities[word] for word in words]]
    return words, to_directions(vectors), _sizes(graph)


def _entity_vectors(graph: Graph, settings: KnowledgeSettings) -> np.ndarray:
    from cmvfuse.pipeline.knowledge.table.distmult import Schedule, train_distmult

    schedule = Schedule(settings.dimensions, settings.epochs, settings.seed)
    return train_distmult(graph, schedule).entities.cpu().numpy()


def _sizes(graph: Graph) -> Figures:
    return {
        "entities": len(graph.entities),
        "relations": len(graph.relations),
        "triples": len(graph.triples),
    }
