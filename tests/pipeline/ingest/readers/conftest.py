import pytest

from cmvfuse.errors import InputError
from cmvfuse.pipeline.ingest.readers import ReadOptions, checked_texts


@pytest.fixture
def read(tmp_path):
    """Write a file, and read it back as texts."""

    def read(name, content, **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        count, texts = checked_texts(path, ReadOptions(**options))
        texts = list(texts)
        assert count == len(texts)
        return texts

    return read


@pytest.fixture
def marked(read):
    """The same, with each text as a string that shows its aspects: `the [soup|pos] is hot`."""

    def mark(text):
        shown = text.text
        for aspect in reversed(text.aspects):
            assert text.text[aspect.start : aspect.end] == aspect.term
            label = f"|{aspect.polarity[:3]}" if aspect.polarity else ""
            shown = f"{shown[: aspect.start]}[{aspect.term}{label}]{shown[aspect.end :]}"
        return shown

    return lambda *arguments, **options: [mark(text) for text in read(*arguments, **options)]


@pytest.fixture
def refusal(read):
    """The message with which a file is refused."""

    def refusal(*arguments, **options):
        with pytest.raises(InputError) as caught:
            read(*arguments, **options)
        return str(caught.value)

    return refusal
