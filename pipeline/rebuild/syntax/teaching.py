"""A large parser fills in what each training sentence lacks, for the small one to learn."""

from cmvfuse.formats.records import Row
from cmvfuse.pipeline.biaffine.parser import Encoded, WordParser
from cmvfuse.pipeline.rebuild.syntax.corpus import Corpus

_COLUMN_OF_HEAD = {
    "dependency": "relations",  # A published parse has only some heads, and no relations.
    "constituency": "constituents",
    "amr_direct": "amr_edges",
}
_SENTENCES_AT_ONCE = 8192


def completed(corpus: Corpus, teacher: WordParser) -> Corpus:
    """Every annotation that a sentence has stays, and validation sets stay as they are."""
    whole = {source: [dict(row) for row in rows] for source, rows in corpus.items()}
    taught = [row for source, rows in whole.items() for row in rows if source[:4] != "dev_"]
    for start in range(0, len(taught), _SENTENCES_AT_ONCE):
        _complete(taught[start : start + _SENTENCES_AT_ONCE], teacher)
    return whole


def _complete(rows: list[Row], teacher: WordParser) -> None:
    encoded: Encoded = {}
    for head, column in _COLUMN_OF_HEAD.items():
        lacking = [row for row in rows if column not in row]
        for row, parse in zip(lacking, teacher(head, lacking, encoded), strict=True):
            row |= parse or {}
