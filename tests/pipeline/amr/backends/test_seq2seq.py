"""The parser's own logic, over an engine whose answers are scripted."""

from tokenizers import Tokenizer, models, pre_tokenizers

from cmvfuse.pipeline.amr.backends.dialect import Dialect
from cmvfuse.pipeline.amr.backends.seq2seq import GraphParser

WORDS = ["end", "(", ")", "easy", "hard", "endless", "junk"]
END, OPEN, CLOSE, EASY, HARD, ENDLESS, JUNK = range(len(WORDS))


def parse(sentences, beams=1):
    calls = []

    def answer(word, beams):
        whole, cut = [OPEN, word, CLOSE, END], [OPEN, word, CLOSE]
        return {
            EASY: [whole] * beams,
            HARD: [cut, [word, END], whole, whole][:beams],
            ENDLESS: [cut] * beams,
            JUNK: [[word, END]] * beams,
        }[word]

    def engine(batches, beams):
        calls.extend((beams, batch) for batch in batches)
        return [[answer(source[0], beams) for source in batch.sources] for batch in batches]

    tokenizer = Tokenizer(models.WordLevel({word: n for n, word in enumerate(WORDS)}))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    dialect = Dialect("amrlib", "t5", END, END, max_source_tokens=30, max_target_tokens=300)
    parser = GraphParser(engine, tokenizer, dialect, beams, batch_tokens=32)
    rows = parser([{"words": sentence.split()} for sentence in sentences])
    return [row and row["amr"] for row in rows], calls


def test_cut_off_and_junk_outputs_are_retried_with_beams_and_then_fail():
    graphs, calls = parse(["endless", "easy " * 20, "hard", "junk", "easy"])
    assert graphs == [None, "(e / easy)", "(h / hard)", None, "(e / easy)"]
    retried = [source for beams, batch in calls if beams > 1 for source in batch.sources]
    assert retried == [[ENDLESS], [HARD], [JUNK]]


def test_a_sentence_that_the_model_cannot_read_whole_is_not_clipped():
    graphs, calls = parse(["easy " * 31, "😍"])
    assert (graphs, calls) == ([None, None], [])


def test_the_output_limit_grows_with_the_sentence_and_ignores_its_neighbours():
    def limits(sentences):
        return {len(s): batch.limit for _, batch in parse(sentences)[1] for s in batch.sources}

    together = limits(["easy " * length for length in (1, 5, 12, 30)])
    assert together == {n: limits(["easy " * n])[n] for n in together}
    assert together[1] < together[12] < together[30] == 300


def test_batches_stay_within_their_budget():
    _, calls = parse(["easy"] * 20, beams=2)
    assert {len(batch.sources) for _, batch in calls} == {2}
