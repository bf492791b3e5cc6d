"""The sentences that nothing may be trained on."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from xml.etree import ElementTree

from cmvfuse.errors import InputError
from cmvfuse.pipeline.imported.corpora.brackets import read_trees, unescape
from cmvfuse.pipeline.imported.corpora.conllu import read_conllu
from cmvfuse.pipeline.imported.corpora.published import read_published
from cmvfuse.system.lines import read_lines

_XML = (
    "semeval14/Restaurants_Test_Gold.xml",
    "semeval14/Laptops_Test_Gold.xml",
    "semeval15/ABSA15_Restaurants_Test.xml",
    "mams/test.xml",
)
_ARTS = ("arts/rest_test_enriched.json", "arts/laptop_test_enriched.json")
_PUBLISHED = tuple(
    f"parses_bisyn/{name}/test_con_new.json.gz"
    for name in ("Restaurants", "Laptops", "Tweets", "MAMS")
)
_TWITTER = "twitter/test.raw"
EWT_TEST = "ud_ewt/en_ewt-ud-test.conllu.gz"
MCTB_REVIEW = "const_mctb/review.cleaned.txt"


def sentence_key(sentence: str) -> str:
    """What is left of a sentence without its case, punctuation and division into words."""
    return re.sub(r"[\W_]+", "", unescape(sentence).casefold())


def held_out_filter(mirror: Path) -> Callable[[str], bool]:
    """A function that is True for a sentence of a benchmark's test set, EWT test or MCTB review."""
    for name in (*_XML, *_ARTS, *_PUBLISHED, _TWITTER, EWT_TEST, MCTB_REVIEW):
        if not (mirror / name).is_file():
            raise InputError(
                f"{mirror / name} is missing, so its sentences cannot be kept out of training",
                "name a mirror that holds every test set.",
            )
    keys = set(map(sentence_key, _test_sentences(mirror)))
    return lambda sentence: sentence_key(sentence) in keys


def _test_sentences(mirror: Path) -> Iterator[str]:
    for name in _XML:
        yield from (node.text or "" for node in ElementTree.parse(mirror / name).iter("text"))
    for name in _ARTS:
        yield from (item["sentence"] for item in json.loads((mirror / name).read_bytes()).values())
    lines = list(read_lines(mirror / _TWITTER))
    for tweet, target in zip(lines[::3], lines[1::3], strict=True):
        yield tweet.replace("$T$", target)
    # The published edition of the benchmarks spells some sentences differently.
    published = (read_published(mirror / name) for name in _PUBLISHED)
    for rows in (*published, read_conllu(mirror / EWT_TEST), read_trees(mirror / MCTB_REVIEW)):
        yield from (" ".join(row["words"]) for row in rows)
