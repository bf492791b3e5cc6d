"""A tiny encoder and random parsed sentences, for tests that need no download and no parser."""

import itertools
import random
import string

import numpy as np
import torch

from cmvfuse.formats import layout
from cmvfuse.formats.checksums import write_checksums
from cmvfuse.formats.knowledge_table import KnowledgeTable
from cmvfuse.formats.shards import write_split
from cmvfuse.model.data.batch import fitting_shape, make_batch
from cmvfuse.model.data.windows import place_windows
from cmvfuse.model.folder import new_model
from cmvfuse.pipeline.features.stage import FEATURES, as_features
from cmvfuse.project.recipes import apply_changes
from cmvfuse.settings import Settings

OPINIONS = {"awful": "negative", "plain": "neutral", "great": "positive"}
THINGS = ["soup", "tent", "zip", "screen"]
FILLERS = ["the", "was", "and", "but", "very", "on", "xyz", "qq", ","]
WORDS = [*OPINIONS, *THINGS, *FILLERS[:6]]
RELATIONS = ["nsubj", "amod", "obl:agent", "novel"]
PHRASES = ["NP", "VP", "ADJP-PRD", "NOVEL"]
TABLE = KnowledgeTable(
    WORDS[:7], np.random.default_rng(0).integers(-127, 128, (7, 6), dtype=np.int8), {}
)
STAGES = ("parse_dependency", "parse_constituency", "parse_amr", "align_amr", "lookup_knowledge")
PROVENANCE = {stage: {"identity": "random", "settings": {}} for stage in STAGES}


def save_encoder(folder, kind="bert"):
    from transformers import AutoConfig, AutoModel, BertTokenizer

    letters = string.ascii_lowercase
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ",", *WORDS, *letters]
    pieces += [f"##{letter}" for letter in letters]
    BertTokenizer({piece: index for index, piece in enumerate(pieces)}).save_pretrained(folder)
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    sizes |= {"hidden_dim" if kind == "distilbert" else "intermediate_size": 32}
    config = AutoConfig.for_model(kind, vocab_size=len(pieces), pad_token_id=0, **sizes)
    torch.manual_seed(0)
    AutoModel.from_config(config).save_pretrained(folder)
    return folder


def tiny_settings(encoder, **changes):
    """Changes are spelt like `train__losses__beta=0.5`."""
    values = {
        "network": {"encoder": str(encoder), "width": 8, "heads": 2},
        "train": {"epochs": 2, "batch_size": 8, "precision": "fp32", "learning_rate": 3e-3},
    }
    apply_changes(values, {key.replace("__", "."): value for key, value in changes.items()})
    return Settings.model_validate(values)


def tiny_model(encoder, **changes):
    torch.manual_seed(0)
    model = new_model(tiny_settings(encoder, **changes), TABLE, PROVENANCE)
    model.network.eval()
    return model


def random_tree(draw, start, end):
    """Constituents in pre-order, with some unary chains and some bare words."""
    tree = [{"start": start, "end": end, "label": PHRASES[(start + end) % 4]}]
    tree *= draw.choice([1, 1, 1, 2])
    inner = range(start + 1, end)
    cuts = [start, *sorted(draw.sample(inner, min(len(inner), draw.randint(1, 2)))), end]
    for left, right in itertools.pairwise(cuts):
        if right - left < end - start and (right - left > 1 or draw.random() < 0.5):
            tree += random_tree(draw, left, right)
    return tree


def random_sentence(draw, index, length, text_index=None, offset=0):
    """A parsed sentence in which each thing is an aspect, of the polarity of the word before it."""
    words, aspects = [], []
    while len(words) < length or not aspects:
        if draw.random() < 0.25:
            opinion = draw.choice(list(OPINIONS))
            aspects.append((len(words) + 1, OPINIONS[opinion]))
            words += [opinion, draw.choice(THINGS)]
        else:
            words.append(draw.choice(FILLERS))
    count = len(words)
    starts = [offset + sum(len(word) + 1 for word in words[:place]) for place in range(count)]
    ends = [start + len(word) for start, word in zip(starts, words, strict=True)]
    order = draw.sample(range(count), count)
    heads = {
        word: draw.choice(order[:place]) + 1 if place else 0 for place, word in enumerate(order)
    }
    roles = [":ARG0", ":ARG1-of", ":mod", ":prep-with", ":consist-of", ":novel"]
    pairs = {frozenset(draw.sample(range(count), 2)) for _ in range(count // 2)}
    return {
        "id": index,
        "text_index": index if text_index is None else text_index,
        "text_id": str(index),
        "group": None,
        "source": "random",
        "sentence": " ".join(words),
        "words": words,
        "word_starts": starts,
        "word_ends": ends,
        "aspects": [
            {"term": words[at], "start": starts[at], "end": ends[at], "polarity": polarity}
            | {"word_start": at, "word_end": at + 1}
            for at, polarity in aspects
        ],
        "opinions": [
            {"term": words[at - 1], "start": starts[at - 1], "end": ends[at - 1]}
            | {"polarity": polarity, "word_start": at - 1, "word_end": at}
            | {"aspect_start": starts[at], "aspect_end": ends[at]}
            for at, polarity in aspects
        ],
        "heads": [heads[word] for word in range(count)],
        "relations": [RELATIONS[place % 4] for place in order],
        "constituents": random_tree(draw, 0, count),
        "amr_edges": [
            {"source": source, "role": draw.choice(roles), "target": target}
            for source, target in sorted(map(sorted, pairs))
        ],
        "knowledge_rows": [TABLE.words.index(w) if w in TABLE.words else -1 for w in words],
    }


def random_sentences(lengths, seed=0):
    draw = random.Random(seed)
    return [random_sentence(draw, index, length) for index, length in enumerate(lengths)]


def features(rows):
    return as_features(rows)


def whole_batch(model, rows, step=1):
    corpus = model.read(features(rows))
    windows = place_windows(corpus, model.tokenizer, model.network.settings)
    shape = fitting_shape(windows, step, 512)
    return make_batch(corpus, windows, model.tokenizer, shape, teach=True)


def write_shards(folder, *split):
    write_split(folder, *split)
    write_checksums(folder)


def write_features(root, **splits):
    """Shards under `root`, as `build_features` leaves them."""
    splits = splits or {
        "train": random_sentences([3, 5, 8] * 10, seed=1),
        "dev": random_sentences([4, 7] * 4, seed=2),
        "test": random_sentences([4, 9] * 6, seed=3),
    }
    for split, rows in splits.items():
        write_shards(
            root / layout.FEATURES, split, as_features(rows).to_pylist(), FEATURES, PROVENANCE
        )
    TABLE.save(root / layout.FEATURES / layout.TABLE_COPY)
    write_checksums(root / layout.FEATURES)
    return root


def zero_a_block(path, at=0.5):
    """As a failed disk or a broken copy leaves a file: of the same size, with a hole."""
    content = path.read_bytes()
    start, size = int(len(content) * at), len(content) // 10
    path.write_bytes(content[:start] + bytes(size) + content[start + size :])
