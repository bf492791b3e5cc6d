"""Which of T5's tokens an English graph can need."""

import re
from collections.abc import Iterable
from typing import Any

import torch

from cmvfuse.pipeline.amr.backends.shorthand import abbreviate
from cmvfuse.pipeline.knowledge.table.wordnet import default_wordnet
from cmvfuse.pipeline.rebuild.amr.pairs import Pair


def unwritten_tokens(
    pairs: Iterable[Pair], tokenizer: Any, pieces: list[str], size: int
) -> torch.Tensor:
    """True for a token that neither the pairs nor WordNet use: mostly French, German or Romanian.

    Training samples them as rivals too rarely to teach the model not to write them.
    """
    texts = {text for source, graph in pairs for text in (source, abbreviate(graph, pieces))}
    for path in default_wordnet().glob("data.*"):
        texts.update(re.findall(r"[A-Za-z]+", path.read_text()))
    texts.update(map(str, range(10_000)))
    unwritten = torch.ones(size, dtype=torch.bool)
    unwritten[sorted({token for ids in tokenizer(list(texts))["input_ids"] for token in ids})] = (
        False
    )
    return unwritten
