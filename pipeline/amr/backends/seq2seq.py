"""Sentences to PENMAN with a sequence-to-sequence model, on whichever engine suits the machine."""

import ctypes
import math
import re
import sys
from collections import defaultdict

from tokenizers import Tokenizer

from cmvfuse.formats.records import Row
from cmvfuse.pipeline.amr.backends.dialect import Candidates, Dialect, Engine, SourceBatch
from cmvfuse.pipeline.amr.backends.folders import Kind
from cmvfuse.pipeline.runner.task import Device

_RETRY_BEAMS = 4
_LENGTH_STEP = 8
_CPU_BATCH_TOKENS, _GPU_BATCH_TOKENS = 1024, 8192
_CONTROL_TOKEN = re.compile(r"</?s>|<pad>|<unk>|<mask>")


class GraphParser:
    """A `Parser`. A sentence fails if it is too long for the model, or gets no whole graph."""

    def __init__(
        self, engine: Engine, tokenizer: Tokenizer, dialect: Dialect, beams: int, batch_tokens: int
    ) -> None:
        self._engine, self._tokenizer, self._dialect = engine, tokenizer, dialect
        self._beams, self._batch_tokens = beams, batch_tokens
        tokenizer.encode_special_tokens = True  # A review that says `</s>` does not end there.

    def __call__(self, rows: list[Row]) -> list[Row | None]:
        sources = {}
        for index, row in enumerate(rows):
            text = self._dialect.source(row["words"])
            ids = self._tokenizer.encode(text).ids
            if text and len(ids) <= self._dialect.max_source_tokens:
                sources[index] = ids
        graphs = self._parse(sources, self._beams)
        if self._beams < _RETRY_BEAMS:
            failed = {index: ids for index, ids in sources.items() if index not in graphs}
            graphs |= self._parse(failed, _RETRY_BEAMS)
        return [
            {"amr": graphs[index], "amr_edges": None} if index in graphs else None
            for index in range(len(rows))
        ]

    def _parse(self, sources: dict[int, list[int]], beams: int) -> dict[int, str]:
        # A batch's limit follows from each of its sentences alone, so batch-mates change nothing.
        by_length = defaultdict(list)
        for index in sorted(sources, key=lambda index: -len(sources[index])):
            by_length[math.ceil(len(sources[index]) / _LENGTH_STEP) * _LENGTH_STEP].append(index)
        order, batches = [], []
        for length, indices in by_length.items():
            order += indices
            size = max(self._batch_tokens // (length * beams), 1)
            for start in range(0, len(indices), size):
                members = [sources[index] for index in indices[start : start + size]]
                batches.append(SourceBatch(members, self._dialect.target_limit(length)))
        outputs = (candidates for batch in self._engine(batches, beams) for candidates in batch)
        graphs = zip(order, map(self._first_graph, outputs), strict=True)
        return {index: graph for index, graph in graphs if graph}

    def _first_graph(self, candidates: Candidates) -> str | None:
        for ids in candidates:
            if ids[-1:] == [self._dialect.end_id]:
                text = self._tokenizer.decode(ids[:-1], skip_special_tokens=False)
                if graph := self._dialect.graph(_CONTROL_TOKEN.sub("", text)):
                    return graph
        return None


def load_seq2seq(
    kind: Kind, source: str, weights: str, version: str, beams: int, device: Device
) -> GraphParser:
    """Load the model in the folder, or of the name, `source`.

    `weights` identifies its content, and `version` all else that its conversion depends on.
    """
    if not runs_on_cpu(device):
        from cmvfuse.nn.hardware import best_device
        from cmvfuse.pipeline.amr.backends.checkpoints import load_checkpoint
        from cmvfuse.pipeline.amr.backends.torch_engine import TorchEngine

        checkpoint = load_checkpoint(kind, source)
        engine = TorchEngine(checkpoint, best_device(device))
        return GraphParser(
            engine, checkpoint.tokenizer, checkpoint.dialect, beams, _GPU_BATCH_TOKENS
        )
    from cmvfuse.pipeline.amr.backends.cpu_engine import load_cpu_engine

    cpu = load_cpu_engine(kind, source, weights, version)
    return GraphParser(cpu, cpu.tokenizer, cpu.dialect, beams, _CPU_BATCH_TOKENS)


def runs_on_cpu(device: Device) -> bool:
    """Without NVIDIA's driver, the answer is known before torch has taken seconds to import."""
    if device:
        return str(device).startswith("cpu")
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return True
    from cmvfuse.nn.hardware import best_device

    return best_device().type == "cpu"
