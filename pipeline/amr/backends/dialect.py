"""How one sequence-to-sequence model reads sentences and writes graphs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from cmvfuse.pipeline.amr.backends import amrbart_notation, amrlib_notation
from cmvfuse.pipeline.amr.backends.folders import Kind
from cmvfuse.pipeline.amr.backends.shorthand import expand
from cmvfuse.pipeline.amr.backends.source_text import plain_text, t5_text

_GROWTH: dict[Kind, int] = {"adapter": 4, "amrbart": 6, "amrlib": 10}
"""The most graph tokens that a sentence's token may become: about twice the usual number."""
_SLACK_TOKENS = 4


@dataclass(frozen=True)
class Dialect:
    """Everything about a model but its weights and its tokenizer. It is stored as JSON."""

    kind: Kind
    architecture: str
    start_id: int
    end_id: int
    max_source_tokens: int
    max_target_tokens: int
    pieces: list[str] = field(default_factory=list)

    def source(self, words: Sequence[str]) -> str:
        return t5_text(words) if self.architecture == "t5" else plain_text(words)

    def target_limit(self, source_tokens: int) -> int:
        """The length past which the model is taken to be repeating itself."""
        return min(_GROWTH[self.kind] * (source_tokens + _SLACK_TOKENS), self.max_target_tokens)

    def graph(self, text: str) -> str | None:
        """The model's output as PENMAN on one line, or None if it is no graph."""
        if self.kind == "amrbart":
            return amrbart_notation.to_penman(text)
        return amrlib_notation.to_penman(expand(text, self.pieces) if self.pieces else text)


@dataclass(frozen=True)
class SourceBatch:
    """Token ids of sentences of like length, and the most tokens to write for each."""

    sources: list[list[int]]
    limit: int


Candidates = list[list[int]]
"""A sentence's outputs, best first, without the start token. One that was cut off lacks its end."""

Engine = Callable[[list[SourceBatch], int], list[list[Candidates]]]
"""Decodes batches with so many beams, and gives as many candidates for each sentence."""
