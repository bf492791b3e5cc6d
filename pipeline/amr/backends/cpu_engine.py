"""Decoding in int8 with CTranslate2. Only the first use of a model needs torch, to convert it."""

import os
from dataclasses import asdict
from pathlib import Path

import ctranslate2
from filelock import FileLock
from tokenizers import Tokenizer

from cmvfuse.errors import StorageError
from cmvfuse.formats.checksums import verify_checksums, writing_with_checksums
from cmvfuse.pipeline.amr.backends.dialect import Candidates, Dialect, SourceBatch
from cmvfuse.pipeline.amr.backends.folders import Kind
from cmvfuse.system.files import digest_values, local_cache, read_json, write_json
from cmvfuse.system.progress import note

_TOKENIZER, _DIALECT, _VERSION = "tokenizer.json", "dialect.json", "version.txt"
_MOST_BATCHES_AT_ONCE = 4


class CpuEngine:
    """An `Engine`. To CTranslate2, each token's name is its id."""

    def __init__(self, folder: Path) -> None:
        self.dialect = Dialect(**read_json(folder / _DIALECT))
        self.tokenizer = Tokenizer.from_file(str(folder / _TOKENIZER))
        # A thread for each batch beats several threads on one batch's small matrices.
        threads = _threads()
        batches = min(threads, _MOST_BATCHES_AT_ONCE)
        self._translator = ctranslate2.Translator(
            str(folder), inter_threads=batches, intra_threads=threads // batches
        )

    def __call__(self, batches: list[SourceBatch], beams: int) -> list[list[Candidates]]:
        running = [
            self._translator.translate_batch(
                [list(map(str, source)) for source in batch.sources],
                asynchronous=True,
                beam_size=beams,
                num_hypotheses=beams,
                max_input_length=0,
                min_decoding_length=0,
                max_decoding_length=batch.limit,
                return_end_token=True,
            )
            for batch in batches
        ]
        return [
            [[list(map(int, names)) for names in job.result().hypotheses] for job in jobs]
            for jobs in running
        ]


def _threads() -> int:
    if (asked := os.environ.get("OMP_NUM_THREADS", "")).isdigit():
        return max(int(asked), 1)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def load_cpu_engine(kind: Kind, source: str, weights: str, version: str) -> CpuEngine:
    """Load the converted model that `weights` identifies, once it is whole and of this version."""
    folder = local_cache() / "amr" / digest_values(weights, ctranslate2.__version__)
    if not _is_current(folder, version):
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(folder.with_suffix(".lock")):
                if not _is_current(folder, version):  # Another process may have just converted it.
                    _convert(kind, source, folder, version)
        except OSError as error:
            raise StorageError(
                f"the converted AMR parser cannot be written to {folder}: {error}",
                "free some space, or point XDG_CACHE_HOME at a folder that you can write to.",
            ) from error
    return CpuEngine(folder)


def _is_current(folder: Path, version: str) -> bool:
    try:
        return bool(verify_checksums(folder)) and (folder / _VERSION).read_text() == version
    except StorageError, OSError:
        return False


def _convert(kind: Kind, source: str, folder: Path, version: str) -> None:
    import torch
    from ctranslate2.converters.transformers import BartLoader, T5Loader

    from cmvfuse.pipeline.amr.backends.checkpoints import load_checkpoint

    note("Converting the AMR parser for this CPU, once.")
    checkpoint = load_checkpoint(kind, source)
    model, dialect = checkpoint.model, checkpoint.dialect
    if dialect.architecture == "bart":
        model.config.normalize_before = False  # The converter asks, and only old configs say.
    with torch.no_grad():
        spec = (T5Loader() if dialect.architecture == "t5" else BartLoader()).get_model_spec(model)
    names = [str(number) for number in range(model.config.vocab_size)]
    spec.register_source_vocabulary(names)
    spec.register_target_vocabulary(names)
    spec.config.bos_token = spec.config.decoder_start_token = str(dialect.start_id)
    spec.config.unk_token = spec.config.eos_token = str(dialect.end_id)
    spec.validate()
    spec.optimize(quantization="int8")
    with writing_with_checksums(folder) as partial:
        spec.save(str(partial))
        (partial / _TOKENIZER).write_text(checkpoint.tokenizer.to_str(), encoding="utf-8")
        write_json(partial / _DIALECT, asdict(dialect))
        (partial / _VERSION).write_text(version)
