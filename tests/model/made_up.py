"""Training a tiny network on a made-up task, without shards on disk."""

from types import SimpleNamespace

import torch

from cmvfuse.formats.shards import read_shard, write_shard
from cmvfuse.model.training.start import starting_model
from cmvfuse.model.training.trainer import Trainer
from tests import tiny

ONE_CPU = SimpleNamespace(
    device=torch.device("cpu"), num_processes=1, process_index=0, is_main_process=True
)
QUICK = {
    "network__reads": "sentence",
    "network__width": 16,
    "train__batch_size": 32,
    "train__fusion_learning_rate": 1e-2,
    "train__label_learning_rate": 5e-2,
    "train__learning_rate": 1e-2,
    "train__dropout": 0.0,
}


def sentence(index, words, aspects=(), opinions=(), **columns):
    """An aspect is (word, polarity), and an opinion is (word, polarity, its aspect's word)."""
    starts = [sum(len(word) + 1 for word in words[:place]) for place in range(len(words))]
    ends = [start + len(word) for start, word in zip(starts, words, strict=True)]

    def span(at, polarity):
        places = {"start": starts[at], "end": ends[at], "word_start": at, "word_end": at + 1}
        return {"term": words[at], "polarity": polarity} | places

    return {
        **dict.fromkeys(["heads", "constituents", "amr_edges", "knowledge_rows"]),
        **{"id": index, "text_index": index, "text_id": str(index), "source": "made up"},
        **{"sentence": " ".join(words), "words": words, "word_starts": starts, "word_ends": ends},
        "aspects": [span(*aspect) for aspect in sorted(aspects)],
        "opinions": [
            span(at, polarity)
            | ({} if on is None else {"aspect_start": starts[on], "aspect_end": ends[on]})
            for at, polarity, on in opinions
        ],
    } | columns


def learn(folder, encoder, rows, **changes):
    settings = tiny.tiny_settings(encoder, **QUICK | changes)
    write_shard(folder / "train.arrow", tiny.features(rows), tiny.PROVENANCE)
    table = read_shard(folder / "train.arrow")
    torch.manual_seed(0)
    model = starting_model(settings, tiny.TABLE, table)
    Trainer(model, model.read(table), settings.train, ONE_CPU).fit(dict, folder, "run")
    return model
