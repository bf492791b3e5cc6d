"""The baseline: what a careful person writes to fine-tune BERT on sentence and aspect pairs."""

import sys
from collections.abc import Iterator
from itertools import batched
from typing import Any

import torch
from transformers import AutoModelForSequenceClassification

from cmvfuse.formats.records import POLARITIES, Text
from cmvfuse.nn.hardware import best_device, has_fast_bf16
from cmvfuse.nn.hub import model_folder
from cmvfuse.nn.pretrained import load_tokenizer

ENCODER = "google-bert/bert-base-uncased"
BATCH_SIZE = 32

Pair = tuple[str, str, int]

_ALL = slice(None)
_FIRST_ANSWER = """
import sys, torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer
folder, device, text, aspect = sys.argv[1:]
model = AutoModelForSequenceClassification.from_pretrained(folder, num_labels=3).to(device)
pair = AutoTokenizer.from_pretrained(folder)(text, aspect, return_tensors="pt").to(device)
with torch.no_grad():
    print(model(**pair).logits.argmax().item(), flush=True)
"""


def first_answer_command(text: str, aspect: str) -> list[str]:
    folder = model_folder(ENCODER, weights=True)
    return [sys.executable, "-c", _FIRST_ANSWER, str(folder), str(best_device()), text, aspect]


def pairs_of(texts: list[Text]) -> list[Pair]:
    return [
        (text.text, aspect.term, POLARITIES.index(aspect.polarity))
        for text in texts
        for aspect in text.aspects
    ]


class Stock:
    """Batches of 32 sorted by length, fused AdamW, and bf16 autocast where that is native.

    Emulated bf16 is slower than fp32, and would flatter us. `share` picks among the batches.
    """

    def __init__(self) -> None:
        self.device, self.tokenizer = best_device(), load_tokenizer(ENCODER)
        self.model = AutoModelForSequenceClassification.from_pretrained(
            model_folder(ENCODER, weights=True), num_labels=3
        )
        self.model.to(self.device)
        self.optimizer = torch.optim.AdamW(self.model.parameters(), lr=2e-5, fused=True)

    def train(self, pairs: list[Pair], share: slice = _ALL) -> int:
        """Gives the number of pairs that it trained on."""
        self.model.train()
        count = 0
        for batch in self._batches(pairs, share):
            with self._autocast():
                loss = self.model(**batch).loss
            loss.backward()
            self.optimizer.step()
            self.optimizer.zero_grad()
            count += len(batch["labels"])
        return count

    @torch.no_grad()
    def predict(self, pairs: list[Pair], share: slice = _ALL) -> list[int]:
        self.model.eval()
        with self._autocast():
            logits = [self.model(**batch).logits for batch in self._batches(pairs, share)]
        return torch.cat(logits).argmax(dim=-1).tolist()

    def _autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, has_fast_bf16(self.device))

    def _batches(self, pairs: list[Pair], share: slice) -> Iterator[Any]:
        lengths = map(len, self.tokenizer([pair[:2] for pair in pairs])["input_ids"])
        ordered = [pair for _, pair in sorted(zip(lengths, pairs, strict=True))]
        for members in list(batched(ordered, BATCH_SIZE, strict=False))[share]:
            sentences, terms, labels = map(list, zip(*members, strict=True))
            batch = self.tokenizer(
                sentences, terms, padding=True, truncation=True, max_length=100, return_tensors="pt"
            )
            batch["labels"] = torch.tensor(labels)
            yield batch.to(self.device)
