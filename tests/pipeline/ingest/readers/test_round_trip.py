"""Any text and spans, written in each format, read back the same."""

import csv
import io
import json
from xml.sax.saxutils import escape, quoteattr

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cmvfuse.formats.records import POLARITIES, Aspect, Text
from cmvfuse.pipeline.ingest.readers import read_texts
from cmvfuse.pipeline.writers import line_of, write_lines

INVISIBLE = "\ufeff\u200b"
ANY = st.characters(codec="utf-8", exclude_characters=INVISIBLE) | st.sampled_from(
    "\"',;\t\r\n =-@a"
)
PRINTABLE = st.characters(exclude_categories=["C"]) | st.sampled_from("\"'&<> \xa0a")


@st.composite
def texts(draw, characters, aspects=(0, 3)):
    """Texts made of gaps and terms in turn, so that the true offsets are known."""
    made = []
    for number in range(draw(st.integers(1, 3))):
        text, spans = f"{draw(st.text(characters, max_size=4))}{number}", []
        for _ in range(draw(st.integers(*aspects))):
            term = draw(st.text(characters, min_size=1, max_size=5)).strip() or "x"
            polarity = draw(st.sampled_from(POLARITIES))
            spans.append(Aspect(term, len(text), len(text) + len(term), polarity))
            text += term + draw(st.text(characters, max_size=4))
        made.append(Text(str(number + 1), text + ".", tuple(spans)))
    return made


def table(texts):
    yield "ID", "Review", "Term", "From", "To", "Label"
    for text in texts:
        for a in text.aspects:
            yield text.id, text.text, a.term, a.start, a.end, a.polarity
        if not text.aspects:
            yield text.id, text.text


def as_csv(texts):
    csv.writer(file := io.StringIO(), delimiter=";").writerows(table(texts))
    return file.getvalue().encode()


def as_xlsx(texts):
    book = openpyxl.Workbook()
    for row in table(texts):
        book.active.append(row)
    for row in book.active.iter_rows():
        for cell in row:
            cell.data_type = "s" if isinstance(cell.value, str) else "n"
    book.save(file := io.BytesIO())
    return file.getvalue()


def as_xml(texts):
    def sentence(text):
        terms = "".join(
            f'<aspectTerm term={quoteattr(a.term)} polarity="{a.polarity}" '
            f'from="{a.start}" to="{a.end}"/>'
            for a in text.aspects
        )
        return f"<sentence><text>{escape(text.text)}</text>{terms}</sentence>"

    return f"<sentences>{''.join(map(sentence, texts))}</sentences>".encode()


def replaced(text, form):
    line = text.text
    for a in reversed(text.aspects):
        line = line[: a.start] + form.format(a.term) + line[a.end :]
    return line


def as_inline(texts):
    return "\n".join(
        f"{replaced(t, '[B-ASP]{}[E-ASP]')} $LABEL$ {', '.join(a.polarity for a in t.aspects)}"
        for t in texts
    ).encode()


def as_three_line(texts):
    return "".join(
        f"{replaced(t, '$T$')}\n{t.aspects[0].term}\n{t.aspects[0].polarity}\n" for t in texts
    ).encode()


WRITTEN_ELSEWHERE = {
    "a.csv": (as_csv, texts(ANY)),
    "a.json": (lambda texts: json.dumps(list(map(line_of, texts))).encode(), texts(ANY)),
    "a.xlsx": (as_xlsx, texts(PRINTABLE)),
    "a.xml": (as_xml, texts(PRINTABLE)),
    "a.txt": (as_inline, texts(PRINTABLE)),
    "a.raw": (as_three_line, texts(PRINTABLE, aspects=(1, 1))),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("round_trip")


@pytest.mark.parametrize("name", WRITTEN_ELSEWHERE)
@settings(max_examples=30)
@given(data=st.data())
def test_files_written_elsewhere(folder, name, data):
    write, strategy = WRITTEN_ELSEWHERE[name]
    expected = data.draw(strategy)
    (folder / name).write_bytes(write(expected))
    assert list(read_texts(folder / name)) == expected


@pytest.mark.parametrize("name", ["b.jsonl", "b.json", "b.csv", "b.tsv", "b.parquet"])
@settings(max_examples=30)
@given(expected=texts(ANY))
def test_our_own_output(folder, name, expected):
    write_lines(map(line_of, expected), folder / name)
    assert list(read_texts(folder / name)) == expected


@given(st.lists(st.text(PRINTABLE, min_size=1).filter(lambda t: " " not in t), max_size=4))
def test_token_json(folder, tokens):
    aspect = {"term": ["x", "y"], "from": len(tokens) + 2, "to": len(tokens) + 4}
    words = ["x", "y", *tokens, "x", "y"]
    (folder / "c.json").write_text(json.dumps([{"token": words, "aspects": [aspect]}]))
    [text] = read_texts(folder / "c.json")
    assert text.text.split(" ") == words
    assert text.aspects == (Aspect("x y", len(text.text) - 3, len(text.text)),)
