from collections import Counter

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cmvfuse.formats import schema
from cmvfuse.formats.records import Aspect, Text
from cmvfuse.pipeline.ingest.readers import make_text
from cmvfuse.pipeline.ingest.segmentation import MAX_WORDS, RUN_ON, sentence_rows


def rows_of(text, *aspects, tally=None):
    return list(sentence_rows([make_text("t", text, aspects)], "own", tally))


def shown(rows):
    return " | ".join(" ".join(row["words"]) for row in rows)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The anti-glare coat isn't 2\xa01/2 mm.", "The anti-glare coat is n't 2 1/2 mm ."),
        ("It’s mine; I CAN'T, dont, id", "It ’s mine ; I CA N'T , dont , id"),
        ("Good rice!!!Bad wait...never.Then", "Good rice !!! | Bad wait ... never . | Then"),
        ("lid/base,weak(hinge) $5.99 at 8:30", "lid / base , weak ( hinge ) $ 5.99 at 8:30"),
        ("Nice lamp(s) :) C++ or .NET", "Nice lamp ( s ) :) C++ or .NET"),
        ("😍😍ok 👩‍🍳 👎🏽 ❤️it", "😍 😍 ok 👩‍🍳 👎🏽 ❤️ it"),
        ("I ca n't -LRB- it 's ok -RRB-", "I ca n't -LRB- it 's ok -RRB-"),
        ("See https://a.example/b?c=1, ok", "See https://a.example/b?c=1 , ok"),
        ('He said "go." "No," I said. (Yes.)', 'He said " go . " | " No , " I said . | ( Yes . )'),
        ("Mr. Li has tea etc. So do I. Bye", "Mr. Li has tea etc. | So do I . | Bye"),
        ("Good:\n- a wrapped\nline\n\nthe end", "Good : | - a wrapped line | the end"),
        ("Lasts approx. 3 hours. Approx. OK", "Lasts approx. 3 hours . | Approx. OK"),
        ("Size no. 4 is big. I said no. Bye", "Size no. 4 is big . | I said no . | Bye"),
        ("A 12 oz. cup, 5 lbs. It leaks", "A 12 oz. cup , 5 lbs . | It leaks"),
        ("A 9 in. pan came in. it bent", "A 9 in. pan came in . | it bent"),
        ("Bad wash. Esp. the 2nd, e.g. mine", "Bad wash . | Esp. the 2nd , e.g. mine"),
        ("I cannot at 5pm, 16GB:) ok", "I can not at 5 pm , 16 GB :) ok"),
        ("&#34;Pro&#34; fit &amp; cut", "&#34; Pro &#34; fit &amp; cut"),
        ("AT&amp;T isn&#39;t&nbsp;&amp;quot;ok", "AT&amp;T is n&#39;t &amp;quot; ok"),
        ("Ok&#33; &quot;No&quot;", "Ok &#33; | &quot; No &quot;"),
        ("Good lid<br />Bad <b>base</b>&lt;br&gt;Bye", "Good lid | Bad base | Bye"),
        ('A <a href="/x?a=1&amp;b" rel=no>mug</a>', "A mug"),
        ("<sarcasm> a <b or c> R&D; <3", "< sarcasm > a < b or c > R&D ; <3"),
    ],
)
def test_words_and_sentences(text, expected):
    assert shown(rows_of(text)) == expected


def test_an_aspect_covers_the_words_that_it_overlaps_and_changes_none():
    [row] = rows_of("Superb batterylife here", (7, 14), (3, 9))
    assert row["words"] == ["Superb", "batterylife", "here"]
    assert [(a["term"], a["word_start"], a["word_end"]) for a in row["aspects"]] == [
        ("erb ba", 0, 2),
        ("battery", 1, 2),
    ]


def test_offsets_count_the_markup():
    text = "<p>Caf&eacute; &amp; bar</p><br/>The lid&#39;s fine"
    rows = rows_of(text, "lid")
    spans = [
        span for row in rows for span in zip(row["word_starts"], row["word_ends"], strict=True)
    ]
    assert spans == [(3, 14), (15, 20), (21, 24), (33, 36), (37, 40), (40, 46), (47, 51)]
    assert [(a["start"], a["word_start"], a["word_end"]) for a in rows[1]["aspects"]] == [
        (37, 1, 2)
    ]


def test_no_sentence_ends_inside_an_aspect():
    rows = rows_of("Hi. Try Yum! Noodles today. Bye.", "Yum! Noodles")
    assert shown(rows) == "Hi . | Try Yum ! Noodles today . | Bye ."


def test_a_run_on_sentence_is_cut_after_a_comma_and_counted():
    tally = Counter()
    rows = rows_of("a " * 70 + ", " + "b " * 99 + "big rug " + "c " * 60, "big rug", tally=tally)
    assert [len(row["words"]) for row in rows] == [71, 99, 62]
    assert rows[2]["aspects"][0]["word_start"] == 0
    assert tally == {RUN_ON: 1}


def test_given_words_stay_one_sentence():
    [row] = sentence_rows([Text("1", "isn't 2\xa01/2 . Yes", pretokenized=True)], "own")
    assert row["words"] == ["isn't", "2\xa01/2", ".", "Yes"]


def test_a_text_without_words_keeps_its_index():
    rows = list(sentence_rows([Text("a", "Hi. Bye."), Text("b", " "), Text("c", "Ok")], "own"))
    assert [(row["id"], row["text_index"]) for row in rows] == [(0, 0), (1, 0), (2, 2)]
    assert pa.Table.from_pylist(rows, schema.SENTENCES).to_pylist() == rows


@pytest.mark.parametrize("unit", ["a", "!?", "(", "a'", "😍", "w, ", "<a b", "&a"])
def test_a_huge_run_gives_short_sentences(unit):
    text = unit * (50_000 // len(unit))
    rows = rows_of(text)
    assert max(len(row["words"]) for row in rows) <= MAX_WORDS
    assert "".join(word for row in rows for word in row["words"]) == text.replace(" ", "")


PIECES = st.text(max_size=6) | st.sampled_from(
    [". ", "!", '"', "n't", "\n", "\u200d", "a " * 60, "(" * 90]
)


@given(st.lists(PIECES, max_size=12).map("".join), st.data())
def test_offsets_point_at_their_words_in_any_text(tail, data):
    text = f"x{tail}"
    start = data.draw(st.integers(0, len(text) - 1))
    end = data.draw(st.integers(start + 1, len(text)))
    rows = list(sentence_rows([Text("1", text, (Aspect(text[start:end], start, end),))], "own"))

    position = 0
    for row in rows:
        assert row["sentence"] == text[row["word_starts"][0] : row["word_ends"][-1]]
        for word, a, b in zip(row["words"], row["word_starts"], row["word_ends"], strict=True):
            assert text[a:b] == word and word.split() == [word] and a >= position
            assert all(c.isspace() or c in "\u200b\ufeff" for c in text[position:a])
            position = b
    assert all(c.isspace() or c in "\u200b\ufeff" for c in text[position:])

    [(row, aspect)] = [(row, aspect) for row in rows for aspect in row["aspects"]]
    covered = row["word_starts"][aspect["word_start"] : aspect["word_end"]]
    overlapped = [
        a
        for each in rows
        for a, b in zip(each["word_starts"], each["word_ends"], strict=True)
        if a < end and b > start
    ]
    assert covered == overlapped or (not overlapped and len(covered) == 1)
    bare = sentence_rows([Text("1", text)], "own")
    assert [w for r in bare for w in r["words"]] == [w for r in rows for w in r["words"]]
