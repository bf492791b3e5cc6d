"""Which reviews a page holds, when the file has more than a browser opens quickly."""

import random
from collections import Counter
from collections.abc import Hashable, Iterator

from cmvfuse.overview.reviews import Review
from cmvfuse.overview.summary import Summary
from cmvfuse.pipeline.ingest.readers.spool import Spool

MAX_REVIEWS = 20_000
MAX_CHARS = 50_000_000

_CHARS_PER_VERDICT = 40
_FIRST_OF_EACH = 20


def held_reviews(
    reviews: Spool[Review], summary: Summary
) -> tuple[int, Iterator[tuple[int, Review]]]:
    """How many the page holds, and those, each after its number in the file.

    They are the examples, the first few of each kind, so that a rare complaint keeps its quotes,
    and a random sample of the rest.
    """
    chars = 1
    seen: Counter[Hashable] = Counter()
    certain = dict.fromkeys(example.number for example in summary.examples.values())
    for number, review in enumerate(reviews, 1):
        chars += len(review.text) + _CHARS_PER_VERDICT * len(review.verdicts)
        chars += sum(map(len, review.columns.values()))
        kinds = {review.outcome, *((each.theme, each.polarity) for each in review.verdicts)}
        seen.update(kinds)
        if any(seen[kind] <= _FIRST_OF_EACH for kind in kinds):
            certain[number] = None
    room = min(len(reviews), MAX_REVIEWS, len(reviews) * MAX_CHARS // chars)
    return room, _drawn(reviews, set(list(certain)[:room]), room)


def _drawn(reviews: Spool[Review], certain: set[int], room: int) -> Iterator[tuple[int, Review]]:
    """Taking every fifth review could miss a product that comes round in step."""
    chance = random.Random(0)
    wanted, left = room - len(certain), len(reviews) - len(certain)
    for number, review in enumerate(reviews, 1):
        if number in certain:
            yield number, review
            continue
        if chance.randrange(left) < wanted:
            wanted -= 1
            yield number, review
        left -= 1
