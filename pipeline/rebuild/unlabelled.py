"""The Amazon reviews that come with DMASTE, without labels."""

from collections.abc import Iterator
from pathlib import Path

from cmvfuse.formats.records import Text
from cmvfuse.system.lines import read_lines


def amazon_reviews(mirror: Path) -> Iterator[Text]:
    """Some are also in DMASTE's dev and test sets. Each line is `stars #### text`."""
    for path in sorted(mirror.glob("unlabelled_amazon/*.txt.xz")):
        for number, line in enumerate(read_lines(path), 1):
            yield Text(f"{path.name.partition('.')[0]}-{number}", line.partition("####")[2].strip())
