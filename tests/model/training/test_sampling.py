import re
from collections import Counter

import numpy as np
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


def test_the_connective_replaces_only_a_full_stop_and_says_nothing_of_the_labels():
    def sentence(text, polarity="positive"):
        spans = {"aspects": [{"polarity": polarity}], "word_ends": [len(text)]}
        return {"words": text.split(), "text_index": 7} | spans

    def join(rows):
        joined = join_sentences(pa.Table.from_pylist(rows), np.random.default_rng(0))
        assert joined["text_index"].to_pylist() == [place // 2 for place in range(len(rows))]
        return " ".join(word for words in joined["words"].to_pylist() for word in words)

    texts = ["Good food .", "The staff is rude .", "Good food !!", "I like it", "Good ?", "Slow"]
    assert re.fullmatch(
        r"Good food , (and|but) the staff is rude \. Good food , (and|but) I like it Good \? Slow",
        join(list(map(sentence, texts))),
    )
    alike = join([sentence("a ."), sentence("b")] * 200)
    assert alike == join([sentence("a ."), sentence("b", "negative")] * 200)
    assert 80 < alike.count("but") < 120


def test_joined_sentences_keep_their_own_links(tiny_encoder):
    def links(share):
        steps = sampler(tiny_encoder, train__joined_share=share, network__extract_aspects=True)
        return [
            aspect - opinion
            for batch, real, _ in steps.epoch(0)
            for _, aspect, opinion in (batch.opinions["links"][real] >= 0).nonzero().tolist()
        ]

    assert links(1.0) == links(0.0) == [1] * sum(len(row["opinions"]) for row in ROWS)


def test_an_encoder_that_reads_pairs_cannot_join(tiny_encoder):
    model = tiny.tiny_model(tiny_encoder, train__joined_share=0.5)
    with pytest.raises(SettingsError, match="reads: sentence"):
        BatchSampler(model, model.read(tiny.features(ROWS)), model.settings.train)


def test_masking_hides_about_its_share_of_aspects_and_no_other_word(tiny_encoder):
    plain, masked = (sampler(tiny_encoder, train__masked_share=share) for share in (0.0, 0.5))
    hidden = []
    for (before, real, _), (after, _, _) in zip(plain.epoch(0), masked.epoch(0), strict=True):
        changed = before.pieces != after.pieces
        for row, _, word in before.aspect_words.nonzero().tolist():
            own = before.piece_words[row] == word
            assert changed[row][own].all() or not changed[row][own].any()
            hidden += [bool(changed[row][own].all())] if real[row] else []
            changed[row][own] = False
        assert not changed.any()
    assert 0.3 < np.mean(hidden) < 0.7
