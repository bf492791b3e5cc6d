"""Each format, as people and programs really save it."""

import gzip
import io
import json

import openpyxl
import pytest

TWO = ["The [jam|pos] is good, I say.", 'A 9" [pan|neg] warped.']
CSV = 'text,aspect,polarity\n"The jam is good, I say.",jam,pos\n"A 9"" pan warped.",pan,neg\n'
TSV = 'text\taspect\tpolarity\nThe jam is good, I say.\tjam\tpos\nA 9" pan warped.\tpan\tneg\n'
ROWS = [
    {"text": "The jam is good, I say.", "aspect": "jam", "polarity": "positive"},
    {"text": 'A 9" pan warped.', "aspect": "pan", "polarity": "negative"},
]
JSONL = "\n".join(map(json.dumps, ROWS))
XML = """<sentences>
<sentence><text>The jam is good, I say.</text><aspectTerms>
<aspectTerm term="jam" polarity="positive" from="4" to="7"/></aspectTerms>
<aspectCategories><aspectCategory category="food" polarity="neutral"/></aspectCategories></sentence>
<sentence><text>A 9&quot; pan warped.</text><aspectTerms>
<aspectTerm term="pan" polarity="negative" from="5" to="8"/>
<aspectTerm term="warped" polarity="conflict" from="9" to="15"/></aspectTerms></sentence>
</sentences>"""


def short_id(value):
    return value if isinstance(value, str) and len(value) < 12 else ""


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


CELLS = [list(ROWS[0]), *(list(row.values()) for row in ROWS)]
SAME_CONTENT = {
    "plain.csv": CSV,
    "WINDOWS.CSV": "\ufeff" + CSV.replace("\n", "\r\n"),
    "old-mac.csv": CSV.replace("\n", "\r"),
    "semicolons.csv": "sep=;\n" + TSV.replace("\t", ";"),
    "pipes.csv": TSV.replace("\t", "|"),
    "titled.csv": "Review,,\nMarch export\n,,\n" + CSV + ",,\n\n",
    "joined.csv": CSV.replace('\n"A', '\n\ufefftext,aspect,polarity\n"A'),
    "trailing.csv": CSV.replace("\n", ",,\n"),
    "names.csv": CSV.replace("text,aspect,polarity", " Sentence ,Aspect Term,SENTIMENT"),
    "padded.csv": 'aspect, text, label\njam, "The jam is good, I say.", pos\n'
    'pan, A 9" pan warped., neg',
    "zipped.csv.gz": gzip.compress(CSV.encode()),
    "plain.tsv": TSV,
    "excel-tabs.txt": TSV,
    "plain.jsonl": JSONL,
    "lines.json": JSONL,
    "lines.txt": JSONL,
    "list.json": json.dumps(ROWS, indent=1),
    "list.jsonl": json.dumps(ROWS),
    "wrapped.json": json.dumps({"version": 2, "data": ROWS}),
    "columns.json": json.dumps({name: [row[name] for row in ROWS] for name in ROWS[0]}),
    "pandas.json": json.dumps({key: dict(enumerate(row[key] for row in ROWS)) for key in ROWS[0]}),
    "split.json": json.dumps({"columns": CELLS[0], "index": [0, 1], "data": CELLS[1:]}),
    "nan.json": json.dumps([row | {"stars": float("nan"), "key": 10**30} for row in ROWS]),
    "marked.json": json.dumps(ROWS).encode("utf-16"),
    "marked.jsonl": ("\ufeff" + JSONL).encode("utf-16-be"),
    "unicode-text.txt": TSV.encode("utf-16"),
    "misnamed.csv": workbook(Data=CELLS),
    "workbook": workbook(Data=CELLS),
    "plain.xml": XML,
    "declared.xml": ('<?xml version="1.0" encoding="utf-16"?>' + XML).encode("utf-16"),
    "zipped.gz": gzip.compress(XML.encode()),
    "three.raw": 'The $T$ is good, I say.\r\njam\r\n1\r\n\r\nA 9" $T$ warped.\r\npan \r\n-1',
    "inline.txt": "The [B-ASP]jam[E-ASP] is good, I say.$LABEL$ Positive\n"
    'A 9" [ASP]pan[ASP] warped. !sent! Negative\n',
    "plain.xlsx": workbook(Data=CELLS),
    "titled.xlsx": workbook(Notes=[["Review"]], Data=[["March"], [], *([None, *r] for r in CELLS)]),
    "zipped.xlsx.gz": gzip.compress(workbook(Data=CELLS)),
}


