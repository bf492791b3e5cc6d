"""How a stage gets its head of a parser: alone, or sharing the encoder with other stages."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from cmvfuse.errors import ModelError
from cmvfuse.formats import layout
from cmvfuse.pipeline.runner.task import Device, Parser, SentenceTask

if TYPE_CHECKING:
    from cmvfuse.pipeline.biaffine.parser import Encoded, WordParser

BUNDLED_PARSER = layout.BUNDLED / "biaffine"


@dataclass(frozen=True)
class HeadLoader:
    """A task's `load`, for one head of the parser in `folder`."""

    folder: Path
    head: str

    def __call__(self, device: Device) -> Parser:
        from cmvfuse.pipeline.biaffine.folder import load_parser

        return self.head_of(load_parser(self.folder, device))

    def head_of(self, parser: WordParser, encoded: Encoded | None = None) -> Parser:
        from cmvfuse.pipeline.biaffine.folder import NAME_A_PARSER

        if self.head not in parser.scorers:
            held = ", ".join(parser.scorers)
            raise ModelError(f"{self.folder} holds another stage's parser ({held})", NAME_A_PARSER)
        return partial(parser, self.head, encoded=encoded)


class SharedParsers:
    """Loads each folder once, and keeps what its encoder has read until `forget`."""

    def __init__(self) -> None:
        self._loaded: dict[Path, tuple[WordParser, Encoded]] = {}

    def share(self, task: SentenceTask) -> SentenceTask:
        """The same task, with the same results. One with another kind of parser is left alone."""
        if not isinstance(task.load, HeadLoader):
            return task
        return replace(task, load=partial(self._load, task.load))

    def forget(self) -> None:
        for _, encoded in self._loaded.values():
            encoded.clear()

    def _load(self, loader: HeadLoader, device: Device) -> Parser:
        from cmvfuse.pipeline.biaffine.folder import load_parser

        if loader.folder not in self._loaded:
            self._loaded[loader.folder] = load_parser(loader.folder, device), {}
        return loader.head_of(*self._loaded[loader.folder])
