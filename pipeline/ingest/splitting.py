"""Making stratified splits, and telling when two texts are the same."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

_NOT_LETTERS = re.compile(r"[\W_]+")


def text_key(text: str) -> int:
    """A hash that ignores case, punctuation and spacing, unless there is nothing else."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return _hash(_NOT_LETTERS.sub("", folded) or "".join(folded.split()))


def _hash(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest())


def assign_splits(
    texts: Iterable[tuple[int, Sequence[str | None]]],
    shares: Mapping[str, float],
    seed: int,
    classes: Sequence[str],
) -> dict[int, str]:
    """Give each distinct text, known by its key and its aspects' labels, to one split.

    Texts are lined up by their counts of each label, rarest label first, in random order among
    equals, and dealt to whichever split is furthest behind its share. So each split gets its share
    of every mix of labels, and the order of the file does not matter.
    """
    mixes: dict[int, tuple[int, ...]] = {}
    totals: Counter[str | None] = Counter()
    for key, labels in texts:
        totals.update(labels)
        before = mixes.get(key, (0,) * len(classes))
        mixes[key] = tuple(n + labels.count(p) for n, p in zip(before, classes, strict=True))
    rarest_first = sorted(range(len(classes)), key=lambda index: totals[classes[index]])

    keys = sorted(mixes, key=lambda key: _hash(f"{seed} {key}"))
    for index in reversed(rarest_first):
        keys.sort(key=lambda key: -mixes[key][index])

    dealt = dict.fromkeys(shares, 0)
    assigned = {}
    for seen, key in enumerate(keys, 1):
        split = max(shares, key=lambda name: shares[name] * seen - dealt[name])
        dealt[split] += 1
        assigned[key] = split
    return assigned
