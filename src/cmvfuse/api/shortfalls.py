"""Counts of what prediction could not do in full. They add up over chunks and workers."""

from collections import Counter

from cmvfuse.pipeline.analysis import report_failures
from cmvfuse.system.progress import note

CUT = "cut"
LANGUAGE = "language "
"""Before a language's code. Any other key is a stage that failed."""


def report_shortfalls(shortfalls: Counter[str]) -> None:
    """Say on standard error what has been cut, left unparsed or left unread."""
    report_failures(shortfalls)
    languages = {
        key.removeprefix(LANGUAGE): count
        for key, count in shortfalls.most_common()
        if key.startswith(LANGUAGE)
    }
    if languages:
        counts = ", ".join(f"{code} {count:,}" for code, count in languages.items())
        note(
            f"Texts with no verdict, since the model reads only English: "
            f"{sum(languages.values()):,} ({counts}). Translate them, or train a model on "
            "a multilingual encoder."
        )
    if shortfalls[CUT]:
        note(f"{shortfalls[CUT]} aspects were read in a window, since their text is long.")
