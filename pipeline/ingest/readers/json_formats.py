"""JSON Lines, and JSON: a list of records, records under keys (ARTS), or a list per field."""

import json
from collections.abc import Iterator
from typing import IO, Any

import ijson

from cmvfuse.pipeline.ingest.readers import streams
from cmvfuse.pipeline.ingest.readers.entries import Entries, Entry, Fault, FileFault, Tally
from cmvfuse.pipeline.ingest.readers.fields import Fields, Records, transposed
from cmvfuse.pipeline.ingest.readers.options import MAX_NESTING, MAX_RECORD_CHARS, ReadOptions


def read_json_lines(file: IO[bytes], options: ReadOptions, tally: Tally) -> Entries:
    lines = streams.numbered_lines(file, options.encoding)
    return Fields(options, tally).entries(
        _parse_line(f"line {number}", line) for number, line in lines if line.strip()
    )


def _parse_line(place: str, line: str) -> tuple[str, Any] | Fault:
    try:
        record = json.loads(line.strip(), strict=False, parse_constant=lambda name: None)
        if line.count("[") + line.count("{") > MAX_NESTING and _is_too_deep(record):
            return streams.too_deep(place)
        if "\\ud" in line or "\\uD" in line:
            json.dumps(record, ensure_ascii=False).encode()
    except RecursionError:
        return streams.too_deep(place)
    except UnicodeEncodeError:
        return Fault("it holds half of a surrogate pair, such as an emoji cut in two", "", place)
    except json.JSONDecodeError as error:
        return Fault(f"this is not valid JSON: {error.msg} (column {error.colno})", "", place)
    except ValueError:
        return Fault("it holds a number that is too long to read", "", place)
    return place, record


def _is_too_deep(value: Any, depth: int = 0) -> bool:
    if not isinstance(value, dict | list):
        return False
    children = value.values() if isinstance(value, dict) else value
    return depth == MAX_NESTING or any(_is_too_deep(child, depth + 1) for child in children)


def read_json(file: IO[bytes], options: ReadOptions, tally: Tally) -> Entries:
    fields = Fields(options, tally)
    document = _Document(streams.decoded(file, options.encoding), options, fields, tally)
    try:
        for entry in fields.entries(document.records()):
            if isinstance(entry, Entry) and document.key is not None:
                entry.id, entry.group = document.key, entry.id
            yield entry
    except (ijson.JSONError, UnicodeDecodeError) as error:
        cause = error.args[0]
        cause = cause.decode(errors="replace") if isinstance(cause, bytes) else str(cause)
        problem = f"the JSON is broken or incomplete: {cause.splitlines()[0]}"
        raise FileFault(problem, "", document.place) from None


class _Document:
    """Walks ijson's events, holding one record at a time."""

    def __init__(self, text: IO[str], options: ReadOptions, fields: Fields, tally: Tally) -> None:
        self.key: str | None = None
        """The key that the latest record stood under."""
        self._text, self._options, self._fields, self._tally = text, options, fields, tally
        self._count = self._unfinished = 0
        self._events = ijson.basic_parse(self, multiple_values=True, use_float=True)

    @property
    def place(self) -> str:
        return f"record {self._count + 1}"

    def read(self, size: int) -> bytes:
        """Feed ijson, which takes UTF-8."""
        chunk = self._text.read(size)
        self._unfinished += len(chunk)
        if self._unfinished > MAX_RECORD_CHARS:
            raise streams.too_large(self.place)
        if streams.UNDECODED in chunk:
            raise streams.undecodable(self._options.encoding, f"{self.place} or soon after")
        return chunk.encode()

    def records(self) -> Records:
        for event, value in self._events:
            if event == "start_map":
                yield from self._members()
            elif event == "start_array":
                yield from map(self._record, self._items(1))
            else:
                yield self._record(value)

    def _record(self, record: Any, key: str | None = None) -> tuple[str, Any]:
        place = self.place if key is None else f"{self.place} ({key})"
        self.key, self._count, self._unfinished = key, self._count + 1, 0
        return place, record

    def _members(self) -> Records:
        """The records in an outermost object, or that object if it is itself a record."""
        before, rest = self._count, dict[str, Any]()
        for key in self._keys():
            event, value = next(self._events)
            may_hold_records = self._fields.role_of(key) != "aspect" and (
                self._count > before or not self._fields.is_record(rest)
            )
            if event == "start_array":
                items: list[Any] = []
                holds_records = False
                for item in self._items(2):
                    holds_records |= may_hold_records and self._fields.is_record(item)
                    items.append(item)
                    if holds_records:
                        yield from map(self._record, items)
                        items.clear()
                if not holds_records:
                    rest[key] = items
                continue
            value = self._value(event, value, 1)
            is_known = self._count > before and self.key is not None and isinstance(value, dict)
            if is_known or (may_hold_records and self._fields.is_record(value)):
                yield self._record(value, key)
            else:
                rest[key] = value
        if self._count > before:
            self._tally["JSON fields beside the records skipped"] += len(rest)
        else:
            yield from map(self._record, self._as_records(rest))

    def _as_records(self, members: dict[str, Any]) -> list[Any]:
        texts = [value for key, value in members.items() if self._fields.role_of(key) == "text"]
        if texts and all(isinstance(value, list) for value in members.values()):
            return transposed(members)
        if texts and all(isinstance(value, dict) for value in members.values()):
            return [{key: column.get(row) for key, column in members.items()} for row in texts[0]]
        return [members] if members else []

    def _keys(self) -> Iterator[str]:
        for event, key in self._events:
            if event == "end_map":
                return
            yield key

    def _items(self, depth: int) -> Iterator[Any]:
        for event, value in self._events:
            if event == "end_array":
                return
            yield self._value(event, value, depth)

    def _value(self, event: str, value: Any, depth: int) -> Any:
        if event not in ("start_map", "start_array"):
            return value
        if depth >= MAX_NESTING:
            raise streams.too_deep(self.place)
        if event == "start_array":
            return list(self._items(depth + 1))
        members = {}
        for key in self._keys():
            event, value = next(self._events)
            members[key] = self._value(event, value, depth + 1)
        return members
