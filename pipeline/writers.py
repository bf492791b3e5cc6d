"""Writing the lines of `convert` and `predict` in formats that read back."""

import csv
import io
import json
import math
import sys
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from cmvfuse.errors import SettingsError
from cmvfuse.formats.records import POLARITIES, Text
from cmvfuse.formats.results import AspectPrediction, OpinionPrediction, Prediction
from cmvfuse.pipeline.ingest.readers.offsets import Units
from cmvfuse.pipeline.ingest.readers.options import check_choice
from cmvfuse.pipeline.ingest.readers.records import opinion_cells
from cmvfuse.pipeline.ingest.readers.records.cells import (
    FOUND_COLUMN,
    OUTPUT_COLUMNS,
    PROBABILITY_COLUMNS,
    THEME_COLUMN,
    class_columns,
    guard_formula,
    probability_column,
)
from cmvfuse.pipeline.ingest.readers.spool import Spool, needing_room
from cmvfuse.system.files import replacing
from cmvfuse.system.progress import note

Line = dict[str, Any]

OUTPUT_FORMATS = ("jsonl", "json", "csv", "tsv", "parquet", "doccano", "label-studio")

_COLUMNS = (*OUTPUT_COLUMNS, *PROBABILITY_COLUMNS)
_OPINION_COLUMNS = tuple(opinion_cells.COLUMNS.values())
_RESERVED = frozenset((*_COLUMNS, *_OPINION_COLUMNS, FOUND_COLUMN, "aspects", "ordinal"))
_ROWS_PER_GROUP = 8192
_CHARS_PER_GROUP = 20_000_000
_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=str)


class PredictedLine(Line):
    """It knows its rows' columns, even if it has no aspect or opinion to show them."""

    themes: bool
    classes: tuple[str, ...]


def line_of(text: Text, *, taken: Container[str] = (), **added: Any) -> Line:
    """The line that `convert` prints. Another column with a name of ours gains `input_`."""
    aspects = [
        {"term": aspect.term, "start": aspect.start, "end": aspect.end, "polarity": aspect.polarity}
        for aspect in text.aspects
    ]
    line: Line = {"id": text.id, "text": text.text, "aspects": aspects, **added}
    if text.opinions:
        line["opinions"] = [asdict(opinion) for opinion in text.opinions]
    if text.group is not None:
        line["group"] = text.group
    for name, value in text.columns.items():
        while name in line or name in _RESERVED or name in taken:
            name = f"input_{name}"
        line[name] = value
    return line


def predicted_line(
    prediction: Prediction, *, group: str | None = None, language: bool, themes: bool = False
) -> Line:
    """The line that `predict` prints. With `language`, it has `other_language`, null or not."""
    text = Text(prediction.id, prediction.text, group=group, columns=prediction.columns)
    added: Line = {"opinions": [_fields(opinion, themes) for opinion in prediction.opinions]}
    if language:
        added["other_language"] = prediction.other_language
    taken = [*map(probability_column, prediction.classes), *[THEME_COLUMN] * themes]
    line = PredictedLine(line_of(text, taken=taken, **added))
    line.themes, line.classes = themes, prediction.classes
    line["aspects"] = [_fields(aspect, themes) for aspect in prediction.aspects]
    return line


def _fields(span: AspectPrediction | OpinionPrediction, themes: bool) -> Line:
    fields = asdict(span)
    if span.probability is None:
        del fields["probability"]
    if not themes:
        del fields["theme"]
    return fields


def output_format(out: Path | None, format: str | None = None) -> str:
    """The format to write. Call it before long work, to refuse a wrong name early."""
    if format is None:
        format = (out.suffix.lower()[1:] if out else "") or "jsonl"
        format = "jsonl" if format == "ndjson" else format
    check_choice(format, OUTPUT_FORMATS, "an output format")
    if out is not None and out.is_dir():
        raise SettingsError(f"{out} is a folder", "name a file to write.")
    if format == "parquet" and out is None and sys.stdout.isatty():
        raise SettingsError("Parquet is not text", "name a file with -o.")
    return format


def write_lines(lines: Iterable[Line], out: Path | None, format: str | None = None) -> None:
    """Write a file whole or not at all; without `out`, print each line as it comes."""
    out = None if out == Path("-") else out
    format = output_format(out, format)
    with _destination(out) as file:
        if format == "parquet":
            _write_parquet(lines, file)
            return
        for piece in _pieces(lines, format, look_ahead=bool(out)):
            file.write(piece.encode(errors="backslashreplace"))
            if out is None:
                file.flush()


