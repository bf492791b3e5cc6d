"""A split's sentences, laid end to end in flat arrays.

Here a word index counts from the split's first word. A text is then a range of words, its graphs
are its sentences' graphs side by side, and any window can be cut from them by slicing.
"""

import pkgutil
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cmvfuse.model.data.arrays import list_lengths, list_values, offsets_of, per_word, ranges
from cmvfuse.model.data.emoji import with_emoji_named
from cmvfuse.model.data.graphs import Graph
from cmvfuse.model.data.opinions import Opinions, has_opinions, read_opinions
from cmvfuse.model.data.pieces import WordTokenizer
from cmvfuse.settings import Settings
from cmvfuse.views import VIEWS


@dataclass(frozen=True)
class Aspects:
    """One entry per aspect, in the table's order."""

    sentences: np.ndarray
    word_starts: np.ndarray
    word_ends: np.ndarray
    labels: np.ndarray
    """Indices of the model's classes, or -1."""


@dataclass(frozen=True)
class Corpus:
    table: pa.Table
    sentence_offsets: np.ndarray
    """(sentences + 1,): where each sentence's words begin."""
    pieces: np.ndarray
    piece_offsets: np.ndarray
    """(words + 1,): where each word's pieces begin."""
    graphs: dict[str, Graph]
    """Of the views that are on."""
    knowledge_rows: np.ndarray
    aspects: Aspects
    opinions: Opinions | None
    """If the network finds opinions and the split marks any."""
    typed: bool

    @property
    def word_count(self) -> int:
        return int(self.sentence_offsets[-1])

    def sentence_of(self, words: np.ndarray | int) -> np.ndarray:
        """The row of the sentence that each word is in."""
        # Of the offsets' own type, or NumPy converts every offset to search them.
        places = np.asarray(words, self.sentence_offsets.dtype)
        return np.searchsorted(self.sentence_offsets, places, "right") - 1


def build_corpus(table: pa.Table, tokenizer: WordTokenizer, settings: Settings) -> Corpus:
    """Flatten rows of `build_features`."""
    lengths = list_lengths(table["words"])
    offsets = offsets_of(lengths)
    graphs = read_graphs(table, offsets, settings)
    if settings.train.random_graphs:  # Graphs of the right size and shape, over the wrong words.
        sentences = np.repeat(np.arange(len(lengths)), lengths)
        places = np.lexsort((np.random.default_rng(0).random(len(sentences)), sentences))
        for graph in graphs.values():
            graph.move_words(places)
    pieces, piece_offsets = _split_words(table, offsets, tokenizer, settings.network.name_emoji)
    wants_opinions = settings.network.opinions and has_opinions(table)
    return Corpus(
        table=table,
        sentence_offsets=offsets,
        pieces=pieces,
        piece_offsets=piece_offsets,
        graphs=graphs,
        knowledge_rows=per_word(table["knowledge_rows"], lengths, missing=-1),
        aspects=_read_aspects(table["aspects"], offsets, settings.ingest.classes),
        opinions=read_opinions(table, offsets, settings.ingest.classes) if wants_opinions else None,
        typed=settings.network.typed,
    )


def read_graphs(table: pa.Table, offsets: np.ndarray, settings: Settings) -> dict[str, Graph]:
    return {
        view.name: pkgutil.resolve_name(view.graph)(table, offsets, settings.network)
        for view in VIEWS
        if view.graph and getattr(settings.views, view.name)
    }


def _split_words(
    table: pa.Table, sentence_offsets: np.ndarray, tokenizer: WordTokenizer, name_emoji: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Tokenise each distinct word once."""
    starts, ends = list_values(table["word_starts"]), list_values(table["word_ends"])
    spaced = np.append(True, starts[1:] > ends[:-1])
    spaced[sentence_offsets[:-1]] = True
    words = pc.dictionary_encode(pc.list_flatten(table["words"])).combine_chunks()
    forms = 2 * words.indices.to_numpy() + spaced
    used = np.flatnonzero(np.bincount(forms))
    spellings = words.dictionary.to_pylist()
    spelled = [" " * (form % 2) + spellings[form // 2] for form in used.tolist()]
    pieces, counts = tokenizer.split(
        list(map(with_emoji_named, spelled)) if name_emoji else spelled
    )
    kinds = np.searchsorted(used, forms)
    return pieces[ranges(offsets_of(counts)[kinds], counts[kinds])], offsets_of(counts[kinds])


def _read_aspects(
    column: pa.ChunkedArray, sentence_offsets: np.ndarray, classes: tuple[str, ...]
) -> Aspects:
    sentences = np.repeat(np.arange(len(column)), list_lengths(column))
    aspects = pc.list_flatten(column)
    labels = pc.index_in(pc.struct_field(aspects, "polarity"), value_set=pa.array(classes))
    return Aspects(
        sentences=sentences,
        word_starts=sentence_offsets[sentences] + pc.struct_field(aspects, "word_start").to_numpy(),
        word_ends=sentence_offsets[sentences] + pc.struct_field(aspects, "word_end").to_numpy(),
        labels=labels.fill_null(-1).to_numpy().astype(np.int64),
    )
