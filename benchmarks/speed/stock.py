"""The baseline: what people write to fine-tune BERT on sentence and aspect pairs."""

import random
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import torch
from transformers import AutoModelForSequenceClassification

from cmvfuse.formats.records import POLARITIES
from cmvfuse.nn.hardware import best_device, has_fast_bf16
from cmvfuse.nn.hub import model_folder
from cmvfuse.nn.pretrained import load_tokenizer

ENCODER = "google-bert/bert-base-uncased"
BATCH_SIZE = 32

Pair = tuple[str, str, int]


def pairs_of(table: pa.Table) -> list[Pair]:
    return [
        (row["sentence"], aspect["term"], POLARITIES.index(aspect["polarity"]))
        for row in table.select(["sentence", "aspects"]).to_pylist()
        for aspect in row["aspects"]
    ]


class Stock:
    """Batches of 32 padded to their longest, fused AdamW, and bf16 autocast where it is fast."""

    def __init__(self, encoder: str, *, sort: bool) -> None:
        self.device, self.sort = best_device(), sort
        self.tokenizer = load_tokenizer(encoder)
        self.model = AutoModelForSequenceClassification.from_pretrained(
            model_folder(encoder, weights=True), num_labels=3
        )
        self.model.to(self.device)
        self.optimizer = torch.optim.AdamW(self.model.parameters(), lr=2e-5, fused=True)
        self.random = random.Random(0)

    def train_epoch(self, pairs: list[Pair]) -> None:
        self.model.train()
        for batch in self._batches(self.random.sample(pairs, len(pairs))):
            with self._autocast():
                loss = self.model(**batch).loss
            loss.backward()
            self.optimizer.step()
            self.optimizer.zero_grad()

    @torch.no_grad()
    def predict(self, pairs: list[Pair]) -> list[int]:
        self.model.eval()
        with self._autocast():
            logits = [self.model(**batch).logits for batch in self._batches(pairs)]
        return torch.cat(logits).argmax(dim=-1).tolist()

    def _autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, has_fast_bf16(self.device))

    def _batches(self, pairs: list[Pair]) -> Iterator[Any]:
        if self.sort:
            lengths = map(len, self.tokenizer([pair[:2] for pair in pairs])["input_ids"])
            pairs = [pair for _, pair in sorted(zip(lengths, pairs, strict=True))]
        for start in range(0, len(pairs), BATCH_SIZE):
            sentences, terms, labels = map(
                list, zip(*pairs[start : start + BATCH_SIZE], strict=True)
            )
            batch = self.tokenizer(
                sentences, terms, padding=True, truncation=True, max_length=100, return_tensors="pt"
            )
            batch["labels"] = torch.tensor(labels)
            yield batch.to(self.device)
