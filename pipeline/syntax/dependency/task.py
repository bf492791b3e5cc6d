"""The dependency parser as a per-sentence task."""

from pathlib import Path

from cmvfuse.formats import layout, schema
from cmvfuse.pipeline.runner.task import Parser
from cmvfuse.pipeline.syntax.task import SyntaxStage

STAGE = "parse_dependency"
REVISION = 1
"""Raise it when a change to the code changes the trees."""

RELEASED = {
    "biaffine-dep-en": "ptb.biaffine.dep.lstm.char.zip",
    "biaffine-dep-roberta-en": "ptb.biaffine.dep.roberta.zip",
}


def _load(path: Path) -> Parser:
    from cmvfuse.pipeline.biaffine.folder import load_parser
    from cmvfuse.pipeline.syntax.dependency.scorer import ArcScorer
    from cmvfuse.pipeline.syntax.dependency.supar_model import load_checkpoint

    return load_parser(path, ArcScorer) if path.is_dir() else load_checkpoint(path)


make_task = SyntaxStage(
    STAGE, REVISION, schema.DEPENDENCY, layout.BUNDLED / "dependency", RELEASED, _load
).make_task
