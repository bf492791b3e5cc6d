"""Which of a file's columns holds the text, by its name and a sample of its values."""

import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from cmvfuse.pipeline.ingest.readers.entries import FileFault, quoted

Samples = Mapping[Any, Sequence[Any]]
"""For each column, its first few values that are not empty."""

_BODY = "(text|sentence|review|content|body|comment|feedback|message|verbatim|tweet)s?"
_NAMES = [
    re.compile(pattern)
    for pattern in (
        "text",
        "sentence|review",
        f"reviews? ?{_BODY}",
        f"{_BODY}( ?{_BODY})?",
        f".+ {_BODY}",
        "(.+ )?(description|response|answer|data|raw words)",
    )
]
"""From the surest name to the weakest. A name's rank is its place here."""
STANDARD, _OF_REVIEW, USUAL, PREFIXED, WEAK = 1, 2, 3, 4, 5

_BESIDE_THE_TEXT = re.compile(r"\b(title|subject|summary|headline|repl(y|ies)|developer|owner)\b")
_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")
_WORD = re.compile(r"(?<!\S)[^\W\d_]|[\u0e00-\u0eff\u3040-\u9fff]")
_LETTER = re.compile(r"[^\W\d_]")
_SHOWN = 5


class TextInDoubt(FileFault):
    """The user must name the text's column. The message shows the likely ones."""

    def __init__(self, problem: str, samples: Samples, rivals: Iterable[Any] = ()) -> None:
        first = set(rivals)
        names = sorted(samples, key=lambda name: (name not in first, -_wordiness(samples[name])))
        likely = [name for name in names if name in first or _wordiness(samples[name])][:_SHOWN]
        lines = [
            f"{option_for(name)}    {quoted(max(map(str, samples[name]), key=len, default=''))}"
            for name in likely
        ]
        if others := [quoted(name) for name in samples if name not in likely]:
            lines.append(f"Other columns: {', '.join(others[:30])}{', ...' * (len(others) > 30)}")
        self.likeliest = likely[0] if likely else None
        option = option_for(likely[0] if likely else "NAME")
        super().__init__(
            f"{problem}{'. The likeliest, with a sample:' * bool(likely)}"
            + "".join(f"\n    {line}" for line in lines),
            f"name the text's column, as in `{option}` (`ingest.columns`).",
        )


def option_for(name: Any) -> str:
    return f"--column {shlex.quote('text=' + ' '.join(str(name).split()))}"


def _words(name: Any) -> str:
    return _WORD_BREAK.sub(" ", str(name)).strip().casefold()


@lru_cache(maxsize=1024)
def rank(name: Any) -> int | None:
    """How surely a column of this name holds the text, 0 being surest; None if it does not."""
    words = _words(name)
    if len(words) > 80 or _BESIDE_THE_TEXT.search(words):
        return None
    return next((place for place, pattern in enumerate(_NAMES) if pattern.fullmatch(words)), None)


def is_named_as_text(name: Any, weakest: int = WEAK) -> bool:
    found = rank(name)
    return found is not None and found <= weakest


def choose_text(samples: Samples) -> Any:
    """The column with the surest name, unless its values say that it is something else."""
    ranks = {
        name: found
        for name, values in samples.items()
        if (found := rank(name)) is not None and not (values and isinstance(values[0], dict))
    }
    longest = max(
        (
            _wordiness(samples[name])
            for name in samples
            if not _BESIDE_THE_TEXT.search(_words(name))
        ),
        default=0,
    )
    fitting = [name for name in ranks if _may_be_text(samples[name], ranks[name], longest)]
    fitting = fitting or [name for name in ranks if ranks[name] <= STANDARD]
    if not fitting:
        raise TextInDoubt("no column is plainly the text", samples)
    surest = min(ranks[name] for name in fitting)
    rivals = [name for name in fitting if ranks[name] == surest]
    if not samples[rivals[0]] and surest > STANDARD:
        rivals += [name for name in fitting if samples[name] and name not in rivals]
    if surest == STANDARD:  # Beside a longer `Review Text`, `Review` may be a title.
        words = _wordiness(samples[rivals[0]])
        rivals += [
            name
            for name in fitting
            if ranks[name] == _OF_REVIEW and _wordiness(samples[name]) > words
        ]
    if surest > USUAL:  # Such as `positive_review`, beside a shorter `negative_review`.
        rivals = [
            name
            for name in ranks
            if name in rivals or (ranks[name] == surest and _wordiness(samples[name]) > 1)
        ]
    if len(rivals) > 1 and "text" not in rivals:
        names = " and ".join(map(quoted, rivals))
        raise TextInDoubt(f"the columns {names} could each be the text", samples, rivals)
    return "text" if "text" in rivals else rivals[0]


def _may_be_text(values: Sequence[Any], rank: int, longest: float) -> bool:
    """`feedback` may be a score, `comments` a count, and `source of review` a shop's name."""
    if not values or rank == 0:
        return rank <= USUAL or longest <= 2
    if not any(isinstance(value, str) and _LETTER.search(value) for value in values):
        return False
    words = _wordiness(values)
    if rank <= USUAL:
        return rank <= STANDARD or words > 3 or longest <= 3 * max(words, 1)
    return words >= longest


def _wordiness(values: Sequence[Any]) -> float:
    """The mean number of words, in which numbers, dates and lists count for nothing."""
    texts = [value for value in values if isinstance(value, str) and value[:2] not in ("[{", "['")]
    return sum(len(_WORD.findall(text[:1000])) for text in texts) / max(len(values), 1)
