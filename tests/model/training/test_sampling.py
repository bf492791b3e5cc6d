from collections import Counter

import pyarrow as pa
import pytest

from cmvfuse.errors import SettingsError
from cmvfuse.formats.records import POLARITIES
from cmvfuse.model.training.joining import join_sentences
from cmvfuse.model.training.sampling import BatchSampler
from tests import tiny

ROWS = tiny.random_sentences([2, 3, 5, 9, 14, 60] * 9, seed=4)


def sampler(encoder, **changes):
    model = tiny.tiny_model(encoder, network__reads="sentence", network__max_length=200, **changes)
    return BatchSampler(model, model.read(tiny.features(ROWS)), model.settings.train)


def taught(epoch):
    """Each aspect's label, with the pieces of its own word and of the opinion before it."""
    seen = Counter()
    for batch, real, _ in epoch:
        for row, aspect, word in (batch.aspect_words & real[:, None, None]).nonzero().tolist():
            near = (batch.piece_words[row] == word) | (batch.piece_words[row] == word - 1)
            seen[*batch.pieces[row][near].tolist(), batch.labels[row, aspect].item()] += 1
    return seen


@pytest.mark.parametrize("share", [0.0, 0.5, 1.0])
def test_an_epoch_teaches_each_aspect_once_whether_joined_or_not(tiny_encoder, share):
    plan = sampler(tiny_encoder, train__joined_share=share)
    encode = plan.model.tokenizer.pretrained.encode
    expected = Counter(
        (
            *encode(
                " ".join(row["words"][aspect["word_start"] - 1 : aspect["word_end"]]),
                add_special_tokens=False,
            ),
            POLARITIES.index(aspect["polarity"]),
        )
        for row in ROWS
        for aspect in row["aspects"]
    )
    for number in range(2):
        epoch = list(plan.epoch(number))
        assert len(epoch) == len(plan)
        assert taught(epoch) == expected
        assert (sum(step.real.sum() for step in epoch) < len(ROWS)) == (share > 0)


def test_the_conjunction_follows_the_labels_and_replaces_only_a_full_stop():
    def sentence(text, polarity):
        aspect = {"polarity": polarity}
        return {"words": text.split(), "aspects": [aspect], "text_index": 7}

    rows = [
        sentence("Good food .", "positive"),
        sentence("The staff is rude .", "negative"),
        sentence("Good food !!", "positive"),
        sentence("I like the view", "positive"),
        sentence("Is it good food ?", "neutral"),
        sentence("Slow service", "negative"),
    ]
    joined = join_sentences(pa.Table.from_pylist(rows))
    assert " ".join(word for words in joined["words"].to_pylist() for word in words) == (
        "Good food , but the staff is rude . "
        "Good food , and I like the view "
        "Is it good food ? Slow service"
    )
    assert joined["text_index"].to_pylist() == [0, 0, 1, 1, 2, 2]


def test_an_encoder_that_reads_pairs_cannot_join(tiny_encoder):
    model = tiny.tiny_model(tiny_encoder, train__joined_share=0.5)
    with pytest.raises(SettingsError, match="reads: sentence"):
        BatchSampler(model, model.read(tiny.features(ROWS)), model.settings.train)
