"""Loading each kind of sequence-to-sequence parser with transformers."""

import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors
from transformers import AutoModelForSeq2SeqLM

from cmvfuse.errors import ModelError
from cmvfuse.nn.hub import model_folder
from cmvfuse.nn.pretrained import load_tokenizer, load_transformer
from cmvfuse.pipeline.amr.backends.adapter import load_adapter
from cmvfuse.pipeline.amr.backends.dialect import Dialect
from cmvfuse.pipeline.amr.backends.folders import Kind, adapter_card, amrlib_options, base_model

_ARCHITECTURES = ("t5", "bart")
_ADAPTER_LIMITS = 256, 512
_AMRBART_SOURCE_LIMIT = 400
_AMRBART_INPUT = "<s> $A </s> <AMR> <mask> </AMR>"


@dataclass(frozen=True)
class Seq2SeqModel:
    model: Any
    tokenizer: Tokenizer
    dialect: Dialect


def load_checkpoint(kind: Kind, source: str) -> Seq2SeqModel:
    """Load from a folder, or for AMRBART also by name. Pickled weights are read as data only."""
    loader = {"adapter": _adapter, "amrlib": _amrlib, "amrbart": _amrbart}[kind]
    try:
        checkpoint = loader(source)
    except pickle.UnpicklingError as error:
        raise ModelError(
            f"the weights in {source} are damaged, or hold code as well as tensors",
            "get the model again from its makers.",
        ) from error
    except (OSError, EOFError, RuntimeError, SafetensorError) as error:
        raise ModelError(
            f"the weights in {source} cannot be read: {error}", "get the model again."
        ) from error
    checkpoint.tokenizer.no_padding()
    checkpoint.tokenizer.no_truncation()
    return checkpoint


def _dialect(kind: Kind, model: Any, limits: tuple[int, int], **more: Any) -> Dialect:
    config = model.config
    positions = getattr(config, "max_position_embeddings", max(limits) + 1)  # T5 has no limit.
    ids = {"start_id": config.decoder_start_token_id, "end_id": config.eos_token_id}
    return Dialect(
        kind=kind,
        architecture=config.model_type,
        max_source_tokens=min(limits[0], positions),
        max_target_tokens=min(limits[1], positions - 1),
        **ids | more,
    )


def _model(source: str) -> Any:
    model = load_transformer(AutoModelForSeq2SeqLM, source, dtype="float32", weights_only=True)
    if model.config.model_type not in _ARCHITECTURES:
        raise ModelError(
            f"{source} is a {model.config.model_type} model", "use a parser built on T5 or BART."
        )
    return model.eval()


def _adapter(source: str) -> Seq2SeqModel:
    model, tokenizer = load_adapter(Path(source))
    pieces = adapter_card(Path(source))["pieces"]
    dialect = _dialect("adapter", model, _ADAPTER_LIMITS, pieces=pieces)
    return Seq2SeqModel(model, tokenizer.backend_tokenizer, dialect)


def _amrlib(source: str) -> Seq2SeqModel:
    options, model = amrlib_options(Path(source)), _model(source)
    tokenizer = load_tokenizer(base_model("amrlib", source) or source)
    dialect = _dialect("amrlib", model, (options["max_in_len"], options["max_out_len"]))
    return Seq2SeqModel(model, tokenizer.backend_tokenizer, dialect)


def _amrbart_tokenizer(name: str) -> Tokenizer:
    """BART's, with the graph tokens that AMRBART has put at the end of `vocab.json`."""
    folder = model_folder(name, weights=False)
    files = [folder / "vocab.json", folder / "merges.txt"]
    if not all(file.is_file() for file in files):
        raise ModelError(f"{name} lacks vocab.json or merges.txt", "get the model again.")
    tokenizer = Tokenizer(models.BPE.from_file(*map(str, files)))
    marks = [mark for mark in _AMRBART_INPUT.split() if mark != "$A"]
    ids = [(mark, tokenizer.token_to_id(mark)) for mark in marks]
    if any(number is None for _, number in ids):
        raise ModelError(
            f"the vocab.json of {name} lacks AMRBART's graph tokens",
            "use an AMRBART parser whose name ends in -v2.",
        )
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=True)
    tokenizer.post_processor = processors.TemplateProcessing(_AMRBART_INPUT, special_tokens=ids)
    tokenizer.decoder = decoders.ByteLevel()
    return tokenizer


def _amrbart(source: str) -> Seq2SeqModel:
    tokenizer, model = _amrbart_tokenizer(source), _model(source)
    start_id, end_id = map(tokenizer.token_to_id, ("<AMR>", "</AMR>"))
    limits = _AMRBART_SOURCE_LIMIT, model.config.max_position_embeddings
    dialect = _dialect("amrbart", model, limits, start_id=start_id, end_id=end_id)
    return Seq2SeqModel(model, tokenizer, dialect)