@pytest.mark.parametrize("name", SAME_CONTENT)
def test_the_same_content_reads_the_same(marked, name):
    assert marked(name, SAME_CONTENT[name]) == TWO


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        (
            "a.txt",
            'Good, cheap, "fast"\n\n  Review\nok\nok',
            ['Good, cheap, "fast"', "  Review", "ok", "ok"],
        ),
        ("a.txt", "[sigh] one\u2028line <b>\n", ["[sigh] one\u2028line <b>"]),
        (
            "a.csv",
            'review\nGood, cheap\n"Two\nlines"\n"Bad" lid\n',
            ["Good, cheap", "Two\nlines", '"Bad" lid'],
        ),
        ("a.tsv", 'text\tterm\n"Hot tea\ttea\n"Cold" rum\trum\n', ['"Hot [tea]', '"Cold" [rum]']),
        (
            "a.csv",
            "text,term,from,to\nrug rug,rug,4.0,7E+00\nmat,,,\nx mat,,2,5",
            ["rug [rug]", "mat", "x [mat]"],
        ),
        ("a.raw", "$T$ or $T$\ntea\nneutral", ["[tea|neu] or tea"]),
        ("a.txt", "the [ASP] tea [ASP] [b]", ["the  [tea]  [b]"]),
        ("a.json", '["one", "two"]', ["one", "two"]),
        ("a.json", '{"meta": {"a": 1}, "text": "a b", "aspects": ["b"]}', ["a [b]"]),
        (
            "a.jsonl",
            '{"text": "a b", "aspects": ["b", "a"], "label": ["pos", "neg"]}',
            ["[a|neg] [b|pos]"],
        ),
        (
            "a.jsonl",
            '{"text": "a b", "aspects": {"term": ["b"], "polarity": ["pos"]}}',
            ["a [b|pos]"],
        ),
        ("a.jsonl", '{"text": "a b", "aspect": NaN, "label": NaN}', ["a b"]),
        (
            "a.xlsx",
            workbook(A=[["text", "term"], [2024, 2024], ["a_x000D_\nb", "b"]]),
            ["[2024]", "a\r\n[b]"],
        ),
    ],
    ids=short_id,
)
def test_particulars(marked, name, content, expected):
    assert marked(name, content) == expected


def test_opinions_merge_per_span_and_null_targets_go(marked, capsys):
    opinions = [
        ("tea", "positive", 0, 3),
        ("tea", "positive", 0, 3),
        ("jam", "positive", 4, 7),
        ("jam", "negative", 4, 7),
        ("jam", "positive", 4, 7),
        ("NULL", "negative", 0, 0),
    ]
    tags = "".join(
        '<Opinion target="{}" polarity="{}" from="{}" to="{}"/>'.format(*o) for o in opinions
    )
    content = f"<Reviews><sentence><text>tea jam &amp;lt;</text>{tags}</sentence></Reviews>"
    assert marked("a.xml", content) == ["[tea|pos] jam &lt;"]
    notes = capsys.readouterr().err
    assert "NULL targets dropped: 1" in notes and "conflict aspects dropped: 1" in notes


def test_token_json_counts_offsets_in_tokens(read):
    aspects = [{"term": ["fan", "("], "from": 2, "to": 4}, {"from": 0, "to": 1}]
    record = {"token": ["fan", "2\xa01/2", "fan", "(", "x"], "head": [0] * 5, "aspects": aspects}
    [text] = read("a.json", json.dumps([record]))
    assert (text.text, text.pretokenized, text.columns) == ("fan 2\xa01/2 fan ( x", True, {})
    assert [(aspect.start, aspect.end) for aspect in text.aspects] == [(0, 3), (10, 15)]


def test_a_term_that_was_tokenised_otherwise_is_found(marked):
    aspect = {"term": ["wi", "-", "fi"], "from": 0, "to": 3}
    record = {"token": ["no", "free", "wi-fi"], "aspects": [aspect]}
    assert marked("a.json", json.dumps([record])) == ["no free [wi-fi]"]


def test_arts_variants_stay_apart_and_keep_their_group(read):
    item = {"sentence": "hot tea", "term": "tea", "id": "4_0", "from": 4, "to": 7}
    texts = read("a.json", json.dumps({"4_0": item, "4_0_adv2": item}))
    assert [(text.id, text.group) for text in texts] == [("4_0", "4_0"), ("4_0_adv2", "4_0")]


def test_columns_can_be_named_and_switched_off(read):
    content = "Body,text,Feature,from,to\nhot tea,x,tea,Leeds,York\n"
    columns = {"text": "body", "aspect": "Feature", "start": "", "end": ""}
    [text] = read("a.csv", content, columns=columns)
    assert (text.text, text.aspects[0].term) == ("hot tea", "tea")
    assert text.columns == {"text": "x", "from": "Leeds", "to": "York"}


