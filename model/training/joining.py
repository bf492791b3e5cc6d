"""Made-up sentences of two clauses: they teach that an opinion on one aspect is not on the next."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cmvfuse.errors import SettingsError
from cmvfuse.formats.records import Row
from cmvfuse.model.data.corpus import Corpus
from cmvfuse.model.data.pieces import MAX_PIECES_PER_WORD
from cmvfuse.model.data.windows import Windows, place_windows
from cmvfuse.model.folder import Model

_FULL_STOPS = ".!"
_CONNECTIVES = (", and", ", but")


class Joiner:
    """Pairs up a share of the `candidates`, if they are whole sentences that fit half a window."""

    def __init__(
        self, model: Model, corpus: Corpus, windows: Windows, candidates: np.ndarray, share: float
    ) -> None:
        if share and model.tokenizer.pair:
            raise SettingsError("train.joined_share needs `reads: sentence`")
        self.model, self.table = model, corpus.table
        windows, offsets = windows[candidates], corpus.sentence_offsets
        sentences = np.searchsorted(offsets, windows.starts)
        whole = np.searchsorted(offsets, windows.ends) == sentences + 1
        room = min(model.network.settings.max_length, model.tokenizer.limit)
        short = windows.lengths <= room // 2 - MAX_PIECES_PER_WORD  # Two words may be respelled.
        joinable = whole & short & ~windows.cut
        self._windows, self._sentences = candidates[joinable], sentences[joinable]
        self.pairs = int(share * joinable.sum()) // 2

    def draw(self, random: np.random.Generator) -> tuple[np.ndarray, Corpus, Windows]:
        """The candidates that were used, and what they became."""
        drawn = random.permutation(len(self._sentences))[: 2 * self.pairs]
        rows = self.table.take(self._sentences[drawn])
        corpus = self.model.read(join_sentences(rows.take(pc.sort_indices(rows["source"])), random))
        reading = self.model.network.settings.model_copy(update={"context": "text"})
        return self._windows[drawn], corpus, place_windows(corpus, self.model.tokenizer, reading)


def join_sentences(table: pa.Table, random: np.random.Generator) -> pa.Table:
    """Make one text of each two rows of `build_features`. Each keeps its graphs and its spans.

    The connective is drawn at random: one that followed the labels would give them away.
    """
    rows = table.to_pylist()
    for number, (left, right) in enumerate(zip(rows[::2], rows[1::2], strict=True)):
        left["text_index"] = right["text_index"] = number
        if not left["words"][-1].strip(_FULL_STOPS):
            # In the full stop's place, so that no word's index moves.
            left["words"][-1] = _CONNECTIVES[random.integers(len(_CONNECTIVES))]
            if right["words"][0].istitle() and right["words"][0] != "I":
                right["words"][0] = right["words"][0].lower()
        _shift_spans(right, left["word_ends"][-1])
    return pa.Table.from_pylist(rows, table.schema)


def _shift_spans(row: Row, characters: int) -> None:
    """An opinion knows its aspect by its offsets, which must be unique within the new text."""
    for span in row["aspects"] + (row.get("opinions") or []):
        for name in ("start", "end", "aspect_start", "aspect_end"):
            if span.get(name) is not None:
                span[name] += characters
