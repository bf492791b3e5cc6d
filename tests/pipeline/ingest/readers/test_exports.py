"""Exports of stores, surveys and help desks: the right column, and every row exactly once."""

import io
import json
import re
import shlex
import zipfile

import pytest

from tests.pipeline.ingest.readers.test_formats import workbook

GOOD, BAD = "The tea was very good.", "The jam was too sweet."
LONGER = "Thank you so much for writing to us about this."


def table(*header, rows=((GOOD,), (BAD,)), beside=()):
    return "\n".join(map(",".join, [header, *((*row, *beside) for row in rows)]))


def advised(message):
    """The options of a message's first piece of advice."""
    words = shlex.split(re.search(r"Fix: .*?`(--column .*?)`", message)[1])
    return {"columns": dict(word.split("=", 1) for word in words[1::2])}


USUAL_NAMES = (
    "content|Body|COMMENTS|feedback|Review Text|reviews.text|reviewText|reviewtext|review_body|"
    "full_text|Customer Feedback|verified_reviews|Ticket Description|comment.body|message"
)


@pytest.mark.parametrize("name", USUAL_NAMES.split("|"))
@pytest.mark.parametrize("file", ["a.csv", "piped"])
def test_usual_names(marked, name, file):
    content = table(name, "Review Title", "Reply Text", "stars", beside=(LONGER, LONGER, "5"))
    assert marked(file, content) == [GOOD, BAD]


@pytest.mark.parametrize(
    ("name", "other", "value"),
    [
        ("body", "comments", "12"),
        ("verified_reviews", "feedback", "1"),
        ("customer_comment", "feedback", "Positive"),
        ("comment", "review", "4"),
        ("review_body", "description", LONGER),
        ("Review Text", "comment", LONGER),
        ("text", "content", LONGER),
        ("text", "positive", "0.9"),
        ("comment", "context", LONGER),
    ],
)
def test_the_text_among_rivals(read, name, other, value):
    first, _ = read("a.csv", table(name, other, beside=[value]))
    assert (first.text, first.columns) == (GOOD, {other: value})


@pytest.mark.parametrize(
    ("name", "other", "value"),
    [
        ("What's your view?", "Source Of Review", "Organic"),
        ("comment", "feedback", "Not much"),
        ("Positive_Review", "Negative_Review", "No complaint"),
        ("Q7", "Review Title", "Nice"),
        ("Q7", "url", "https://example.com/a/very/long/address/of/a/page"),
    ],
)
def test_in_doubt_the_likeliest_comes_first_with_its_option(marked, refusal, name, other, value):
    rows = [["7"] * 40 + [value, text] for text in (GOOD, BAD)]
    content = table(*(f"n{number}" for number in range(40)), other, name, rows=rows)
    message = refusal("a.csv", content)
    assert GOOD in message.splitlines()[1] and "--skip-invalid" not in message
    assert marked("a.csv", content, **advised(message)) == [GOOD, BAD]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", f"{GOOD}\t1\n{BAD}\t0"),
        ("a.tsv", f"positive\t{GOOD}\nnegative\t{BAD}"),
        ("a.csv", f'"0","Mon Apr 06","ann","{GOOD}"\n"4","Tue Apr 07","Review","{BAD}"'),
        ("a.csv", f"2024-06-10;Comment;{GOOD}\n2024-06-11;x;{BAD}"),
        ("a.csv", f"March export\n\nstars,Q1\n5,{GOOD}\n1,{BAD}"),
        ("a.tsv", f"{GOOD}\tjoy\n{BAD}\tanger"),
        ("a.csv", f"stars,\n5,{GOOD}\n1,{BAD}"),
        ("a.csv", f"What did you think?\n{GOOD}\n{BAD}"),
        ("a.xlsx", workbook(A=[[5, GOOD], [1, BAD]])),
        ("a.json", json.dumps({"count": 2, "items": [{"Q1": GOOD}, {"Q1": BAD}]})),
    ],
    ids=range(10),
)
def test_the_advised_option_reads_every_row(marked, refusal, name, content):
    assert marked(name, content, **advised(refusal(name, content))) == [GOOD, BAD]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.csv", f"id,comment,channel\n1,{GOOD},web\n2,{BAD},text", [GOOD, BAD]),
        ("a.csv", f"who,comment,channel\nAnn,{GOOD},web\nBob,Review,text", [GOOD, "Review"]),
        ("a.csv", f"Customer feedback\nday,content\n1,{GOOD}", [GOOD]),
        ("a.csv", f"Made,2024-01-01\n\ntext,stars\n{GOOD},5", [GOOD]),
        ("a.csv", f"March export\nreview\n{GOOD}", [GOOD]),
        (
            "a.csv",
            "review\nGreat content, thanks\nGood, text",
            ["Great content, thanks", "Good, text"],
        ),
        ("a.csv", f'"{GOOD}"\nReview\n"Hot, ""fresh"""', [GOOD, "Review", 'Hot, "fresh"']),
        ("a.xlsx", workbook(A=[[GOOD], [BAD]]), [GOOD, BAD]),
        ("a.csv", f"text,label,sentiment\n{GOOD},1,good", [GOOD]),
        ("a.tsv", 'title\ttext\n"Odd\tToo short at 30"', ['Too short at 30"']),
        ("a.csv", 'text,stars\n"Hot, fresh\nand sweet",5', ["Hot, fresh\nand sweet"]),
        ("a.csv", f"{GOOD},\n{BAD},", [GOOD, BAD]),
        ("a.xlsx", workbook(A=[[None, GOOD], [None, BAD]]), [GOOD, BAD]),
        ("piped", f"review\n{GOOD}", [GOOD]),
        ("a.tsv", 'text\tstars\n"Hot\t1\nok\t2\n9"\t3', ['"Hot', "ok", '9"']),
        ("a.tsv", 'stars\ttext\n1\t"Hot\n2\t9"\n3\t"two\nlines"', ['"Hot', '9"', "two\nlines"]),
        ("a.csv", f'Q1,comment\nHow was it?,Why?\n"{{""ImportId"":1}}",x\n5,{GOOD}', [GOOD]),
        ("a.csv", f"ID,Rate us,Comments\n,Response,Open-Ended Response\n1,5,{GOOD}", [GOOD]),
        (
            "a.xlsx",
            workbook(
                A=[
                    ["StartDate", "EndDate", "Feedback"],
                    ["Start Date", "End Date", "Why?"],
                    [1, 2, GOOD],
                ]
            ),
            [GOOD],
        ),
        ("a.jsonl", '{"stars": 1}\n{"stars": 5, "reviewText": "a", "summary": "b"}', ["", "a"]),
        ("a.jsonl", '{"id": 1, "review": {"body": "Hot tea", "by": "Ann"}}', ["Hot tea"]),
        (
            "a.json",
            '{"info": {"description": "A set"}, "reviews": [{"body": "a"}], "tags": [1]}',
            ["a"],
        ),
        (
            "a.json",
            '{"meta": {"text": "x"}, "users": [{"name": "Ann"}], "data": [{"text": "a"}]}',
            ["a"],
        ),
        ("a.json", '{"meta": [{"description": "A set"}], "data": [{"text": "a"}]}', ["a"]),
        ("a.json", '{"content": ["a", "b"], "meta": [{"text": "x"}, {"text": "y"}]}', ["a", "b"]),
    ],
    ids=range(25),
)
def test_no_row_is_invented_merged_or_lost(marked, name, content, expected):
    assert marked(name, content) == expected


