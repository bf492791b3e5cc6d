"""How well a parser's rows agree with gold ones. A failed sentence, None, is wholly wrong."""

import itertools
from collections import Counter
from collections.abc import Callable, Sequence

from cmvfuse.formats.records import Row
from cmvfuse.pipeline.biaffine.parser import WordParser
from cmvfuse.pipeline.rebuild.edge_scores import edge_f1, precision_recall_f1

Scores = dict[str, dict[str, float]]
"""By head."""

_PUNCTUATION_TAGS = (",", ":", "``", "''", ".")


def attachment_scores(predicted: Sequence[Row | None], gold: Sequence[Row]) -> dict[str, float]:
    """As in CoNLL 2018: punctuation counts, and a relation's subtype does not."""
    attached = labelled = 0
    for ours, theirs in zip(predicted, gold, strict=True):
        for at in range(len(theirs["heads"])):
            if ours and ours["heads"][at] == theirs["heads"][at]:
                attached += 1
                labelled += len({row["relations"][at].split(":")[0] for row in (ours, theirs)}) == 1
    words = sum(len(row["heads"]) for row in gold)
    return {"uas": attached / words, "las": labelled / words}


def bracket_scores(predicted: Sequence[Row | None], gold: Sequence[Row]) -> dict[str, float]:
    """Labelled brackets by evalb's usual rules: punctuation is deleted, and PRT equals ADVP."""
    matched = found = expected = 0
    for ours, theirs in zip(predicted, gold, strict=True):
        kept = [0, *itertools.accumulate(tag not in _PUNCTUATION_TAGS for tag in theirs["tags"])]
        ours_found, theirs_found = _brackets(ours, kept), _brackets(theirs, kept)
        matched += (ours_found & theirs_found).total()
        found += ours_found.total()
        expected += theirs_found.total()
    return precision_recall_f1(matched, found, expected)


def _brackets(row: Row | None, kept: list[int]) -> Counter[tuple[int, int, str]]:
    return Counter(
        (kept[phrase["start"]], kept[phrase["end"]], phrase["label"].replace("PRT", "ADVP"))
        for phrase in (row["constituents"] if row else ())
        if kept[phrase["start"]] < kept[phrase["end"]]
    )


def edge_scores(predicted: Sequence[Row | None], gold: Sequence[Row]) -> dict[str, float]:
    ours = [row["amr_edges"] if row else None for row in predicted]
    return edge_f1(ours, [row["amr_edges"] for row in gold])


MEASURES: dict[str, Callable[[Sequence[Row | None], Sequence[Row]], dict[str, float]]] = {
    "dependency": attachment_scores,
    "constituency": bracket_scores,
    "amr_direct": edge_scores,
}


def score_heads(parser: WordParser, gold: dict[str, list[Row]]) -> Scores:
    """Score each of the parser's heads on its own set."""
    scores = {}
    for head in parser.scorers:
        figures = MEASURES[head](parser(head, gold[head]), gold[head])
        scores[head] = {"sentences": len(gold[head])} | {k: round(v, 4) for k, v in figures.items()}
    return scores