def test_a_sheet_that_is_passed_over_is_counted_and_can_be_named(marked, capsys):
    content = workbook(May=[["text"], ["old"]], June=[["text"], ["new"]])
    assert marked("a.xlsx", content) == ["old"]
    assert "--sheet" in capsys.readouterr().err
    assert marked("a.xlsx", content, sheet="June") == ["new"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le", "utf-32"])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "text\ncafé €"),
        ("a.txt", "café €"),
        ("a.json", '[{"text": "café €"}]'),
        ("a.jsonl", '{"text": "café €"}\n\n'),
    ],
)
def test_an_encoding_is_named_and_never_guessed(marked, refusal, name, content, encoding):
    assert "--encoding" in refusal(name, content.encode(encoding))
    assert marked(name, content.encode(encoding), encoding=encoding) == ["café €"]


def test_a_json_value_may_straddle_any_two_chunks(marked):
    record = json.dumps({"text": "é \\ tea", "stars": 1.25e10, "seen": True, "x": float("-inf")})
    for cut in range(len(record) + 3):
        padding = " " * ((1 << 16) - cut)
        assert marked("a.json", f'[{padding}{record}, "b"]') == ["é \\ tea", "b"]


def test_xml_in_an_undeclared_encoding(marked, refusal):
    content = "<sentences><sentence><text>café</text></sentence></sentences>".encode("cp1252")
    assert "--encoding" in refusal("a.xml", content)
    assert marked("a.xml", content, encoding="cp1252") == ["café"]


@pytest.mark.parametrize(
    ("name", "content", "options", "cause"),
    [
        ("a.xml", "", {}, "empty"),
        ("a.txt", "\n \n", {}, "no records"),
        ("a.csv", "text,aspect\n", {}, "no records"),
        ("a.json", "[]", {}, "no records"),
        ("a.csv", "Q1;Stars\nx;1", {}, "--column text=Q1"),
        ("a.csv", "sentence,review\nx,y", {}, "could each be the text"),
        ("a.csv", "text,text\nx,y", {}, "two columns"),
        ("a.csv", "text,aspect\nx,x", {"columns": {"polarity": "Mood"}}, "no column is named Mood"),
        ("a.csv", "text,aspect\ngood, cheap tea,tea", {}, "line 2: the row has 3 cells"),
        (
            "a.csv",
            'text,aspect\n"a\nb",a\n"tea,tea\nx,x',
            {},
            "line 4: a quoted cell is not closed",
        ),
        ("a.csv", "text,aspect\n,tea", {}, "line 2: the text is empty"),
        ("a.csv", "text\nx", {"encoding": "utf-16"}, "--encoding"),
        ("a.raw", "$T$ a\ntea\n$T$ b\nrum\n1", {}, "line 1: the record is incomplete"),
        ("a.raw", "$T$ a\ntea\n1\nb\nrum\n1", {}, "line 4: $T$ is missing"),
        ("a.txt", "ok\n[B-ASP]tea [B-ASP]x[E-ASP]", {}, "line 2: [B-ASP] is not closed"),
        ("a.txt", "tea[E-ASP]", {}, "unmatched"),
        ("a.txt", "[ASP]tea[ASP]$LABEL$ pos, neg", {}, "1 aspects but 2 labels"),
        ("a.jsonl", '{"text": "a"}\n{"text": ', {}, "line 2: this is not valid JSON"),
        ("a.jsonl", '{"text": "a"}\n{"body": "b"}', {}, "line 2: no column is named text"),
        ("a.jsonl", '{"text": "\\ud83d"}\n7', {}, "surrogate"),
        ("a.json", '[{"text": "a"}, {"text": ["b"]}]', {}, "record 2: the text is not a string"),
        ("a.json", '[{"text": "a"}, {"te', {}, "record 2: the JSON is broken"),
        ("a.json", '{"k": {"text": "a"}, "l": {"body": "b"}}', {}, "record 2 (l): no column"),
        ("a.xml", XML[:-20], {}, "line 7: the XML is broken"),
        ("a.xml", "<sentences><sentence/></sentences>", {}, "0 <text> elements"),
        ("a.csv.gz", gzip.compress(CSV.encode())[:-12], {}, "damaged"),
        ("a.xlsx", CSV, {}, "not a readable xlsx"),
        ("a.xlsx", workbook(A=CELLS), {"sheet": "B"}, 'no sheet "B"'),
        ("a.parquet", CSV, {}, "not a readable Parquet"),
        ("a.json", '[{"text": "a"} {"text": "b"}]', {}, "record 2: the JSON is broken"),
        ("a.json", '{"data": [{"text": "a"}, {"text": b}]}', {}, "record 2: the JSON is broken"),
        ("a.json", '[{"text": "a"}, {"text": "\\ud83d"}]', {}, "record 2: it holds half"),
        ("a.xls", CSV, {}, "save it as xlsx"),
    ],
    ids=short_id,
)
def test_a_broken_file_is_named_with_its_cause(refusal, name, content, options, cause):
    message = refusal(name, content, **options)
    assert name in message and cause in message
