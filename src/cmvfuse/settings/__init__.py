"""`params.yaml`, validated."""

import difflib
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from cmvfuse.errors import SettingsError
from cmvfuse.formats.layout import PARAMS
from cmvfuse.settings.base import Section
from cmvfuse.settings.pipeline import (
    AlignerSettings,
    AmrSettings,
    IngestSettings,
    KnowledgeSettings,
    RunnerSettings,
    SyntaxSettings,
)
from cmvfuse.settings.training import NetworkSettings, TrainSettings, Views


class Settings(Section):
    dataset: str = "sample"
    views: Views = Views()
    ingest: IngestSettings = IngestSettings()
    parse_dependency: SyntaxSettings = SyntaxSettings()
    parse_constituency: SyntaxSettings = SyntaxSettings()
    parse_amr: AmrSettings = AmrSettings()
    align_amr: AlignerSettings = AlignerSettings()
    train_knowledge: KnowledgeSettings = KnowledgeSettings()
    network: NetworkSettings = NetworkSettings()
    train: TrainSettings = TrainSettings()
    runner: RunnerSettings = RunnerSettings()


def load_settings(path: Path = PARAMS) -> Settings:
    try:
        values = yaml.safe_load(path.read_bytes())
    except FileNotFoundError:
        raise SettingsError(
            f"{path} is missing", "run this in a project's root, or make one with `cmvfuse init`."
        ) from None
    except yaml.YAMLError as error:
        raise SettingsError(f"{path} is not valid YAML: {error}") from None
    return validate_settings(values, str(path))


def validate_settings(values: Any, origin: str) -> Settings:
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        raise SettingsError(
            "\n".join(f"{origin}: {_describe(fault)}" for fault in error.errors())
        ) from None


def _describe(fault: Any) -> str:
    key = ".".join(map(str, fault["loc"]))
    if fault["type"] != "extra_forbidden":
        return f"{key}: {fault['msg'].removeprefix('Value error, ')}"
    section: Any = Settings
    for name in fault["loc"][:-1]:
        section = section.model_fields[name].annotation
    known = list(section.model_fields)
    close = difflib.get_close_matches(str(fault["loc"][-1]), known, n=1)
    hint = f"Did you mean {close[0]}?" if close else f"The keys here are {', '.join(known)}."
    return f"{key} is not a setting. {hint}"
