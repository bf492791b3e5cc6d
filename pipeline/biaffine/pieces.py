"""Words into the word pieces that the encoder reads."""

import functools
from collections.abc import Sequence

import numpy as np

from cmvfuse.formats.markup import read_entities
from cmvfuse.nn.tokenizer import load_tokenizer_quickly
from cmvfuse.pipeline.imported.corpora.brackets import unescape

SHAPES = 7
"""What an uncased encoder cannot see: no word, or 3 letter cases by first or later piece."""

_MAX_PIECES = 512
_MAX_WORD_PIECES = 8
_PLAIN_QUOTES = str.maketrans("‘’´“”", "'''\"\"")


class WordSplitter:
    def __init__(self, encoder: str) -> None:
        self.tokenizer = load_tokenizer_quickly(encoder)
        self._backend = self.tokenizer.backend_tokenizer
        self._backend.no_padding()
        self._backend.no_truncation()
        self._first, self._last = self.tokenizer.cls_token_id, self.tokenizer.sep_token_id
        self._word = functools.lru_cache(maxsize=50_000)(self._split_word)

    def _split_word(self, word: str) -> tuple[list[int], list[int]]:
        word = read_entities(unescape(word))
        plain = word.translate(_PLAIN_QUOTES).replace("``", '"').replace("''", '"')
        ids = self._backend.encode(f" {plain}", add_special_tokens=False).ids
        ids = ids[:_MAX_WORD_PIECES] or [self.tokenizer.unk_token_id]
        case = 2 if len(word) > 1 and word.isupper() else int(word[:1].isupper())
        return ids, [1 + case] + [4 + case] * (len(ids) - 1)

    def split(self, words: Sequence[str]) -> np.ndarray:
        """Each piece's id, shape and word: (pieces, 3). [CLS] is word 0, and [SEP] the last."""
        split = [self._word(word) for word in words]
        if sum(len(ids) for ids, _ in split) > _MAX_PIECES - 2:
            share = (_MAX_PIECES - 2) // len(words)
            split = [(ids[:share], shapes[:share]) for ids, shapes in split]
        all_ids, all_shapes, owners = [self._first], [0], [0]
        for number, (ids, shapes) in enumerate(split, start=1):
            all_ids += ids
            all_shapes += shapes
            owners += [number] * len(ids)
        return np.array([[*all_ids, self._last], [*all_shapes, 0], [*owners, len(words) + 1]]).T


@functools.cache
def word_splitter(encoder: str) -> WordSplitter:
    """One splitter, and one memory of words, for all the parsers on an encoder."""
    return WordSplitter(encoder)
