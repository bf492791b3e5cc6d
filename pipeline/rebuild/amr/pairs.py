"""The file that `prepare` hands to `train`: sentences and their graphs, in amrlib's notation."""

import gzip
import json
from pathlib import Path

from cmvfuse.system.files import replacing

Pair = tuple[str, str]
TRAIN = "train"
"""The split that is trained on. The loss on every other one is reported."""

_FILE = "pairs.json.gz"


def write_pairs(folder: Path, splits: dict[str, list[Pair]]) -> None:
    with replacing(folder / _FILE) as partial:
        partial.write_bytes(gzip.compress(json.dumps(splits).encode(), mtime=0))


def read_pairs(folder: Path) -> dict[str, list[Pair]]:
    return json.loads(gzip.decompress((folder / _FILE).read_bytes()))
