"""Carrying a parse over from its own tokens to our words."""

import bisect
import itertools
from collections.abc import Sequence

from cmvfuse.formats.records import Row
from cmvfuse.pipeline.imported.spelling import letters_of


class Projection:
    """Our spelled words, and for each the tokens that it overlaps, in order."""

    def __init__(self, words: Sequence[str], overlaps: Sequence[Sequence[int]]) -> None:
        self._words, self._overlaps = words, overlaps
        self._parts: dict[int, list[int]] = {}
        for word, tokens in enumerate(overlaps):
            for token in tokens:
                self._parts.setdefault(token, []).append(word)
        self._carrier = {
            token: max(parts, key=self._fitness) for token, parts in self._parts.items()
        }

    def _fitness(self, word: int) -> tuple[bool, bool, int]:
        """Which part carries a token's links: `glare` of `anti-glare`, and `is` of `isn't`."""
        return bool(letters_of(self._words[word])), "'" not in self._words[word], word

    def dependencies(self, heads: Sequence[int], relations: Sequence[str]) -> Row:
        """A word attaches as its highest token does, so no cycle can arise."""
        parents, depths = _forest(heads)
        anchors = self._anchors()
        arcs = []
        for word, tokens in enumerate(self._overlaps):
            filler = "dep" if letters_of(self._words[word]) else "punct"
            if not tokens:
                arcs.append((self._carrier[anchors[word]] + 1, filler))
                continue
            top = min(tokens, key=depths.__getitem__)
            if self._carrier[top] != word:
                arcs.append((self._carrier[top] + 1, filler))
                continue
            above = parents[top]
            while above >= 0 and above not in self._carrier:  # It lies in another sentence.
                above = parents[above]
            arcs.append((self._carrier[above] + 1, relations[top]) if above >= 0 else (0, "root"))
        return {"heads": [head for head, _ in arcs], "relations": [name for _, name in arcs]}

    def constituents(self, phrases: Sequence[Row]) -> Row:
        """A word lies in the phrases of its first token, so phrases stay nested and in order."""
        anchors = self._anchors()
        kept = []
        origins: dict[tuple[int, int, str], tuple[int, int]] = {}
        for phrase in phrases:
            span, label = (phrase["start"], phrase["end"]), phrase["label"]
            start, end = (bisect.bisect_left(anchors, edge) for edge in span)
            # Phrases that were cut down to the same words, under the same label, are one.
            if start < end and origins.setdefault((start, end, label), span) == span:
                kept.append({"start": start, "end": end, "label": label})
        return {"constituents": kept}

    def amr_edges(self, edges: Sequence[Row]) -> Row:
        """The other parts of a linked token hang from its carrier, as the words of a span do."""
        carrier = self._carrier
        inside = [edge for edge in edges if edge["source"] in carrier and edge["target"] in carrier]
        found = [
            (carrier[edge["source"]], edge["role"], carrier[edge["target"]]) for edge in inside
        ]
        for token in sorted({edge[end] for edge in inside for end in ("source", "target")}):
            parts = (word for word in self._parts[token] if letters_of(self._words[word]))
            found += [(carrier[token], ":span", word) for word in parts]
        return {
            "amr_edges": [
                {"source": source, "role": role, "target": target}
                for source, role, target in dict.fromkeys(found)
                if source != target
            ]
        }

    def _anchors(self) -> list[int]:
        """Each word's first token. A word without one takes its neighbour's."""
        firsts = (tokens[0] if tokens else -1 for tokens in self._overlaps)
        return list(itertools.accumulate(firsts, max, initial=min(self._carrier)))[1:]


def _forest(heads: Sequence[int]) -> tuple[list[int], dict[int, int]]:
    """Each token's parent and depth. Where a parser has left a cycle, a root is made in it."""
    parents = [head - 1 for head in heads]
    depths = {-1: 0}
    for token in range(len(parents)):
        path: dict[int, None] = {}
        while token not in depths and token not in path:
            path[token] = None
            token = parents[token]
        if token in path:
            parents[next(reversed(path))] = -1
        for step in reversed(path):
            depths[step] = depths[parents[step]] + 1
    return parents, depths
