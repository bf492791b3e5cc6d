from hypothesis import given
from hypothesis import strategies as st

from cmvfuse.pipeline.runner.parsing import cut_chunks
from cmvfuse.settings.pipeline import RunnerSettings


def sentences_of(lengths):
    return {str(number).encode(): {"words": ["w"] * n} for number, n in enumerate(lengths)}


@given(st.lists(st.integers(1, 90), max_size=60), st.integers(1, 9), st.randoms())
def test_finishing_any_chunks_leaves_the_others_as_they_were(lengths, size, random):
    sentences = sentences_of(lengths)
    chunks = [list(chunk) for chunk in cut_chunks(sentences, {}, size)]
    assert sorted(key for chunk in chunks for key in chunk) == sorted(sentences)
    assert all(len(chunk) <= size for chunk in chunks)

    finished = [chunk for chunk in chunks if random.random() < 0.5]
    known = {key: random.choice(["{}", "null"]) for chunk in finished for key in chunk}
    left = [list(chunk) for chunk in cut_chunks(sentences, known, size)]
    assert left == [chunk for chunk in chunks if chunk not in finished]


def test_a_chunk_is_under_half_a_minute_at_ten_sentences_of_twenty_words_a_second():
    sentences = sentences_of([3] * 1000 + [20] * 1000 + [120] * 1000)
    for chunk in cut_chunks(sentences, {}, RunnerSettings().chunk_sentences):
        assert len(chunk) < 300
        assert sum(len(row["words"]) for row in chunk.values()) < 300 * 20
