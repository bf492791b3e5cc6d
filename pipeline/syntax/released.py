"""A SuPar checkpoint as a stage's parser, through SuPar's own model classes."""

import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from supar.models import BiaffineDependencyModel, CRFConstituencyModel
from supar.structs import ConstituencyCRF, DependencyCRF
from torch import Tensor

from cmvfuse.errors import ModelError
from cmvfuse.formats.records import Row
from cmvfuse.nn.hardware import best_device
from cmvfuse.nn.hub import model_folder
from cmvfuse.nn.pretrained import load_tokenizer
from cmvfuse.pipeline.biaffine.heads import best_spans, tree_rows
from cmvfuse.pipeline.biaffine.parser import parse_by_length
from cmvfuse.pipeline.runner.task import Device
from cmvfuse.pipeline.syntax.checkpoint import Field, SuparCheckpoint, read_checkpoint

_PENN = {"(": "-LRB-", ")": "-RRB-"}
"""As the treebank that the released models learnt from spells them."""
_UNUSED_WEIGHTS = ("embeddings.position_ids", "embeddings.token_type_ids")
"""Constants that transformers once saved with an encoder."""


class ReleasedParser:
    @torch.random.fork_rng(devices=[])  # New layers draw weights, from the caller's generator.
    def __init__(self, path: Path | str, view: str, device: Device) -> None:
        kind, model_class, decode = _MODELS[view]
        checkpoint = read_checkpoint(path)
        _check_usable(checkpoint, path, kind)
        self._decode, self._labels = decode, checkpoint.labels
        self._device = best_device(device)
        self._inputs = [_Input(field, checkpoint.options) for field in checkpoint.fields]
        options = checkpoint.options | {"device": "cpu"}
        if checkpoint.encoder:
            options["bert"] = str(model_folder(checkpoint.encoder, weights=True))
        self._model = model_class(**options)
        self._model.load_pretrained(checkpoint.word_vectors)
        weights = {
            name: value
            for name, value in checkpoint.weights.items()
            if not name.endswith(_UNUSED_WEIGHTS)
        }
        if checkpoint.word_vectors is not None:
            weights["pretrained.weight"] = checkpoint.word_vectors
        try:
            self._model.load_state_dict(weights)
        except RuntimeError as error:
            raise ModelError(f"{path} does not fit SuPar 1.1.4's {kind} model: {error}") from None
        self._model.eval().to(self._device)

    @torch.no_grad()
    def __call__(self, rows: list[Row]) -> list[Row | None]:
        def parse(batch: list[int]) -> list[Row]:
            sentences = [[_PENN.get(word, word) for word in rows[at]["words"]] for at in batch]
            words, *features = (make(sentences).to(self._device) for make in self._inputs)
            with warnings.catch_warnings(action="ignore"):  # SuPar makes deprecated torch calls.
                pairs, labels = self._model(words, features)
            return self._decode(pairs, labels, list(map(len, sentences)), self._labels)

        return parse_by_length(rows, parse)


def _check_usable(checkpoint: SuparCheckpoint, path: Path | str, kind: str) -> None:
    if checkpoint.kind != kind:
        raise ModelError(f"{path} holds a {checkpoint.kind} parser", f"name a {kind} one.")
    options = checkpoint.options
    if options["encoder"] != "bert" and (others := set(options["feat"]) - {"char", "bert"}):
        raise ModelError(
            f"{path} needs features that this pipeline does not make: {', '.join(sorted(others))}",
            "name a model that reads only words, letters or a transformer's pieces.",
        )


class _Input:
    """Sentences into the tensor that SuPar's field would make of them."""

    def __init__(self, field: Field, options: dict[str, Any]) -> None:
        self._field = field
        self._split: Callable[[str], Sequence[str]]
        if field.vocabulary is None:
            tokenizer = load_tokenizer(options["bert"])
            self._ids, self._split = tokenizer.get_vocab(), tokenizer.tokenize
            self._pad = tokenizer.pad_token_id
        else:
            self._ids = {symbol: number for number, symbol in enumerate(field.vocabulary)}
            self._split = list if field.max_parts is not None else lambda word: [word]
            self._pad = 0

    def _word(self, word: str) -> list[int]:
        field, unknown = self._field, self._ids[self._field.unk]
        parts = self._split(" " * field.space_first + (word.lower() if field.lower else word))
        found = [self._ids.get(part, unknown) for part in parts[: field.max_parts or None]]
        # A word that spells the padding symbol, or nothing at all, must still count as a word.
        return [unknown if number == self._pad else number for number in found] or [unknown]

    def __call__(self, sentences: list[list[str]]) -> Tensor:
        field = self._field
        first, last = [[self._ids[field.bos]]], [[self._ids[field.eos]]] if field.eos else []
        rows = [[*first, *map(self._word, words), *last] for words in sentences]
        parts = max(len(ids) for row in rows for ids in row)
        padded = np.full((len(rows), max(map(len, rows)), parts), self._pad)
        for cells, row in zip(padded, rows, strict=True):
            for cell, ids in zip(cells, row, strict=False):
                cell[: len(ids)] = ids
        return torch.from_numpy(padded[..., 0] if field.max_parts is None else padded)


def _decode_arcs(arcs: Tensor, labels: Tensor, lengths: list[int], names: list[str]) -> list[Row]:
    """The best projective trees, as SuPar's `predict` gives with `tree` and `proj`."""
    with torch.enable_grad():  # SuPar reads the best tree off a gradient.
        heads = DependencyCRF(arcs.cpu(), torch.tensor(lengths)).argmax
    # Label 0 marks the start of a sentence, and is no relation.
    relations = labels[..., 1:].argmax(-1).cpu().gather(-1, heads[..., None])[..., 0] + 1
    return [
        {"heads": row[1 : length + 1], "relations": [names[at] for at in ids[1 : length + 1]]}
        for row, ids, length in zip(heads.tolist(), relations.tolist(), lengths, strict=True)
    ]


def _decode_spans(spans: Tensor, labels: Tensor, lengths: list[int], names: list[str]) -> list[Row]:
    """The trees with the most expected spans, as SuPar's `predict` gives."""
    counts = torch.tensor(lengths)
    with torch.enable_grad():
        marginals = ConstituencyCRF(spans.cpu(), counts).marginals.detach()
    pairs = best_spans(marginals, counts)
    chosen = labels[tuple(pairs.to(labels.device))].argmax(-1)
    return tree_rows(pairs, [names[at] for at in chosen.tolist()], lengths)


_MODELS = {
    "dependency": ("biaffine-dependency", BiaffineDependencyModel, _decode_arcs),
    "constituency": ("crf-constituency", CRFConstituencyModel, _decode_spans),
}
"""For each view: SuPar's name for the parser, its class, and what reads trees off its scores."""
