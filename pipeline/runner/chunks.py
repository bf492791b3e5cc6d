"""Cutting the sentences that are left to parse into chunks, which are cached whole or not at all.

A parser's floats may depend on its batch-mates. So where a chunk ends depends only on its own
sentences: take any finished chunks away, and the rest are cut exactly as before.
"""

from collections.abc import Iterator, Mapping

from cmvfuse.formats.records import Row
from cmvfuse.pipeline.runner.outcomes import Key, Outcome, has_raised

Chunk = dict[Key, Row]

_USUAL_WORDS = 20


def cut_chunks(
    sentences: Mapping[Key, Row], known: Mapping[Key, Outcome], size: int
) -> Iterator[Chunk]:
    """Chunks of `size` usual sentences, or fewer long ones, that `known` does not settle."""
    yield from _cut({key: row for key, row in sentences.items() if key not in known}, size)
    # Apart from the rest, whose chunks they would otherwise shift when a run resumes.
    raised = {key: row for key, row in sentences.items() if has_raised(known.get(key, ""))}
    yield from _cut(raised, size)


def _cut(sentences: Mapping[Key, Row], size: int) -> Iterator[Chunk]:
    lengths = {key: len(row.get("words", ())) for key, row in sentences.items()}
    chunk: Chunk = {}
    cost = 0
    for key in sorted(lengths, key=lengths.__getitem__):  # Like lengths need little padding.
        chunk[key] = sentences[key]
        cost += max(lengths[key], _USUAL_WORDS)
        if cost >= size * _USUAL_WORDS:
            yield chunk
            chunk, cost = {}, 0
    if chunk:
        yield chunk
