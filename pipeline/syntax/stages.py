"""The `parse_dependency` and `parse_constituency` stages, and how Eq 2 and 3 are stored."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from cmvfuse.errors import ModelError, SettingsError
from cmvfuse.formats import layout
from cmvfuse.formats.records import Row
from cmvfuse.nn.hub import content_id
from cmvfuse.pipeline.biaffine.conditions import parser_conditions
from cmvfuse.pipeline.biaffine.loading import BUNDLED_PARSER, HeadLoader
from cmvfuse.pipeline.imported.formats import holds_parses
from cmvfuse.pipeline.imported.task import imported_task
from cmvfuse.pipeline.runner.task import (
    Device,
    Parser,
    SentenceStage,
    SentenceTask,
    library_versions,
)
from cmvfuse.settings.pipeline import SyntaxSettings
from cmvfuse.system.files import digest_path, digest_values

RELEASES = "https://github.com/yzhangcs/parser/releases/download/v1.1.0"

_LIBRARIES = ("torch", "transformers", "tokenizers", "supar")
_CONSTITUENT = pa.struct({"start": pa.int16(), "end": pa.int16(), "label": pa.string()})


@dataclass(frozen=True)
class SyntaxParser:
    view: str
    columns: pa.Schema
    released: dict[str, str]
    """The archives of SuPar's English models, by name."""

    def task(self, section: SyntaxSettings) -> SentenceTask:
        stage, settings = f"parse_{self.view}", section.model_dump(mode="json")
        path = section.path or (BUNDLED_PARSER if section.model == "bundled" else None)
        source: Path | str
        if path is None:
            if section.model not in self.released:
                raise SettingsError(
                    f"{stage}.model: there is no model {section.model}",
                    f"name one of bundled, {', '.join(self.released)}; or set {stage}.path.",
                )
            source = weights = f"{RELEASES}/{self.released[section.model]}"
        elif not path.exists():
            raise ModelError(
                f"{stage}.path names {path}, which does not exist",
                f"name a model or parses, or set it to {layout.NO_PATH}.",
            )
        elif holds_parses(path):
            return imported_task(stage, path, settings, self.columns)
        else:
            source, weights = path.resolve(), digest_path(path)
        identity = digest_values(stage, 1, weights)
        load: Callable[[Device], Parser]
        if isinstance(source, Path) and source.is_dir():
            load, conditions = HeadLoader(source, self.view), partial(parser_conditions, source)
        else:
            load = partial(_load_released, source, self.view)
            conditions = partial(_released_conditions, source)
        return SentenceTask(stage, identity, settings, self.columns, load, conditions=conditions)


def _load_released(source: Path | str, view: str, device: Device) -> Parser:
    """`source` is a SuPar checkpoint, or the address of one."""
    from cmvfuse.pipeline.syntax.released import ReleasedParser

    return ReleasedParser(source, view, device)


def _released_conditions(source: Path | str, device: Device) -> dict[str, Any]:
    from cmvfuse.pipeline.syntax.checkpoint import read_checkpoint

    encoder = read_checkpoint(source).encoder
    return {"encoder": encoder and content_id(encoder), "libraries": library_versions(*_LIBRARIES)}


DEPENDENCY_PARSER = SyntaxParser(
    "dependency",
    # Heads count from 1, and the root's is 0.
    pa.schema({"heads": pa.list_(pa.int16()), "relations": pa.list_(pa.string())}),
    {
        "biaffine-dep-en": "ptb.biaffine.dep.lstm.char.zip",
        "biaffine-dep-roberta-en": "ptb.biaffine.dep.roberta.zip",
    },
)
CONSTITUENCY_PARSER = SyntaxParser(
    "constituency",
    # Phrases in pre-order, not binarised, without the root wrapper and part-of-speech nodes.
    pa.schema({"constituents": pa.list_(_CONSTITUENT)}),
    {"crf-con-en": "ptb.crf.con.lstm.char.zip", "crf-con-roberta-en": "ptb.crf.con.roberta.zip"},
)


def constituent_ids(constituents: Sequence[Row], words: int) -> list[int]:
    """Eq 3 at every depth: the first word of each word's largest constituent no higher than that.

    Args:
        constituents: in pre-order.
        words: the sentence's length.
    """
    height_above = [0] * words
    by_height: dict[int, list[tuple[int, int]]] = {}
    for constituent in reversed(constituents):  # Children before their parents.
        start, end = constituent["start"], constituent["end"]
        height = 1 + max(height_above[start:end])
        height_above[start:end] = [height] * (end - start)
        by_height.setdefault(height, []).append((start, end))
    ids, level = [], list(range(words))
    for height in sorted(by_height):
        for start, end in by_height[height]:
            level[start:end] = [start] * (end - start)
        ids += level
    return ids


def _stored_tree(row: Row) -> Row:
    tree = row["constituents"]
    return {"constituent_ids": None if tree is None else constituent_ids(tree, len(row["words"]))}


DEPENDENCY = SentenceStage(
    out=layout.DEPENDENCY,
    columns=DEPENDENCY_PARSER.columns,
    make_task=lambda settings, _: DEPENDENCY_PARSER.task(settings.parse_dependency),
    shard_columns=list(DEPENDENCY_PARSER.columns),
)
CONSTITUENCY = SentenceStage(
    out=layout.CONSTITUENCY,
    columns=CONSTITUENCY_PARSER.columns,
    make_task=lambda settings, _: CONSTITUENCY_PARSER.task(settings.parse_constituency),
    shard_columns=[*CONSTITUENCY_PARSER.columns, pa.field("constituent_ids", pa.list_(pa.int16()))],
    to_shard=_stored_tree,
)
