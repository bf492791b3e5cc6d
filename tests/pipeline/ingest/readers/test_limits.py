"""Input past a limit is refused, and large files stream, within a cap on memory."""

import gzip
import io
import json
import tracemalloc
import zipfile
from contextlib import contextmanager

import pytest

from cmvfuse.pipeline.ingest.readers import checked_texts, make_text
from cmvfuse.pipeline.ingest.readers.options import MAX_ASPECTS, MAX_TEXT_CHARS


@contextmanager
def memory_cap(megabytes):
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < megabytes * 1e6
    finally:
        tracemalloc.stop()


def endless(start):
    """A small file that unpacks to one record of 200 MB."""
    return gzip.compress(start.encode()) + gzip.compress(b"a" * 1_000_000) * 200


def entity_bomb():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    return (
        f'<!DOCTYPE s [<!ENTITY e0 "ha">{entities}]><s><sentence><text>&e9;</text></sentence></s>'
    )


def packed_workbook():
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * 21_000_000)
    return file.getvalue()


TOO_MUCH = {
    "long.txt": lambda: "a" * (MAX_TEXT_CHARS + 1),
    "long.csv": lambda: "text,id\n" + "a" * 2 * MAX_TEXT_CHARS + ",1",
    "filled.raw": lambda: "$T$" * 30_000 + "\n" + "a" * 90_000 + "\n1",
    "rows.csv": lambda: "text,aspect\n" + "tea,tea\n" * (MAX_ASPECTS + 1),
    "aspects.jsonl": lambda: json.dumps({"text": "a", "aspects": ["a"] * (MAX_ASPECTS + 1)}),
    "deep.jsonl": lambda: '{"text": "a", "x": ' + "[" * 40 + "]" * 40 + "}",
    "deeper.jsonl": lambda: '{"text": "a", "x": ' + "[" * 100_000,
    "deep.json": lambda: "[" * 100_000,
    "deep.xml": lambda: "<a>" * 100_000,
    "entities.xml": entity_bomb,
    "endless.txt.gz": lambda: endless(""),
    "endless.json.gz": lambda: endless('[{"text": "'),
    "endless.xml.gz": lambda: endless("<s><sentence><text>"),
    "endless.conll": lambda: "a O\n" * 300_000,
    "packed.xlsx": packed_workbook,
}


@pytest.mark.parametrize("name", TOO_MUCH)
def test_past_a_limit(refusal, name):
    content = TOO_MUCH[name]()
    with memory_cap(40):
        assert "limit" in refusal(name, content).rpartition(name)[2]


def test_overlapping_aspects_are_limited_together(refusal):
    record = {"text": "a " * 500, "aspects": [[0, 399], [398, 799]]}
    assert "over 500 characters" in refusal("a.jsonl", json.dumps(record))


def test_a_text_at_the_limits_is_read():
    wrong_offsets = [{"term": "tea", "start": 100 * n + 1} for n in range(MAX_ASPECTS)]
    text = make_text("1", "tea " * (MAX_TEXT_CHARS // 4), wrong_offsets)
    assert [aspect.start for aspect in text.aspects] == list(range(0, MAX_TEXT_CHARS, 100))


@pytest.mark.parametrize(
    ("name", "start", "record", "end"),
    [
        ("a.csv", "text,aspect\n", "TEXT,tea\n", ""),
        ("ids.csv", "id,text,aspect\n", "1,TEXT,tea\n", ""),
        ("a.jsonl", "", '{"text": "TEXT"}\n', ""),
        ("a.json", '{"data": [', '{"text": "TEXT"},', '{"text": "last"}]}'),
        ("a.xml", "<s>", "<sentence><text>TEXT</text></sentence>", "</s>"),
    ],
)
def test_a_large_file_streams(tmp_path, name, start, record, end):
    records = (record.replace("TEXT", f"{n} tea{' word' * 1600}") for n in range(1000))
    (path := tmp_path / name).write_text(start + "".join(records) + end)
    with memory_cap(3):
        count, texts = checked_texts(path)
        assert count >= 1000 and sum(len(text.text) for text in texts) > 8e6
