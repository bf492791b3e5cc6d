"""Calling a parser so that one bad sentence costs one sentence, and a bad machine stops the run."""

import math
import re

import pyarrow as pa

from cmvfuse.errors import CmvfuseError, ModelError
from cmvfuse.formats.records import Row
from cmvfuse.pipeline.runner.chunks import Chunk
from cmvfuse.pipeline.runner.outcomes import Key, Outcome, encode
from cmvfuse.pipeline.runner.task import Parser, SentenceTask

# torch and CTranslate2 raise all of these as RuntimeError.
_OUT_OF_MEMORY = re.compile(r"out of memory|allocate memory|not enough memory|bad_alloc", re.I)
_DEVICE_FAULT = re.compile(r"CUDA|cuDNN|cuBLAS", re.I)


def own_columns(schema: pa.Schema) -> pa.Schema:
    return pa.schema([field for field in schema if field.name != "id"])


class ChunkParser:
    """A task's parser, which loads when the first chunk comes."""

    def __init__(self, task: SentenceTask) -> None:
        self._task = task
        self._schema = own_columns(task.schema)
        self._parser: Parser | None = None

    def __call__(self, chunk: Chunk) -> dict[Key, Outcome]:
        if self._parser is None:
            self._parser = self._load()
        return dict(zip(chunk, self._isolate(self._parser, list(chunk.values())), strict=True))

    def _load(self) -> Parser:
        try:
            return self._task.load()
        except CmvfuseError:
            raise
        except Exception as error:
            raise ModelError(
                f"{self._task.stage} cannot load its parser: {_describe(error)}",
                f"check the settings under {self._task.stage}, and the files that they name.",
            ) from error

    def _isolate(self, parser: Parser, rows: list[Row]) -> list[Outcome]:
        try:
            return self._parse(parser, rows)
        except CmvfuseError:
            raise
        except Exception as error:
            self._stop_unless_caused_by_a_sentence(error)
            if len(rows) == 1:
                return [encode(_describe(error))]
        # Parts of √n: one bad sentence about doubles a chunk's time, where halving would triple it.
        size = math.isqrt(len(rows))
        return [
            outcome
            for start in range(0, len(rows), size)
            for outcome in self._isolate(parser, rows[start : start + size])
        ]

    def _parse(self, parser: Parser, rows: list[Row]) -> list[Outcome]:
        results = parser(rows)
        if len(results) != len(rows):
            raise ValueError(f"the parser gave {len(results)} results for {len(rows)} sentences")
        # Through Arrow, so that only what a shard can hold is cached, and in that form.
        typed = pa.array(results, pa.struct(self._schema))
        return [encode(columns) for columns in typed.to_pylist()]

    def _stop_unless_caused_by_a_sentence(self, error: Exception) -> None:
        if isinstance(error, MemoryError) or _OUT_OF_MEMORY.search(str(error)):
            trouble, fix = "ran out of memory", "free some, or lower runner.chunk_sentences"
        elif isinstance(error, OSError | ImportError) or (
            isinstance(error, RuntimeError) and _DEVICE_FAULT.search(str(error))
        ):
            trouble, fix = "met a fault of this machine", "mend that"
        else:
            return
        raise ModelError(
            f"{self._task.stage} {trouble}: {_describe(error)}", f"{fix}, and run it again."
        ) from error


def _describe(error: Exception) -> str:
    first_line = str(error).strip().partition("\n")[0]
    return f"{type(error).__name__}: {first_line[:300]}".removesuffix(": ")
