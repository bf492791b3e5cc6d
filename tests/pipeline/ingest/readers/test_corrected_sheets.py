"""Predictions that a person has corrected in a spreadsheet."""

import csv
import io
import random

import pytest

from cmvfuse.formats.records import Opinion
from tests.pipeline.ingest.readers.test_formats import workbook

HEADER = ["id", "text", "aspect", "start", "end", "polarity", "probability_negative"]
ROWS = [
    [1, "tea, jam, tea", "tea", 0, 3, "positive", 0.1],
    [2, "old rug", None, None, None, None, None],
    [3, "'=wet mat", "mat", 5, 8, "negative", 0.9],
]
ADDED = [
    [1, "tea, jam, tea", "tea", None, None, "negative"],
    [None, "old rug", "rug", None, None, "negative"],
    [1, None, "jam", None, None, "neutral"],
    [3, "'=wet mat", "wet", None, None, "neutral"],
    [None, "new pan", "pan", None, None, "positive"],
]
CORRECTED = [
    "[tea|pos], [jam|neu], [tea|neg]",
    "old [rug|neg]",
    "=[wet|neu] [mat|neg]",
    "new [pan|pos]",
]


def as_csv(rows):
    csv.writer(file := io.StringIO()).writerows([HEADER, *rows])
    return file.getvalue()


def test_added_rows_join_their_review(marked, capsys):
    assert marked("a.csv", as_csv(ROWS + ADDED)) == CORRECTED
    assert "from elsewhere in the table: 3" in capsys.readouterr().err
    assert marked("a.xlsx", workbook(A=[HEADER, *ROWS, *ADDED])) == CORRECTED


@pytest.mark.parametrize("seed", range(20))
def test_wherever_they_stand(marked, seed):
    rows = random.Random(seed).sample(ROWS + ADDED, len(ROWS + ADDED))
    assert sorted(marked("a.csv", as_csv(rows))) == sorted(CORRECTED)


def test_rows_without_aspects_or_with_other_ids_stay_apart(marked):
    rows = [[7, "ok"], [8, "tea", "tea"], [7, "ok"], [9, "tea", "tea"], [8, "jam", "jam"]]
    assert marked("a.csv", as_csv(rows)) == ["ok", "[tea]", "ok", "[tea]", "[jam]"]


def test_a_row_that_fits_two_reviews_is_refused(refusal):
    message = refusal("a.csv", as_csv([[1, "tea"], [2, "tea"], [None, "tea", "tea"]]))
    assert "line 4: the row could belong to several" in message


OPINIONS = "id,text,aspect,polarity,opinions,opinion_polarities,opinion_starts,opinion_ends\n"


def test_edited_opinions_follow_their_words_wherever_their_rows_stand(read):
    rows = """1,hot tea is hot but weak. Broke,,,Broke,negative,25,30
2,none,,,,,,
1,hot tea is hot but weak. Broke,tea,neutral,weak|hot,negative|,11 | 15,14 | 18
1,,,positive,is,,,
"""
    first, second = read("a.csv", OPINIONS + rows)
    assert first.opinions == (
        Opinion("is", 8, 10, "positive"),
        Opinion("hot", 11, 14, "neutral", 0),
        Opinion("weak", 19, 23, "negative", 0),
        Opinion("Broke", 25, 30, "negative"),
    )
    assert (first.columns, second.opinions) == ({}, ())


def test_each_opinion_needs_its_polarity(refusal):
    message = refusal("a.csv", OPINIONS + "1,hot weak tea,tea,neutral,hot | weak,positive,0,3")
    assert "line 2: it has 2 opinions but 1 opinion_polarities" in message
