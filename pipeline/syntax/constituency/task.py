"""The constituency parser as a per-sentence task."""

from pathlib import Path

from cmvfuse.formats import layout, schema
from cmvfuse.pipeline.runner.task import Parser
from cmvfuse.pipeline.syntax.task import SyntaxStage

STAGE = "parse_constituency"
REVISION = 1
"""Raise it when a change to the code changes the trees."""

RELEASED = {
    "crf-con-en": "ptb.crf.con.lstm.char.zip",
    "crf-con-roberta-en": "ptb.crf.con.roberta.zip",
}


def _load(path: Path) -> Parser:
    from cmvfuse.pipeline.biaffine.folder import load_parser
    from cmvfuse.pipeline.syntax.constituency.scorer import SpanScorer
    from cmvfuse.pipeline.syntax.constituency.supar_model import load_checkpoint

    return load_parser(path, SpanScorer) if path.is_dir() else load_checkpoint(path)


make_task = SyntaxStage(
    STAGE, REVISION, schema.CONSTITUENCY, layout.BUNDLED / "constituency", RELEASED, _load
).make_task
