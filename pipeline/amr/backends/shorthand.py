"""One token for each common piece of graph notation.

T5 spells `:ARG0 (` with six tokens. Its 100 sentinel tokens have no use in parsing, so the bundled
model gives them to the commonest such pieces, which leaves far fewer steps to decode.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

SENTINELS = 100

_PIECE = re.compile(
    r""":[\w-]+(?:\ \(|\ "|\ -(?=\ ))?     # A role, with what opens its value.
    | (?<!\S)[()](?!\S)
    | (?<!\S)(?:[a-z-]+-91|multi-sentence|amr-unknown|[a-z]+-(?:quantity|entity))(?![^\s_])
    | (?<=[a-z])-\d\d(?![^\s_])            # A frame's sense.
    | _\d+(?!\S)                           # The number of a repeated concept.
    """,
    re.VERBOSE,
)
_SENTINEL = re.compile(r"<extra_id_(\d+)>")
_SPACE_AROUND_SENTINEL = re.compile(r" *(<extra_id_\d+>) *")
_SPACE_IN_QUOTES = re.compile(r'" *([^"]*?) *"')


def sentinel(index: int) -> str:
    return f"<extra_id_{index}>"


def commonest_pieces(graphs: Iterable[str]) -> list[str]:
    counts = Counter(piece for graph in graphs for piece in _PIECE.findall(graph))
    return [piece for piece, _ in counts.most_common(SENTINELS)]


def abbreviate(graph: str, pieces: Sequence[str]) -> str:
    """Put sentinels in the place of `pieces`.

    >>> abbreviate("( go-02 )", ["(", ")", "-02"])
    '<extra_id_0>go<extra_id_2><extra_id_1>'
    """
    short = {piece: sentinel(index) for index, piece in enumerate(pieces)}
    graph = _PIECE.sub(lambda match: short.get(match[0], match[0]), graph)
    return _SPACE_AROUND_SENTINEL.sub(r"\1", graph)


def expand(text: str, pieces: Sequence[str]) -> str:
    """Undo `abbreviate`, whatever spaces a tokenizer has put after the sentinels."""

    def spell(match: re.Match[str]) -> str:
        index = int(match[1])
        piece = pieces[index] if index < len(pieces) else ""
        return piece if piece.startswith(("-", "_")) else f" {piece} "

    text = re.sub(r" +(?=_\d)", "", _SENTINEL.sub(spell, re.sub(r" +(?=<extra_id_)", "", text)))
    return " ".join(_SPACE_IN_QUOTES.sub(r'"\1"', text).split())
