"""A parser's folder: `parser.json`, and its adapter and scorer in 8 bits."""

from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from cmvfuse.errors import ModelError, check_format_version
from cmvfuse.nn.adapters import load_trained, trained_tensors
from cmvfuse.nn.hardware import best_device
from cmvfuse.nn.prepacking import can_pack, prepack
from cmvfuse.pipeline.biaffine.encoder import ParserEncoder
from cmvfuse.pipeline.biaffine.heads import HEADS
from cmvfuse.pipeline.biaffine.parser import WordParser
from cmvfuse.system.files import read_json, replacing, write_json

FORMAT_VERSION = 1

_DESCRIPTION, _WEIGHTS = "parser.json", "weights.safetensors"
_SCALE = ".scale"


def save_parser(parser: WordParser, folder: Path) -> None:
    """Matrices are stored as int8, with a scale for each row."""
    stored = {}
    for name, value in trained_tensors(parser).items():
        if value.dim() < 2:
            stored[name] = value
        else:
            scale = (value.abs().amax(-1, keepdim=True) / 127).clamp(min=1e-12).bfloat16()
            stored[name] = (value / scale).round().clamp(-127, 127).to(torch.int8)
            stored[name + _SCALE] = scale
    with replacing(folder / _WEIGHTS) as partial:
        partial.write_bytes(save(stored))
    description = {
        "format_version": FORMAT_VERSION,
        "scorer": type(parser.scorer).__name__,
        "encoder": parser.encoder.name,
        "labels": parser.scorer.labels,
    }
    write_json(folder / _DESCRIPTION, description)


def load_parser(folder: Path, head: str) -> WordParser:
    """Load a parser onto the best device, with its adapter merged into the encoder."""
    fix = "name a folder that `python -m cmvfuse.pipeline.rebuild.syntax train` wrote."
    try:
        description = read_json(folder / _DESCRIPTION)
        check_format_version(description["format_version"], FORMAT_VERSION, folder)
        kind, name, labels = description["scorer"], description["encoder"], description["labels"]
        stored = load_file(folder / _WEIGHTS)
    except (OSError, ValueError, KeyError, SafetensorError) as error:
        raise ModelError(f"{folder} holds no parser that can be read: {error}", fix) from error
    scorer = HEADS[head]
    if kind != scorer.__name__:
        raise ModelError(f"{folder} holds another stage's parser ({kind})", fix)
    encoder = ParserEncoder(name)
    parser = WordParser(encoder, scorer(encoder.width, labels))
    tensors = {
        key: value.float() * stored.get(key + _SCALE, 1)
        for key, value in stored.items()
        if not key.endswith(_SCALE)
    }
    load_trained(parser, tensors)
    device = best_device()
    if can_pack(device):  # A GPU gains nothing, at this size.
        parser.bfloat16()
        parser.scorer.pair.float()  # Decoders add these scores up, and bf16 would leave ties.
        prepack(encoder.transformer)
    return parser.requires_grad_(False).eval().to(device)
