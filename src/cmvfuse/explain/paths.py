"""How each parse of a sentence joins an opinion's words to its aspect's."""

from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Sequence
from typing import NamedTuple

from cmvfuse.formats.records import Row
from cmvfuse.formats.results import AspectPrediction, OpinionPrediction

Span = AspectPrediction | OpinionPrediction

_PLAIN_LABELS = {
    "nsubj": "subject",
    "csubj": "subject",
    "obj": "object",
    "iobj": "object",
    "amod": "modifier",
    "advmod": "adverb",
    "nmod": "attached noun",
    "obl": "attached noun",
    "conj": "and/but",
    "acl": "describing clause",
    "advcl": "attached clause",
    "ccomp": "complement",
    "xcomp": "complement",
    "appos": "same thing",
    "parataxis": "side by side",
    "det": "article",
    "case": "preposition",
    "punct": "punctuation",
    "cop": "linking verb",
    "aux": "helping verb",
    ":ARG0": "doer",
    ":ARG1": "applies to",
    ":ARG2": "second part",
    ":domain": "said of",
    ":mod": "modifier",
    ":polarity": "negation",
    ":poss": "owner",
    ":span": "same phrase",
}


class Link(NamedTuple):
    """An edge between two words. The root's comes from the word itself."""

    source: int
    label: str
    target: int


class Step(NamedTuple):
    """A link, walked to one of its ends."""

    link: Link
    word: int

    @property
    def origin(self) -> int:
        return self.link.source + self.link.target - self.word


def words_of(span: Span, row: Row) -> range:
    """The sentence's words that a span overlaps: none, if it is in another sentence."""
    first = bisect_right(row["word_ends"], span.start)
    return range(first, bisect_right(row["word_starts"], span.end - 1))


def graphs(row: Row) -> dict[str, list[Link] | None]:
    """The links of each view that has them, or None if its parser failed."""
    dependencies = amr = None
    if row["heads"] is not None:
        relations = row["relations"] or [""] * len(row["heads"])
        dependencies = [
            Link(head - 1 if head else word, relation or "", word)
            for word, (head, relation) in enumerate(zip(row["heads"], relations, strict=True))
        ]
    if row["amr_edges"] is not None:
        edges = (Link(edge["source"], edge["role"], edge["target"]) for edge in row["amr_edges"])
        amr = [link for link in edges if link.source != link.target]
    return {"dependency": dependencies, "amr": amr}


def shortest_path(links: Sequence[Link], starts: range, goals: range) -> list[Step]:
    """Along links in either direction. It is empty if nothing joins the two spans."""
    steps = defaultdict(list)
    for link in links:
        steps[link.source].append(Step(link, link.target))
        steps[link.target].append(Step(link, link.source))
    paths: dict[int, list[Step]] = {word: [] for word in starts}
    waiting = deque(starts)
    while waiting:
        if (word := waiting.popleft()) in goals:
            return paths[word]
        for step in steps[word]:
            if step.word not in paths:
                paths[step.word] = [*paths[word], step]
                waiting.append(step.word)
    return []


def smallest_phrase(row: Row, words: Sequence[int]) -> range | None:
    """The shortest constituent over all these words."""
    phrases = (range(each["start"], each["end"]) for each in row["constituents"] or [])
    over = (phrase for phrase in phrases if min(words) in phrase and max(words) in phrase)
    return min(over, key=len, default=None)


def plain_label(label: str) -> str:
    """
    >>> plain_label("nsubj:pass"), plain_label(":ARG0"), plain_label(":op2"), plain_label(":time")
    ('subject', 'doer', 'one of', 'time')
    """
    if label.startswith(":op"):
        return "one of"
    return _PLAIN_LABELS.get(label.partition(":")[0] or label, label.removeprefix(":"))
