"""JSON Lines: one record a line."""

import json
from typing import IO

from cmvfuse.pipeline.ingest.readers import streams
from cmvfuse.pipeline.ingest.readers.entries import Entries, Fault, Tally
from cmvfuse.pipeline.ingest.readers.formats import json_values
from cmvfuse.pipeline.ingest.readers.formats.head import Head
from cmvfuse.pipeline.ingest.readers.options import ReadOptions
from cmvfuse.pipeline.ingest.readers.records.fields import Fields, Record


def recognises(head: Head) -> bool:
    first, *others = head.filled_lines or [""]
    if head.suffix in ("jsonl", "ndjson"):
        return not first.startswith("[") and first != "{"
    return bool(others and json_values.START.match(first)) and first[0] + first[-1] == "{}"


def read(file: IO[bytes], options: ReadOptions, tally: Tally) -> Entries:
    lines = streams.filled_lines(file, options.encoding)
    return Fields(options, tally).entries(_parse(place, line) for place, line in lines)


def _parse(place: str, line: str) -> Record:
    try:
        record = json_values.DECODER.decode(line.strip())
        json_values.check(record, line)
    except Fault as fault:
        return fault.at(place)
    except json.JSONDecodeError as error:
        return Fault(f"this is not valid JSON: {error.msg} (column {error.colno})", "", place)
    except RecursionError:
        return streams.too_deep(place)
    except ValueError:
        return Fault("it holds a number that is too long to read", "", place)
    return place, record
