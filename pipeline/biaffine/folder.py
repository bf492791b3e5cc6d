"""A parser's folder: `parser.json`, and its adapter and heads in 8 bits."""

import re
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from cmvfuse.errors import ModelError, check_format_version
from cmvfuse.formats.checksums import verify_checksums, write_checksums
from cmvfuse.nn.adapters import load_trained, trained_tensors
from cmvfuse.nn.hardware import best_device
from cmvfuse.nn.hub import with_revision
from cmvfuse.nn.int8 import quantise
from cmvfuse.nn.precision import choose_precision
from cmvfuse.nn.prepacking import prepack
from cmvfuse.pipeline.biaffine.conditions import DESCRIPTION
from cmvfuse.pipeline.biaffine.encoder import ParserEncoder
from cmvfuse.pipeline.biaffine.heads import HEADS
from cmvfuse.pipeline.biaffine.parser import WordParser
from cmvfuse.pipeline.biaffine.pieces import word_splitter
from cmvfuse.pipeline.runner.task import Device
from cmvfuse.system.files import read_json, replacing, write_json

FORMAT_VERSION = 2
"""A folder of format 1 holds one head, which it calls `scorer`."""

NAME_A_PARSER = "name a folder that `python -m cmvfuse.pipeline.rebuild.syntax train` wrote."

_WEIGHTS = "weights.safetensors"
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
        "encoder": with_revision(parser.encoder.name),
        "labels": {head: scorer.labels for head, scorer in parser.scorers.items()},
    }
    write_json(folder / DESCRIPTION, description)
    write_checksums(folder, DESCRIPTION, _WEIGHTS)


@torch.random.fork_rng(devices=[])  # New layers draw weights, from the caller's generator.
def load_parser(folder: Path, device: Device = None) -> WordParser:
    """Load a parser with its adapter merged into the encoder."""
    verify_checksums(folder)
    try:
        description = read_json(folder / DESCRIPTION)
        check_format_version(description["format_version"], FORMAT_VERSION, folder)
        name, labels = description["encoder"], description["labels"]
        stored = load_file(folder / _WEIGHTS)
        if description["format_version"] == 1:
            head = {kind.__name__: head for head, kind in HEADS.items()}[description["scorer"]]
            labels = {head: labels}
            stored = {re.sub("^scorer", head, key): value for key, value in stored.items()}
        kinds = {head: HEADS[head] for head in labels}
    except (OSError, ValueError, KeyError, SafetensorError) as error:
        problem = f"{folder} holds no parser that can be read: {error}"
        raise ModelError(problem, NAME_A_PARSER) from error
    encoder = ParserEncoder(name)
    scorers = {head: kind(encoder.width, labels[head]) for head, kind in kinds.items()}
    parser = WordParser(encoder, scorers)
    tensors = {
        key: value * stored[key + _SCALE].float() if value.dim() > 1 else value
        for key, value in stored.items()
        if not key.endswith(_SCALE) and (value.dim() < 2 or key + _SCALE in stored)
    }
    load_trained(parser, tensors, folder, adapted=encoder.transformer)
    encoder.transformer.join_projections()
    precision = choose_precision(best_device(device), int8=True)
    if precision == "int8":
        quantise(encoder.transformer, word_splitter(name).tokenizer.backend_tokenizer)
    elif precision == "bf16":
        parser.bfloat16()
        for scorer in scorers.values():
            scorer.pair.float()  # Decoders add these scores up, and bf16 would leave ties.
        prepack(parser)
    return parser.requires_grad_(False).eval().to(best_device(device))
