"""One sentence's graph, as edges between its words."""

from cmvfuse.errors import InputError
from cmvfuse.formats.records import Row
from cmvfuse.pipeline.amr.alignment.edges import word_edges
from cmvfuse.pipeline.amr.alignment.graph import parse_graph
from cmvfuse.pipeline.amr.alignment.model import AlignerModel
from cmvfuse.pipeline.amr.alignment.sentence import Sentence
from cmvfuse.pipeline.amr.alignment.subgraphs import Basis, Subgraphs

MAX_WORDS = 500


def align(words: list[str], amr: str, model: AlignerModel) -> Row | None:
    """The columns of `align_amr`, or None for a sentence that is too long or a broken graph."""
    if len(words) > MAX_WORDS:
        return None
    try:
        graph = parse_graph(amr)
    except InputError:
        return None
    sentence = Sentence(words, graph, model.spelling)
    subgraphs = Subgraphs(sentence, model)
    bases = [subgraphs.bases[fragment] for fragment in sentence.fragment_of.values()]
    return {
        "amr": amr,
        "amr_edges": [
            {"source": source, "role": role, "target": target}
            for source, role, target in word_edges(sentence, subgraphs)
        ],
        "nodes": len(bases),
        "guessed_nodes": bases.count(Basis.GUESSED),
        "unaligned_nodes": bases.count(Basis.WORDLESS),
    }
