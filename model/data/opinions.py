"""A split's marked opinions, and what they teach in each window."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from cmvfuse.model.data.arrays import list_lengths

NO_LINK, UNLABELLED_LINK = -1, -2
"""What a pair of words is taught, where it is not a polarity."""
_UNNAMED, _ABSENT = -1, -2


@dataclass(frozen=True)
class Opinions:
    """One entry per opinion and aspect that it judges, in order. Indices are the corpus's."""

    word_starts: np.ndarray
    word_ends: np.ndarray
    aspect_starts: np.ndarray
    """Its aspect's words. Negative if the text names none, or if that sentence is not here."""
    aspect_ends: np.ndarray
    labels: np.ndarray
    marked: np.ndarray
    """(sentences,): whether the sentence's data set marks opinions at all."""
    marks_unnamed: np.ndarray
    """(sentences,): whether that data set marks those that have no named aspect."""

    @property
    def unnamed(self) -> np.ndarray:
        return self.aspect_starts == _UNNAMED


def has_opinions(table: pa.Table) -> bool:
    """Shards before format 3 have no such column."""
    return "opinions" in table.column_names and bool(list_lengths(table["opinions"]).any())


def read_opinions(table: pa.Table, offsets: np.ndarray, classes: tuple[str, ...]) -> Opinions:
    label_of = {name: label for label, name in enumerate(classes)}
    texts, sources = table["text_index"].to_pylist(), table["source"].to_numpy()
    aspects = {
        (text, aspect["start"], aspect["end"]): (
            first + aspect["word_start"],
            first + aspect["word_end"],
        )
        for text, first, listed in zip(texts, offsets, table["aspects"].to_pylist(), strict=False)
        for aspect in listed
    }
    entries = []
    for row, listed in enumerate(table["opinions"].to_pylist()):
        for opinion in listed or ():
            missing = _UNNAMED if opinion["aspect_start"] is None else _ABSENT
            key = texts[row], opinion["aspect_start"], opinion["aspect_end"]
            entries.append(
                (
                    offsets[row] + opinion["word_start"],
                    offsets[row] + opinion["word_end"],
                    *aspects.get(key, (missing, missing)),
                    label_of.get(opinion["polarity"], UNLABELLED_LINK),
                    row,
                )
            )
    *columns, rows = np.array(sorted(entries)).T
    starts, ends, aspect_starts, aspect_ends, labels = columns
    marked, marks_unnamed = (
        np.isin(sources, np.unique(sources[chosen]))
        for chosen in (rows, rows[aspect_starts == _UNNAMED])
    )
    return Opinions(starts, ends, aspect_starts, aspect_ends, labels, marked, marks_unnamed)


def link_labels(
    opinions: Opinions, chosen: np.ndarray, real: np.ndarray, words: np.ndarray
) -> np.ndarray:
    """(batch, words + 1, words): from an aspect's word, or from no aspect, to an opinion's word.

    Args:
        chosen: (batch, slots), each window's opinions.
        real: (batch, slots), False on padding.
        words: (batch, words), each window's words.
    """
    rows, _ = np.nonzero(real)
    chosen, held = chosen[real], words[rows]

    def within(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        return (held >= starts[chosen, None]) & (held < ends[chosen, None])

    judged = np.column_stack(
        [within(opinions.aspect_starts, opinions.aspect_ends), opinions.unnamed[chosen]]
    )
    judging = within(opinions.word_starts, opinions.word_ends)
    links, aspect_words, opinion_words = np.nonzero(judged[:, :, None] & judging[:, None, :])
    labels = np.full((len(words), words.shape[1] + 1, words.shape[1]), NO_LINK, np.int8)
    labels[rows[links], aspect_words, opinion_words] = opinions.labels[chosen[links]]
    return labels
