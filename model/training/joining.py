"""Made-up sentences of two clauses: they teach that an opinion on one aspect is not on the next."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cmvfuse.errors import SettingsError
from cmvfuse.model.data.corpus import Corpus
from cmvfuse.model.data.pieces import MAX_PIECES_PER_WORD
from cmvfuse.model.data.windows import Windows, place_windows
from cmvfuse.model.folder import Model

_FULL_STOPS = ".!"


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
        corpus = self.model.read(join_sentences(rows.take(pc.sort_indices(rows["source"]))))
        reading = self.model.network.settings.model_copy(update={"context": "text"})
        return self._windows[drawn], corpus, place_windows(corpus, self.model.tokenizer, reading)


def join_sentences(table: pa.Table) -> pa.Table:
    """Make one text of each two rows of `build_features`. Each keeps its graphs and aspects."""
    words = table["words"].to_pylist()
    opinions = [{aspect["polarity"] for aspect in row} for row in table["aspects"].to_pylist()]
    for first in range(0, len(table), 2):
        left, right = words[first : first + 2]
        if not left[-1].strip(_FULL_STOPS):
            # In the full stop's place, so that no word's index moves.
            left[-1] = ", and" if opinions[first] == opinions[first + 1] else ", but"
            if right[0].istitle() and right[0] != "I":
                right[0] = right[0].lower()
    for name, values in {"words": words, "text_index": np.arange(len(table)) // 2}.items():
        column = pa.array(values, table[name].type)
        table = table.set_column(table.schema.get_field_index(name), name, column)
    return table
