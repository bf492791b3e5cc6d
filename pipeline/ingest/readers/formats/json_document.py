"""JSON: a list of records, alone or under a key; records under their ids; or a list per field."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import IO, Any

from cmvfuse.pipeline.ingest.readers.entries import Entries, Fault, FileFault, Tally, quoted
from cmvfuse.pipeline.ingest.readers.formats import json_values
from cmvfuse.pipeline.ingest.readers.formats.head import Head
from cmvfuse.pipeline.ingest.readers.formats.json_values import Cursor
from cmvfuse.pipeline.ingest.readers.options import ReadOptions
from cmvfuse.pipeline.ingest.readers.records.fields import Fields, Keyed, Record, transposed
from cmvfuse.pipeline.ingest.readers.records.text_column import PREFIXED, STANDARD, WEAK

_SKETCHED_KEYS = 200
_SKETCHED_ITEMS = 5


def recognises(head: Head) -> bool:
    return bool(json_values.START.match(head.text))


def read(file: IO[bytes], options: ReadOptions, tally: Tally) -> Entries:
    fields = Fields(options, tally)
    return fields.entries(_Document(file, options, fields, tally).records())


class _Document:
    """An outermost object is gone through twice: to see where its records are, then for them."""

    def __init__(self, file: IO[bytes], options: ReadOptions, fields: Fields, tally: Tally) -> None:
        self._file, self._options, self._fields, self._tally = file, options, fields, tally
        self._count = 0

    def records(self) -> Iterator[Record]:
        with self._reading() as cursor:
            sketch = self._sketch(cursor)
        list_key = self._list_of_records(sketch)
        is_keyed = list_key is None and self._has_keyed_records(sketch)
        with self._reading() as cursor:
            while start := cursor.peek():
                if start == "[":
                    yield from (self._record(cursor.value()) for _ in cursor.items())
                elif start == "{" and (is_keyed or list_key is not None):
                    yield from self._members(cursor, list_key)
                elif self._fields.is_record(value := cursor.value(), PREFIXED):
                    yield self._record(value)
                else:
                    yield from map(self._record, _by_columns(value))

    @contextmanager
    def _reading(self) -> Iterator[Cursor]:
        self._count = 0
        try:
            yield Cursor(self._file, self._options.encoding)
        except FileFault as fault:
            raise fault.at(f"record {self._count + 1}") from None

    def _record(self, value: Any, key: str | None = None) -> Record:
        self._count += 1
        place = f"record {self._count}" if key is None else f"record {self._count} ({key})"
        if isinstance(value, Fault):
            return value.at(place)
        if key is not None:
            value = Keyed(value)
            value.key = key
        return place, value

    def _sketch(self, cursor: Cursor) -> dict[str, Any]:
        """The outermost object's first members, with their lists cut short."""
        sketch: dict[str, Any] = {}
        for key in islice(cursor.members(), _SKETCHED_KEYS) if cursor.peek() == "{" else ():
            if cursor.peek() != "[":
                sketch[key] = _outline(cursor.value())
                self._count += isinstance(sketch[key], dict)
                continue
            sketch[key], self._count = [], 0
            for _ in cursor.items():
                item = cursor.value()
                self._count += 1
                if self._count <= _SKETCHED_ITEMS:
                    sketch[key].append(_outline(item))
        return sketch

    def _list_of_records(self, sketch: dict[str, Any]) -> str | None:
        """The key of the list that holds the records, if the object is not one itself."""
        lists = {key: items for key, items in sketch.items() if isinstance(items, list)}
        if sketch and (chosen := self._options.sheet) is not None:
            if chosen not in lists:
                found = ", ".join(map(quoted, lists)) or "none"
                raise FileFault(f"there is no list {quoted(chosen)}; found {found}")
            return chosen
        if self._fields.is_record(sketch, STANDARD):
            return None
        if self._is_by_columns(sketch):  # One list of texts may stand among other values.
            texts = list(filter(self._fields.columns.may_be_text, lists))
            return texts[0] if len(texts) == len(lists) == 1 else None
        tables = [key for key, items in lists.items() if items and isinstance(items[0], dict)]
        keys = [
            key
            for key in tables
            if self._fields.columns.role_of(key) != "aspect"
            and any(self._fields.is_record(item, PREFIXED) for item in lists[key])
            and not self._fields.spans.are_in(key, lists[key])
        ]
        if not keys and not (
            self._fields.is_record(sketch, PREFIXED) or self._has_keyed_records(sketch, PREFIXED)
        ):
            keys = tables
        if len(keys) > 1:
            raise FileFault(
                f"it holds several lists of records: {', '.join(map(quoted, keys[:12]))}",
                f"choose one, as in `--sheet {shlex.quote(keys[-1])}`, or save each as a file.",
            )
        return keys[0] if keys else None

    def _has_keyed_records(self, sketch: dict[str, Any], weakest: int = WEAK) -> bool:
        if self._fields.is_record(sketch, PREFIXED):
            return False
        return any(self._fields.is_record(value, weakest) for value in sketch.values())

    def _members(self, cursor: Cursor, list_key: str | None) -> Iterator[Record]:
        for key in cursor.members():
            if cursor.peek() == "[":
                for _ in cursor.items():
                    item = cursor.value()
                    if key == list_key:
                        yield self._record(item)
                self._tally["JSON fields beside the records skipped"] += key != list_key
                continue
            value = cursor.value()
            is_record = self._fields.is_record(value, WEAK) or isinstance(value, Fault)
            if list_key is None and (is_record or (self._count and isinstance(value, dict))):
                yield self._record(value, key)
            else:
                self._tally["JSON fields beside the records skipped"] += 1

    def _is_by_columns(self, value: dict[str, Any]) -> bool:
        """Whether the text's key has a list of texts, or pandas' object of them by row."""
        for key, column in value.items():
            if self._fields.columns.may_be_text(key) and isinstance(column, list | dict):
                cells = column if isinstance(column, list) else list(column.values())
                if cells and all(isinstance(cell, str | None) for cell in cells[:_SKETCHED_ITEMS]):
                    return True
        return False


def _by_columns(value: Any) -> list[Any]:
    """The records of an object that has a column per field; else the value as one record."""
    if not isinstance(value, dict):
        return [value]
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        rows = value["data"]  # pandas' orient="split".
        return [
            dict(zip(map(str, value["columns"]), row, strict=False))
            if isinstance(row, list)
            else row
            for row in rows
        ]
    kinds = set(map(type, value.values()))
    if kinds == {list}:
        if len(set(map(len, value.values()))) > 1:
            raise FileFault(
                f"the lists {', '.join(map(quoted, islice(value, 12)))} differ in length",
                "if one of them holds the texts, name it with --sheet.",
            )
        return transposed(value)
    if kinds == {dict}:
        rows = dict.fromkeys(row for column in value.values() for row in column)
        return [{key: column.get(row) for key, column in value.items()} for row in rows]
    return [value] if value else []


def _outline(value: Any, depth: int = 2) -> Any:
    """Enough of a value to tell its shape, in little memory."""
    if isinstance(value, dict):
        members = islice(value.items(), _SKETCHED_KEYS if depth else 0)
        return {key: _outline(inner, depth - 1) for key, inner in members}
    if isinstance(value, list):
        return [_outline(item, depth - 1) for item in value[: _SKETCHED_ITEMS if depth else 0]]
    return value[:100] if isinstance(value, str) else value
