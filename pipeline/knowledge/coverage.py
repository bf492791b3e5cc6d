"""How much of a corpus a knowledge table knows."""

from collections import Counter
from collections.abc import Iterable

from cmvfuse.formats.records import Row
from cmvfuse.pipeline.knowledge.lemmas import is_content_word


def coverage(rows: Iterable[Row]) -> dict[str, float]:
    """Count the running content words of rows with `words` and `knowledge_rows`."""
    seen: Counter[tuple[str, int]] = Counter()
    for row in rows:
        seen.update(zip(row["words"], row["knowledge_rows"], strict=True))
    content = [(found, count) for (word, found), count in seen.items() if is_content_word(word)]
    total = sum(count for _, count in content)
    covered = sum(count for found, count in content if found >= 0)
    return {"content_words": total, "covered": covered, "coverage": covered / max(total, 1)}
