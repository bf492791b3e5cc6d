"""Words to an encoder's word pieces."""

from dataclasses import dataclass
from typing import Any

import numpy as np

MAX_PIECES_PER_WORD = 12
_MAX_LETTERS_PER_WORD = 64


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
    """Wraps a Hugging Face tokenizer."""

    def __init__(self, tokenizer: Any, *, pair: bool) -> None:
        self.pretrained = tokenizer
        self.pair = pair
        self.padding = tokenizer.pad_token_id or 0
        self.limit = min(tokenizer.model_max_length, 512)
        self.frame = _find_frame(tokenizer, pair)

    def split(self, words: list[str]) -> tuple[np.ndarray, np.ndarray]:
        """All the words' pieces in a row, and each word's count, which is at least one.

        A word that follows a space comes with that space, as byte-level encoders expect.
        """
        encoded = self.pretrained(
            [word[:_MAX_LETTERS_PER_WORD] for word in words],
            add_special_tokens=False,
            split_special_tokens=True,  # A review that says "<s>" means strike-through.
            return_attention_mask=False,
            return_token_type_ids=False,
        )["input_ids"]
        unknown = [self.pretrained.unk_token_id or 0]
        kept = [pieces[:MAX_PIECES_PER_WORD] or unknown for pieces in encoded]
        return (
            np.array([piece for pieces in kept for piece in pieces], dtype=np.int32),
            np.array([len(pieces) for pieces in kept], dtype=np.int32),
        )


def _find_frame(tokenizer: Any, pair: bool) -> Frame:
    """Read the frame off an example, so that it is right for any encoder."""
    example = tokenizer("a", "a" if pair else None, return_token_type_ids=True)
    ids = example["input_ids"]
    content = [place for place, part in enumerate(example.sequence_ids()) if part is not None]
    special_inside = [
        ids[place] for place in range(content[0], content[-1]) if place not in content
    ]
    return Frame(
        before=ids[: content[0]],
        between=special_inside,
        after=ids[content[-1] + 1 :],
        aspect_segment=example["token_type_ids"][content[-1]],
    )