def _pieces(lines: Iterable[Line], format: str, look_ahead: bool) -> Iterator[str]:
    if format in ("csv", "tsv"):
        yield from _csv_pieces(lines, "\t" if format == "tsv" else ",", look_ahead)
    elif format in ("jsonl", "doccano"):
        for record in map(_doccano_example, lines) if format == "doccano" else lines:
            yield _as_json(record) + "\n"
    else:
        yield "["
        records = map(_label_studio_task, lines) if format == "label-studio" else lines
        for index, record in enumerate(records):
            yield f"{',' if index else ''}\n{_as_json(record)}"
        yield "\n]\n"


def _doccano_example(line: Line) -> Line:
    """For a sequence labelling project. doccano's offsets count UTF-16 units."""
    units = Units(line["text"])
    spans = [
        [*units.to_utf16((each["start"], each["end"])), _label(each)] for each in line["aspects"]
    ]
    return _task_data(line) | {"label": spans}


def _label_studio_task(line: Line) -> Line:
    """With the aspects as a prediction, for a person to accept or correct."""
    result = [
        {
            "id": f"aspect{index}",
            "from_name": "label",
            "to_name": "text",
            "type": "labels",
            "value": {
                "start": aspect["start"],
                "end": aspect["end"],
                "text": aspect["term"],
                "labels": [_label(aspect)],
            },
        }
        for index, aspect in enumerate(line["aspects"])
    ]
    prediction: Line = {"model_version": "cmvfuse", "result": result}
    # Its least certain verdict, so that sorting by score brings the doubtful texts up first.
    if sure := [
        max(each["probabilities"].values()) for each in line["aspects"] if each.get("probabilities")
    ]:
        prediction["score"] = min(sure)
    return {"data": _task_data(line), "predictions": [prediction]}


def _label(aspect: Line) -> str:
    return aspect["polarity"] or "aspect"


def _task_data(line: Line) -> Line:
    """The id, the text and the user's columns. Both programs export the spans as `label`."""
    data: Line = {}
    for name, value in line.items():
        while name in data or name == "label":
            name = f"input_{name}"
        if name not in ("aspects", "opinions"):
            data[name] = value
    return data


@contextmanager
def _destination(out: Path | None) -> Iterator[IO[bytes]]:
    if out is None:
        yield sys.stdout.buffer
    elif out.exists() and not out.is_file():  # A pipe or a device cannot be replaced.
        with out.open("wb") as file:
            yield file
    else:
        with needing_room(out), replacing(out.resolve()) as partial, partial.open("wb") as file:
            yield file


def _as_json(value: Any) -> str:
    try:
        return _ENCODER.encode(value)
    except ValueError:
        return _as_json(_finite(value))


