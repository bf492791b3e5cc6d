"""From a syntax stage's settings to the parser that they name."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pyarrow as pa

from cmvfuse.errors import ModelError, SettingsError
from cmvfuse.formats import layout
from cmvfuse.pipeline.imported.task import holds_parses, imported_task
from cmvfuse.pipeline.runner.task import Parser, SentenceTask
from cmvfuse.settings.parsers import SyntaxSettings
from cmvfuse.system.files import digest_path, digest_values

RELEASES = "https://github.com/yzhangcs/parser/releases/download/v1.1.0"


@dataclass(frozen=True)
class SyntaxStage:
    name: str
    revision: int
    schema: pa.Schema
    bundled: Path
    released: dict[str, str]
    """The archives of SuPar's English models, by name."""
    load: Callable[[Path], Parser]
    """Takes a rebuilt model's folder or a SuPar checkpoint."""

    def make_task(self, section: SyntaxSettings) -> SentenceTask:
        settings = section.model_dump(mode="json")
        path = section.path or (self.bundled if section.model == "bundled" else None)
        if path is None:
            url = self._address(section.model)
            weights, load = url, partial(_load_released, self.load, url)
        elif not path.exists():
            raise ModelError(
                f"{self.name}.path names {path}, which does not exist",
                f"name a model or parses, or set it to {layout.NO_PATH}.",
            )
        elif holds_parses(path):
            return imported_task(self.name, path, settings)
        else:
            weights, load = digest_path(path), partial(self.load, path.resolve())
        identity = digest_values(self.name, self.revision, weights)
        return SentenceTask(self.name, identity, settings, self.schema, load)

    def _address(self, model: str) -> str:
        if model not in self.released:
            raise SettingsError(
                f"{self.name}.model: there is no model {model}",
                f"name one of bundled, {', '.join(self.released)}; or set {self.name}.path.",
            )
        return f"{RELEASES}/{self.released[model]}"


def _load_released(load: Callable[[Path], Parser], url: str) -> Parser:
    from cmvfuse.pipeline.syntax.checkpoint import download

    return load(download(url))
