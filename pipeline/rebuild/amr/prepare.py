"""The teaching data: graphs put together for review sentences, and public AMR corpora."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import penman

from cmvfuse.pipeline.amr.backends.amrlib_notation import serialise
from cmvfuse.pipeline.amr.backends.source_text import t5_text, to_ascii
from cmvfuse.pipeline.imported.corpora.amr import leamr_gold_ids, read_graphs
from cmvfuse.pipeline.rebuild.amr.assemble import assemble
from cmvfuse.pipeline.rebuild.amr.lexicon import Lexicon
from cmvfuse.pipeline.rebuild.amr.pairs import TRAIN, Pair
from cmvfuse.pipeline.rebuild.amr.reviews import Review, WordSwapper, read_reviews
from cmvfuse.pipeline.rebuild.held_out import held_out_filter, sentence_key

REVIEWS_DEV = "parses_aparn/MAMS/valid_with_amr.json.gz"

_NAME_TYPES = {"Restaurants": "restaurant", "Laptops": "product"}
_REVIEW_COPIES, _REVIEW_VARIANTS, _PRINCE_COPIES = 2, 7, 4
_LONGEST_BIO_SENTENCE = 30
_PRINCE_SPLITS = {"dev": range(1, 146), "test": range(146, 289), "train": range(289, 1563)}


def little_prince(mirror: Path) -> dict[str, list[penman.Graph]]:
    """Release 3.0, in its usual `train`, `dev` and `test` splits."""
    graphs = list(read_graphs(mirror / "amr_little_prince" / "amr-bank-struct-v3.0.txt"))
    return {
        split: [graph for graph in graphs if int(graph.metadata["id"].split(".")[1]) in numbers]
        for split, numbers in _PRINCE_SPLITS.items()
    }


def without_notes(graph: penman.Graph) -> str:
    """PENMAN on one line, without comments and `:wiki` links, which no parser here predicts."""
    tree = penman.configure(graph)
    return re.sub(r' :wiki ("[^"]*"|-)', "", penman.format(penman.Tree(tree.node), indent=None))


def teaching_pairs(mirror: Path, seed: int) -> dict[str, list[Pair]]:
    """The training pairs, and those of two development sets."""
    logging.getLogger("penman").setLevel(logging.ERROR)  # Parser-made graphs repeat some edges.
    prince = little_prince(mirror)
    is_held_out = _held_out_filter(mirror, prince)

    def usable(graphs: Iterable[penman.Graph]) -> list[penman.Graph]:
        distinct = {graph.metadata["snt"]: graph for graph in graphs}
        return [graph for sentence, graph in distinct.items() if not is_held_out(sentence)]

    prince_train = usable(prince["train"])
    others = usable(_other_corpora(mirror))
    lexicon = Lexicon(mirror / "amr_lexicons", [*prince_train, *others])
    reviews = [
        review
        for name, kind in _NAME_TYPES.items()
        for review in read_reviews(mirror / "parses_aparn" / name / "train_with_amr.json.gz", kind)
        if not is_held_out(" ".join(review.words))
    ]
    swapper = WordSwapper(reviews, seed)
    train = _graph_pairs(others)
    train += [pair for pair in _graph_pairs(prince_train) for _ in range(_PRINCE_COPIES)]
    for review in reviews:
        variants = [swapper.variant(review) for _ in range(_REVIEW_VARIANTS)]
        train += _review_pairs([review], lexicon) * _REVIEW_COPIES
        train += _review_pairs(variants, lexicon)
    return {
        TRAIN: train,
        "reviews_dev": _review_pairs(read_reviews(mirror / REVIEWS_DEV, "restaurant"), lexicon),
        "little_prince_dev": _graph_pairs(prince["dev"]),
    }


def _held_out_filter(mirror: Path, prince: dict[str, list[penman.Graph]]) -> Callable[[str], bool]:
    is_test, gold_ids = held_out_filter(mirror), leamr_gold_ids(mirror)
    aligned = [graph for graph in prince["train"] if graph.metadata["id"] in gold_ids]
    sentences = [graph.metadata["snt"] for graph in (*prince["dev"], *prince["test"], *aligned)]
    sentences += [" ".join(review.words) for review in read_reviews(mirror / REVIEWS_DEV, "")]
    keys = set(map(sentence_key, sentences))
    return lambda sentence: is_test(sentence) or sentence_key(sentence) in keys


def _other_corpora(mirror: Path) -> Iterator[penman.Graph]:
    yield from read_graphs(mirror / "amr_qald9" / "qald-9-amr-train.txt")
    yield from read_graphs(mirror / "amr_silver" / "sts" / "src.train.amr.gz")
    yield from read_graphs(mirror / "amr_silver" / "sts" / "src.dev.amr.gz")
    for name in ("training-bio.partial", "dev-bio"):
        for graph in read_graphs(mirror / "amr_bio" / f"amr-release-{name}.txt"):
            graph.metadata["snt"] = re.sub(r"</?\w[^>]*>", "", graph.metadata["snt"])
            if len(graph.metadata["snt"].split()) <= _LONGEST_BIO_SENTENCE:
                yield graph


def _pair(words: list[str], graph: str) -> Pair:
    return t5_text(words), to_ascii(serialise(graph))


def _graph_pairs(graphs: Iterable[penman.Graph]) -> list[Pair]:
    return [_pair(graph.metadata["snt"].split(), without_notes(graph)) for graph in graphs]


def _review_pairs(reviews: Iterable[Review], lexicon: Lexicon) -> list[Pair]:
    pairs = []
    for review in reviews:
        words = [t5_text([word]) or word for word in review.words]
        if graph := assemble(words, review.tags, review.edges, lexicon, review.name_type):
            pairs.append(_pair(review.words, graph))
    return pairs
