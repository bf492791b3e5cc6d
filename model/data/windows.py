"""What the encoder reads in one pass: a range of words, and the aspects that it answers for."""

from collections.abc import Iterator
from dataclasses import dataclass, fields

import numpy as np

from cmvfuse.errors import InputError
from cmvfuse.model.data.corpus import Corpus
from cmvfuse.model.data.pieces import WordTokenizer
from cmvfuse.settings.training import NetworkSettings

_CORE_SHARE = 0.6
"""Of a window over a long text, the part that it answers for. The rest is context."""


@dataclass(frozen=True)
class Windows:
    """One entry per window. Word indices are the corpus's."""

    starts: np.ndarray
    ends: np.ndarray
    core_starts: np.ndarray
    """The words that the window answers for: the aspect, in a pair."""
    core_ends: np.ndarray
    aspect_starts: np.ndarray
    """The aspects that begin among those words."""
    aspect_ends: np.ndarray
    repeated: np.ndarray
    """How many of the aspect's pieces follow the text again, in a pair."""
    lengths: np.ndarray
    """In pieces, the special ones too."""
    cut: np.ndarray
    """Whether the text was longer."""

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, chosen: np.ndarray) -> Windows:
        return Windows(*(getattr(self, field.name)[chosen] for field in fields(self)))


def place_windows(corpus: Corpus, tokenizer: WordTokenizer, settings: NetworkSettings) -> Windows:
    """One window per aspect for an encoder that reads pairs, else as few as cover the texts."""
    at, aspects = corpus.piece_offsets, corpus.aspects
    contexts = _context_offsets(corpus, settings)
    room = min(settings.max_length, tokenizer.limit) - len(tokenizer.frame)
    if tokenizer.pair:
        core_starts, core_ends = aspects.word_starts, aspects.word_ends
        aspect_starts = np.arange(len(core_starts))
        aspect_ends = aspect_starts + 1
        repeated = np.minimum(at[core_ends] - at[core_starts], room // 4)
    else:
        core_starts = _find_cores(corpus, contexts, room)
        core_ends = np.append(core_starts[1:], contexts[-1])
        aspect_starts = np.searchsorted(aspects.word_starts, core_starts)
        aspect_ends = np.searchsorted(aspects.word_starts, core_ends)
        repeated = np.zeros_like(core_starts)

    needed_ends = core_ends.copy()
    owners = np.repeat(np.arange(len(core_starts)), aspect_ends - aspect_starts)
    np.maximum.at(needed_ends, owners, aspects.word_ends)
    context = np.searchsorted(contexts, core_starts, side="right")
    lowest, highest = contexts[context - 1], contexts[context]
    starts, ends = _widen(at, core_starts, needed_ends, lowest, highest, room - repeated)
    lengths = at[ends] - at[starts] + repeated + len(tokenizer.frame)
    if (lengths > tokenizer.limit).any():
        sentence = int(corpus.sentence_of(starts[lengths.argmax()]))
        raise InputError(
            f"text {corpus.table['text_id'][sentence]}: an aspect is longer than the "
            f"{tokenizer.limit} word pieces that the encoder reads",
            "mark only the words that name the aspect.",
        )
    cut = (starts > lowest) | (ends < highest)
    return Windows(
        starts, ends, core_starts, core_ends, aspect_starts, aspect_ends, repeated, lengths, cut
    )


def _context_offsets(corpus: Corpus, settings: NetworkSettings) -> np.ndarray:
    """The bounds that no window crosses."""
    if settings.context == "sentence":
        return corpus.sentence_offsets
    texts = corpus.table["text_index"].to_numpy()
    return corpus.sentence_offsets[np.r_[True, texts[1:] != texts[:-1], True]]


def _find_cores(corpus: Corpus, contexts: np.ndarray, room: int) -> np.ndarray:
    too_long = np.flatnonzero(np.diff(corpus.piece_offsets[contexts]) > room)
    cuts = [
        cut
        for index in too_long
        for cut in _cut_text(corpus, contexts[index], contexts[index + 1], int(room * _CORE_SHARE))
    ]
    return np.union1d(contexts[:-1], np.array(cuts, dtype=contexts.dtype))


def _cut_text(corpus: Corpus, start: int, end: int, room: int) -> Iterator[int]:
    """Cut every `room` pieces or sooner, between sentences where one ends in reach."""
    at, sentences = corpus.piece_offsets, corpus.sentence_offsets
    while at[end] - at[start] > room:
        reach = max(start + 1, int(np.searchsorted(at, at[start] + np.int32(room), "right")) - 1)
        boundary = int(sentences[corpus.sentence_of(reach)])
        start = boundary if boundary > start else reach
        if start < end:
            yield start


def _widen(
    at: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    lowest: np.ndarray,
    highest: np.ndarray,
    room: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Spend the room that is left on both sides alike; one side gets what the other cannot use."""
    spare = np.maximum(room - (at[ends] - at[starts]), 0)
    left = np.maximum(spare // 2, spare - (at[highest] - at[ends]))
    wide_starts = np.maximum(np.searchsorted(at, at[starts] - left), lowest)
    right = spare - (at[starts] - at[wide_starts])
    return wide_starts, np.minimum(np.searchsorted(at, at[ends] + right, "right") - 1, highest)
