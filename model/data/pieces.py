"""Words to an encoder's word pieces."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from cmvfuse.formats.markup import read_entities

MAX_PIECES_PER_WORD = 12
_MAX_LETTERS_PER_WORD = 64
_MOST_PIECES = 512
_RESERVED_POSITIONS = 2  # RoBERTa and its kin count positions from 2.


@dataclass(frozen=True)
class Frame:
    """An encoder's special pieces, around a text and, in a pair, its aspect."""

    before: list[int]
    between: list[int]
    after: list[int]
    aspect_segment: int
    """The token type of the pair's second half."""

    def __len__(self) -> int:
        return len(self.before) + len(self.between) + len(self.after)


class WordTokenizer:
    """Wraps one of transformers' tokenizers, or a `PlainTokenizer`."""

    def __init__(self, tokenizer: Any, *, pair: bool, positions: int | None = None) -> None:
        """`positions` is the encoder's number of them, which not every tokenizer knows."""
        self.pretrained = tokenizer
        self.pair = pair
        self.padding = tokenizer.pad_token_id or 0
        self.limit = min(tokenizer.model_max_length, _MOST_PIECES)
        if positions and 0 < positions < self.limit:
            self.limit = positions - _RESERVED_POSITIONS
        if tokenizer.is_fast:
            tokenizer.backend_tokenizer.no_padding()
            tokenizer.backend_tokenizer.no_truncation()
        self.frame = _find_frame(tokenizer, pair)
        self.exact_spaces = True
        """False for a stored model that learned with the spaces that its tokenizer adds."""
        self._added_space = _added_space(tokenizer)
        self._framing = set(tokenizer.all_special_ids) - {tokenizer.unk_token_id}

    def split(self, words: list[str]) -> tuple[np.ndarray, np.ndarray]:
        """All the words' pieces in a row, and each word's count, which is at least one.

        A word that follows a space comes with that space, as byte-level encoders expect.
        """
        words = [read_entities(word[:_MAX_LETTERS_PER_WORD]) for word in words]
        if self._added_space and self.exact_spaces:
            encoded = [self._spell(word) for word in words]
        elif self.pretrained.is_fast:
            backend = self.pretrained.backend_tokenizer
            backend.encode_special_tokens = True  # A review that says "<s>" means strike-through.
            encoded = [backend.encode(word, add_special_tokens=False).ids for word in words]
        else:
            literally = {"add_special_tokens": False, "split_special_tokens": True}
            encoded = self.pretrained(words, **literally)["input_ids"]
        unknown = [self.pretrained.unk_token_id or 0]
        kept = [pieces[:MAX_PIECES_PER_WORD] or unknown for pieces in encoded]
        return (
            np.array([piece for pieces in kept for piece in pieces], dtype=np.int32),
            np.array([len(pieces) for pieces in kept], dtype=np.int32),
        )

    def _spell(self, word: str) -> list[int]:
        """The tokenizer's own steps, less the space that it would put before the comma of "a,"."""
        backend = self.pretrained.backend_tokenizer
        parts = _parts(backend, word.removeprefix(" "))
        if parts and not word.startswith(" "):
            parts[0] = parts[0].removeprefix(self._added_space)
        pieces = (piece.id for part in parts for piece in backend.model.tokenize(part))
        return [piece for piece in pieces if piece not in self._framing]


def _added_space(tokenizer: Any) -> str:
    """The mark for a space that it starts every text with, such as SentencePiece's "▁", or ""."""
    if not tokenizer.is_fast:
        return ""
    return "".join(_parts(tokenizer.backend_tokenizer, "a")).removesuffix("a")


def _parts(backend: Any, text: str) -> list[str]:
    """The strings that a tokenizer looks up in its vocabulary."""
    if backend.normalizer:
        text = backend.normalizer.normalize_str(text)
    if not backend.pre_tokenizer:
        return [text]
    return [part for part, _ in backend.pre_tokenizer.pre_tokenize_str(text)]


def _find_frame(tokenizer: Any, pair: bool) -> Frame:
    """Read the frame off an example, so that it is right for any encoder."""
    texts = "a", "a" if pair else None
    if tokenizer.is_fast:
        example = tokenizer.backend_tokenizer.encode(*texts)
        ids, segments, is_special = example.ids, example.type_ids, example.special_tokens_mask
    else:
        example = tokenizer(*texts, return_token_type_ids=True, return_special_tokens_mask=True)
        ids, segments = example["input_ids"], example["token_type_ids"]
        is_special = example["special_tokens_mask"]
    content = [place for place, special in enumerate(is_special) if not special]
    special_inside = [
        ids[place] for place in range(content[0], content[-1]) if place not in content
    ]
    return Frame(
        before=ids[: content[0]],
        between=special_inside,
        after=ids[content[-1] + 1 :],
        aspect_segment=segments[content[-1]],
    )