def test_stray_quotes_that_would_join_rows_of_a_csv_are_refused(refusal):
    content = 'id,text,stars\n1,"Waterproof it is not,2\n2,Fine,5\n3,Short at 30",2'
    assert "line 2: a quoted cell is not closed" in refusal("a.csv", content)


def test_one_of_several_lists_must_be_chosen(marked, refusal):
    content = json.dumps({name: [{"text": name}] for name in ("meta", "train", "test")})
    message = refusal("a.json", content)
    assert '"meta", "train", "test"' in message and "--sheet" in message
    assert marked("a.json", content, sheet="train") == ["train"]
    assert 'no list "dev"' in refusal("a.json", content, sheet="dev")


@pytest.mark.parametrize(
    ("header", "values"),
    [
        (["term"], ["Fall 2023"]),
        (["target"], ["99"]),
        (["from", "to"], ["Leeds", "York"]),
        (["start", "end"], ["1990", "1995"]),
        (["aspect", "label"], ["was", "urgent"]),
    ],
)
@pytest.mark.parametrize("rows", [1, 30])
@pytest.mark.parametrize("skip_invalid", [False, True])
def test_an_unrelated_column_gets_advice_that_keeps_every_row(
    read, refusal, header, values, rows, skip_invalid
):
    content = table("text", *header, rows=[[f"{GOOD} {n}"] for n in range(rows)], beside=values)
    message = refusal("a.csv", content, skip_invalid=skip_invalid)
    assert "--skip-invalid" not in message
    texts = read("a.csv", content, **advised(message))
    assert len(texts) == rows and texts[0].columns[header[-1]] == values[-1]


def rewritten(content, old, new):
    with (
        zipfile.ZipFile(io.BytesIO(content)) as source,
        zipfile.ZipFile(file := io.BytesIO(), "w") as copy,
    ):
        for name in source.namelist():
            copy.writestr(name, re.sub(old, new, source.read(name)))
    return file.getvalue()


def test_a_strict_workbook_is_refused_by_name(refusal):
    strict = rewritten(
        workbook(A=[["text"], [GOOD]]),
        b"schemas.openxmlformats.org/spreadsheetml/2006",
        b"purl.oclc.org/ooxml/spreadsheetml",
    )
    assert "Strict" in refusal("a.xlsx", strict)


def test_formulas_are_read_by_their_stored_values(marked, refusal, capsys):
    content = workbook(A=[["text", "stars"], ["=C2", 5]])
    uncalculated = 'row 2: the formula "=C2" has no stored value'
    assert uncalculated in refusal("a.xlsx", content)
    assert uncalculated in refusal("a.xlsx", rewritten(content, rb"</f><v ?/>", b"</f><v>0</v>"))
    for value in ("tea", ""):
        stored = f' t="str"><f>C2</f><v>{value}</v>'.encode()
        assert marked("a.xlsx", rewritten(content, rb"><f>C2</f><v ?/>", stored)) == [value]
    assert marked("a.xlsx", workbook(A=[["text", "stars"], [GOOD, "=1+1"]])) == [GOOD]
    assert "formulas without a stored value left empty: 1" in capsys.readouterr().err
