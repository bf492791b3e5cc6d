"""The `parse_amr` stage: the AMR parser that the settings name."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from cmvfuse.errors import ModelError, SettingsError
from cmvfuse.formats import layout
from cmvfuse.nn.hub import content_id
from cmvfuse.pipeline.amr.backends.folders import Kind, amrlib_kind, base_model
from cmvfuse.pipeline.amr.columns import AMR_COLUMNS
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
from cmvfuse.project.revisions import stage_revision
from cmvfuse.settings.pipeline import AmrSettings
from cmvfuse.system.files import digest_path, digest_values

AMRBART = "xfbai/AMRBART-large-finetuned-AMR3.0-AMRParsing-v2"
_BUNDLED = {"amrlib": layout.BUNDLED / "amr", "direct": BUNDLED_PARSER}


def make_task(section: AmrSettings) -> SentenceTask:
    settings = section.model_dump(mode="json")
    if section.path and not section.path.exists():
        raise ModelError(
            f"{section.path} does not exist",
            f"set parse_amr.path to a model's folder, to parses, or to {layout.NO_PATH}.",
        )
    if section.path and holds_parses(section.path):
        return imported_task("parse_amr", section.path, settings, AMR_COLUMNS)
    source = _source(section)
    weights = digest_values(
        1, section.backend, digest_path(source) if isinstance(source, Path) else source
    )
    load: Callable[[Device], Parser]
    if section.backend == "direct":
        identity, folder = weights, Path(source).resolve()
        load, conditions = HeadLoader(folder, "amr_direct"), partial(parser_conditions, folder)
    else:
        kind: Kind = "amrbart" if section.backend == "amrbart" else amrlib_kind(Path(source))
        identity = digest_values(weights, section.beams)
        load = partial(_load_seq2seq, kind, str(source), weights, section.beams)
        conditions = partial(_seq2seq_conditions, kind, str(source))
    return SentenceTask("parse_amr", identity, settings, AMR_COLUMNS, load, conditions=conditions)


def _source(section: AmrSettings) -> Path | str:
    """The model's folder, or its name on huggingface.co."""
    if section.path:
        if not section.path.is_dir():
            raise ModelError(
                f"{section.path} is neither a model's folder nor a file of parses",
                "unpack it if it is an archive, and name the folder.",
            )
        return section.path.resolve()
    if section.model == "bundled":
        return _BUNDLED.get(section.backend, AMRBART)
    if section.backend != "amrbart" or Path(section.model).exists():
        raise SettingsError(
            f"parse_amr.model is {section.model}, but {section.backend} has no such model",
            "set it to bundled, and name a folder in parse_amr.path, which DVC watches.",
        )
    return section.model


def _load_seq2seq(kind: Kind, source: str, weights: str, beams: int, device: Device) -> Parser:
    from cmvfuse.pipeline.amr.backends.seq2seq import load_seq2seq

    version = digest_values(stage_revision("parse_amr"), _seq2seq_conditions(kind, source, device))
    return load_seq2seq(kind, source, weights, version, beams, device)


def _seq2seq_conditions(kind: Kind, source: str, device: Device) -> dict[str, Any]:
    from cmvfuse.pipeline.amr.backends.seq2seq import runs_on_cpu

    needed = base_model(kind, source)
    libraries = ("torch", "transformers", "tokenizers", "ctranslate2", "amrlib", "penman")
    return {
        "precision": "int8" if runs_on_cpu(device) else "fp32",
        "base": needed and content_id(needed),
        "libraries": library_versions(*libraries),
    }


STAGE = SentenceStage(
    out=layout.AMR, columns=AMR_COLUMNS, make_task=lambda settings, _: make_task(settings.parse_amr)
)
