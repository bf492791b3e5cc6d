"""The bundled parser's folder: an adapter over a T5 model, and the meanings of its sentinels."""

from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save
from transformers import AutoModelForSeq2SeqLM

from cmvfuse.formats.checksums import verify_checksums, write_checksums
from cmvfuse.nn.adapters import load_trained, trained_tensors
from cmvfuse.nn.hub import with_revision
from cmvfuse.nn.pretrained import load_tokenizer, load_transformer
from cmvfuse.pipeline.amr.backends.folders import (
    ADAPTER_CARD,
    ADAPTER_FORMAT_VERSION,
    ADAPTER_WEIGHTS,
    adapter_card,
)
from cmvfuse.pipeline.amr.backends.shorthand import sentinel
from cmvfuse.system.files import replacing, write_json

_EMBEDDINGS, _SENTINELS, _UNWRITTEN = "shared.weight", "sentinels", "unwritten"


def load_base(name: str) -> tuple[Any, Any]:
    """The model and its tokenizer."""
    return load_transformer(AutoModelForSeq2SeqLM, name), load_tokenizer(name)


def sentinel_ids(tokenizer: Any, pieces: list[str]) -> list[int]:
    return tokenizer.convert_tokens_to_ids([sentinel(index) for index in range(len(pieces))])


def save_adapter(
    folder: Path, model: Any, tokenizer: Any, base: str, pieces: list[str], unwritten: torch.Tensor
) -> None:
    tensors = trained_tensors(model) | {_UNWRITTEN: unwritten}
    tensors[_SENTINELS] = tensors.pop(_EMBEDDINGS)[sentinel_ids(tokenizer, pieces)]
    with replacing(folder / ADAPTER_WEIGHTS) as partial:
        partial.write_bytes(save({name: value.half() for name, value in tensors.items()}))
    card = {"format_version": ADAPTER_FORMAT_VERSION, "base": with_revision(base), "pieces": pieces}
    write_json(folder / ADAPTER_CARD, card)
    write_checksums(folder, ADAPTER_CARD, ADAPTER_WEIGHTS)


def load_adapter(folder: Path) -> tuple[Any, Any]:
    """The model, with the adapter merged into it, and its tokenizer."""
    verify_checksums(folder)
    card = adapter_card(folder)
    model, tokenizer = load_base(card["base"])
    tensors = load_file(folder / ADAPTER_WEIGHTS)
    with torch.no_grad():
        embeddings = model.get_parameter(_EMBEDDINGS)
        embeddings[sentinel_ids(tokenizer, card["pieces"])] = tensors.pop(_SENTINELS).float()
        # Tokens that the parser is not to write score like padding, which it has learnt to avoid.
        outputs = embeddings.clone()
        outputs[tensors.pop(_UNWRITTEN).bool()] = embeddings[tokenizer.pad_token_id]
    model.lm_head.weight = torch.nn.Parameter(outputs)
    load_trained(model, tensors, folder, adapted=model, frozen=[model.lm_head])
    return model.eval(), tokenizer
