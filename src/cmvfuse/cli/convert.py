"""`cmvfuse convert`."""

from cmvfuse.cli import reading


def convert(
    file: reading.InputFile,
    output: reading.Output = None,
    encoding: reading.Encoding = "utf-8",
    columns: reading.Columns = None,
    labels: reading.Labels = None,
    skip_invalid: reading.SkipInvalid = False,
    format: reading.Format = None,
    sheet: reading.Sheet = None,
) -> None:
    """Print how a file is read, as JSON Lines."""
    from cmvfuse.pipeline.ingest.readers import checked_texts
    from cmvfuse.pipeline.writers import line_of, write_lines

    options = reading.read_options(encoding, columns, labels, skip_invalid, format, sheet)
    reading.protect_input(file, output)
    _, texts = checked_texts(file, options)
    write_lines(map(line_of, texts), output)