def _finite(value: Any) -> Any:
    """JSON has no NaN, which data frames put in empty cells."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _as_cell(value: Any) -> str | None:
    if isinstance(value, dict | list | tuple):
        return _as_json(value)
    return None if _finite(value) is None else str(value)


def rows_of(line: Line) -> Iterator[Line]:
    """A row per aspect, with its opinions, then one per opinion without an aspect; at least one."""
    shared = {name: value for name, value in line.items() if name not in ("aspects", "opinions")}
    judging: dict[int | None, list[Line]] = defaultdict(list)
    for opinion in line.get("opinions", ()):
        judging[opinion["aspect"]].append(opinion)
    rows = [(aspect, judging[index]) for index, aspect in enumerate(line["aspects"])]
    rows += [({}, [opinion]) for opinion in judging[None]]
    classes = line.classes if isinstance(line, PredictedLine) else POLARITIES
    columns = (*OUTPUT_COLUMNS, *map(probability_column, classes))
    for aspect, opinions in rows or [({}, [])]:
        probabilities = aspect.get("probabilities") or {}
        cells = (
            line["id"],
            line["text"],
            *map(aspect.get, ("term", "start", "end", "polarity")),
            *map(probabilities.get, classes),
        )
        row = dict(zip(columns, cells, strict=True))
        if isinstance(line, PredictedLine) and line.themes:
            row[THEME_COLUMN] = (opinions[0] if opinions else aspect).get("theme")
        if "opinions" in line:
            row[FOUND_COLUMN] = aspect.get("probability")
            for field, name in opinion_cells.COLUMNS.items():
                row[name] = [opinion.get(field) for opinion in opinions]
        yield row | shared


def _csv_cell(name: str, value: Any) -> str:
    if name in _OPINION_COLUMNS and isinstance(value, list):
        items = [_as_cell(item) or "" for item in value]
        value = opinion_cells.SEPARATOR.join(items) if any(items) else ""
    return guard_formula(_as_cell(value) or "")


def _csv_pieces(lines: Iterable[Line], separator: str, look_ahead: bool) -> Iterator[str]:
    """Without looking ahead, the first line sets the columns."""
    rows: Iterable[Line] = chain.from_iterable(map(rows_of, lines))
    if look_ahead:
        rows = known = Spool(rows)
    else:
        first = list(islice(rows, 1))
        rows, known = chain(first, rows), Spool(first)
    names = dict.fromkeys(chain.from_iterable(known)) or dict.fromkeys(_COLUMNS)
    left_out: set[str] = set()
    buffer = io.StringIO()
    writer = csv.writer(buffer, delimiter=separator)
    for row in chain([{name: name for name in names}], rows):
        left_out |= row.keys() - names.keys()
        writer.writerow(_csv_cell(name, row.get(name)) for name in names)
        yield buffer.getvalue()
        buffer.seek(0)
        buffer.truncate()
    if left_out:
        note(f"columns that the first text lacks were left out: {', '.join(sorted(left_out))}")
        note("  Fix: write to a file with -o, or write JSON Lines.")


def _write_parquet(lines: Iterable[Line], file: IO[bytes]) -> None:
    from pyarrow import parquet

    schema, tables = as_tables(Spool(chain.from_iterable(map(rows_of, lines))))
    with parquet.ParquetWriter(file, schema) as writer:
        for table in tables:
            writer.write_table(table)


def as_tables(rows: Iterable[Line]) -> tuple[Any, Iterator[Any]]:
    """One Arrow schema for all the rows, which are read twice, and the rows in parts."""
    import pyarrow as pa

    kinds = [pa.string()] * 3 + [pa.int32()] * 2 + [pa.string()]
    types = dict(zip(OUTPUT_COLUMNS, kinds, strict=True))
    chances = class_columns(next(iter(rows), ())) or PROBABILITY_COLUMNS
    types |= dict.fromkeys(chances, pa.float64())
    items = [pa.string(), pa.string(), pa.float64(), pa.int32(), pa.int32()]
    fixed = types | dict(zip(_OPINION_COLUMNS, map(pa.list_, items), strict=True))
    fixed[FOUND_COLUMN] = pa.float64()
    mixed: set[str] = set()  # Columns that no one type fits are written as text.
    for group in _groups(rows):
        for name in dict.fromkeys(chain.from_iterable(group)):
            if name in fixed:
                types[name] = fixed[name]
            if name in fixed or name in mixed:
                continue
            try:
                found = pa.array([row.get(name) for row in group]).type
                both = [pa.schema({name: kind}) for kind in (found, types.get(name, found))]
                types[name] = pa.unify_schemas(both, promote_options="permissive").types[0]
                if "struct<>" in str(types[name]):
                    raise pa.ArrowInvalid("Parquet cannot hold an empty object")
            except pa.ArrowException, OverflowError:
                types[name] = pa.string()
                mixed.add(name)
    for name in ("other_language", THEME_COLUMN):  # The same type whether or not a row has one.
        if types.get(name) == pa.null():
            types[name] = pa.string()
    schema = pa.schema(types)
    cells = (
        [row | {name: _as_cell(row.get(name)) for name in mixed} for row in group]
        for group in _groups(rows)
    )
    return schema, (pa.Table.from_pylist(part, schema) for part in cells)


def _groups(rows: Iterable[Line]) -> Iterator[list[Line]]:
    """Bounded by size too, since a long text is repeated on each of its many rows."""
    group: list[Line] = []
    size = 0
    for row in rows:
        group.append(row)
        size += len(row["text"])
        if len(group) == _ROWS_PER_GROUP or size > _CHARS_PER_GROUP:
            yield group
            group, size = [], 0
    if group:
        yield group
