"""Between phrases and the binary trees that a chart holds, in SuPar's notation."""

from collections.abc import Iterable

from cmvfuse.formats.records import Row

NO_PHRASE = "|<>"
CHAIN = "::"

_FILLER_ENDINGS = (NO_PHRASE, "*")  # SuPar 1.1.4, and its later source.

Span = tuple[int, int, str]


def binarise(constituents: Iterable[Row], length: int) -> list[Span]:
    """A left-branching binary tree's spans, in pre-order. Phrases of one span form a chain."""
    chains: dict[tuple[int, int], list[str]] = {(0, length): []}
    chains |= {(word, word + 1): [] for word in range(length)}
    for phrase in constituents:
        chains.setdefault((phrase["start"], phrase["end"]), []).append(phrase["label"])
    ends: list[list[int]] = [[] for _ in range(length)]
    for start, end in sorted(chains):
        ends[start].append(end)
    for start, end in list(chains):
        reached = ends[start][ends[start].index(end) - 1] if end - start > 1 else end
        while reached < end:
            reached = ends[reached][-1]
            chains.setdefault((start, reached), [])
    spans = sorted(chains, key=lambda span: (span[0], -span[1]))
    return [(start, end, CHAIN.join(chains[start, end]) or NO_PHRASE) for start, end in spans]


def phrases(spans: Iterable[Span]) -> list[Row]:
    """Undo `binarise`."""
    return [
        {"start": start, "end": end, "label": label}
        for start, end, chain in spans
        for label in chain.split(CHAIN)
        if not label.endswith(_FILLER_ENDINGS)
    ]
