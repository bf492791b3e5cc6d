"""Parquet. Its library is imported only for such a file."""

from itertools import chain
from typing import IO

from cmvfuse.pipeline.ingest.readers import streams
from cmvfuse.pipeline.ingest.readers.entries import Entries, Tally
from cmvfuse.pipeline.ingest.readers.formats.head import Head
from cmvfuse.pipeline.ingest.readers.options import MAX_RECORD_CHARS, ReadOptions
from cmvfuse.pipeline.ingest.readers.records.fields import Fields


def recognises(head: Head) -> bool:
    return head.start.startswith(b"PAR1\x15")


def read(file: IO[bytes], options: ReadOptions, tally: Tally) -> Entries:
    from pyarrow import parquet

    with streams.binary(file, "Parquet") as plain:
        table = parquet.ParquetFile(plain, buffer_size=1 << 20, pre_buffer=False)
        for group in map(table.metadata.row_group, range(table.num_row_groups)):
            if group.total_byte_size > 4 * MAX_RECORD_CHARS * max(group.num_rows, 1):
                raise streams.too_large("")
        batches = table.iter_batches(batch_size=256, use_threads=False)
        rows = chain.from_iterable(batch.to_pylist() for batch in batches)
        yield from Fields(options, tally).entries(
            (f"row {number}", row)
            for number, row in enumerate(rows, 1)
            if any(value is not None for value in row.values())
        )
