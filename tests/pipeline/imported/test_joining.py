import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cmvfuse.formats.records import Text
from cmvfuse.pipeline.imported.corpora.published import read_published
from cmvfuse.pipeline.imported.projection import Projection
from cmvfuse.pipeline.imported.spelling import overlaps
from cmvfuse.pipeline.imported.task import imported_task
from cmvfuse.pipeline.ingest.readers.reading import read_texts
from cmvfuse.pipeline.ingest.segmentation import sentence_rows
from cmvfuse.pipeline.runner.task import find_stage


@pytest.fixture
def heads_from(tmp_path):
    """Write records of `word>head` items as CoNLL-U, and give the function that looks words up."""

    def write(*records):
        lines = []
        for record in records:
            items = [item.rsplit(">", 1) for item in record.split(" ")]
            lines += [f"{n}\t{w}\t_\t_\t_\t_\t{h}\tx\t_\t_" for n, (w, h) in enumerate(items, 1)]
            lines.append("")
        (tmp_path / "a.conllu").write_text("\n".join(lines))
        parser = imported_task(
            "parse_dependency", tmp_path, {}, find_stage("parse_dependency").columns
        ).load(None)
        return lambda text: (parser([{"words": text.split(" ")}])[0] or {}).get("heads")

    return write


def test_other_spellings_and_divisions(heads_from):
    heads = heads_from(
        "``>3 Hot>3 tea>0 ''>3 -LRB->6 2\xa01/2>3 -RRB->6",
        "The>3 anti-glare>3 coat>6 is>6 n't>6 thick>0",
    )
    assert heads("“ HOT tea ” ( 2 1/2 )") == [3, 3, 0, 3, 7, 7, 3, 7]
    assert heads("the anti - glare coat isn’t thick !") == [5, 4, 4, 5, 7, 7, 0, 7]


def test_the_same_marks_are_preferred(heads_from):
    heads = heads_from("Good>2 tea>0 .>2", "Good>0 tea>1 ?>1", "!>0")
    assert [heads("Good tea ?"), heads("Good tea"), heads("!")] == [[0, 1, 1], [2, 0], [0]]
    assert heads("?") is None


def test_a_sentence_may_be_part_of_a_record_or_span_several(heads_from):
    heads = heads_from("Good>2 tea>0 .>2 very>5 bad>6 soup>2 !>2", "We>2 left>0", "So>2 long>0")
    assert heads("Good tea .") == [2, 0, 2]
    assert heads("very bad soup !") == [2, 3, 0, 0]
    assert heads("We left so long") == [2, 0, 4, 0]
    assert [heads("bad soup !"), heads("very bad"), heads("Good tea . We left")] == [None] * 3


@pytest.mark.parametrize(
    "text",
    [
        'We said "no." (They left.) Why?! nobody knows',
        "Pros: fast\nCons: loud\n- runs hot",
        " ".join(f"word{number}" for number in range(230)),
    ],
    ids=["stops", "lines", "run-on"],
)
def test_whatever_our_segmenter_splits_is_found(text, heads_from):
    heads = heads_from(" ".join(f"{word}>{at}" for at, word in enumerate(text.split())))
    rows = list(sentence_rows([Text("1", text)], "test"))
    assert len(rows) > 2
    for row in rows:
        found = heads(" ".join(row["words"]))
        assert (len(found), found.count(0)) == (len(row["words"]), 1)


@st.composite
def divisions(draw, letters):
    text = "".join(letter + draw(st.sampled_from(["", "", "-", ".."])) for letter in letters)
    cuts = sorted(draw(st.sets(st.integers(0, len(text)))) | {0, len(text)})
    return [text[start:end] for start, end in itertools.pairwise(cuts)]


@given(st.data())
def test_any_two_divisions_give_a_forest_and_nested_phrases(data):
    skipped = data.draw(st.integers(0, 2))
    words, tokens = data.draw(divisions("abcdefgh"[skipped:7])), data.draw(divisions("abcdefgh"))
    projection = Projection(words, overlaps(words, tokens, skipped))
    # Any heads at all, cycles included.
    theirs = [data.draw(st.integers(0, len(tokens))) for _ in tokens]
    heads = projection.dependencies(theirs, ["x"] * len(tokens))["heads"]
    assert len(heads) == len(words)
    for word in range(1, len(words) + 1):
        for _ in words:
            word = word and heads[word - 1]
        assert word == 0

    def tree(start, end):
        yield {"start": start, "end": end, "label": f"{start}:{end}"}
        if end - start > 1:
            middle = data.draw(st.integers(start + 1, end - 1))
            yield from (*tree(start, middle), *tree(middle, end))

    phrases = projection.constituents(list(tree(0, len(tokens))))["constituents"]
    assert (phrases[0]["start"], phrases[0]["end"]) == (0, len(words))
    for a, b in itertools.combinations(phrases, 2):
        assert a["start"] <= b["start"] < b["end"] <= a["end"] or a["end"] <= b["start"]


@pytest.mark.parametrize(
    ("stage", "column", "file"),
    [
        ("parse_dependency", "heads", "parses_emgf/Restaurants/test_new.json.gz"),
        ("parse_constituency", "constituents", "parses_bisyn/Restaurants/test_con_new.json.gz"),
        ("parse_amr", "amr_edges", "parses_aparn/Restaurants/test_with_amr.json.gz"),
        ("parse_amr", "amr_edges", "parses_cmvfuse/Restaurants_amrbart/test.json.gz"),
    ],
)
def test_raw_rest14_gets_the_published_parses(stage, column, file, mirror):
    texts = read_texts(mirror / "semeval14/Restaurants_Test_Gold.xml")
    rows = [row for row in sentence_rows(texts, "rest14") if row["aspects"]]
    found = imported_task(stage, mirror / file, {}, find_stage(stage).columns).load(None)(rows)
    assert (len(rows), found.count(None)) == (600, 1)  # The published edition has 599 sentences.
    published = {tuple(row["words"]): row[column] for row in read_published(mirror / file)}
    unchanged = [
        parse[column] == published[words]
        for row, parse in zip(rows, found, strict=True)
        if (words := tuple(row["words"])) in published
    ]
    assert len(unchanged) > 500
    assert all(unchanged)
