"""From a file's labels to polarities."""

import unicodedata
from functools import lru_cache
from typing import Any

from cmvfuse.formats.records import CONFLICT
from cmvfuse.pipeline.ingest.readers.entries import Fault, FileFault, Tally, quoted
from cmvfuse.pipeline.ingest.readers.options import ReadOptions
from cmvfuse.pipeline.ingest.readers.records.cells import PLACEHOLDERS, as_text, whole_number

_WORDS = {
    spelling: spellings[0]
    for spellings in (
        ("positive", "pos", "+", "+ve"),
        ("negative", "neg", "-", "-ve"),
        ("neutral", "neu", "neut", "ntr"),
        (CONFLICT, "con", "conf", "mixed"),
    )
    for spelling in spellings
}
_NO_VERDICT = frozenset({"aspect", "asp", "term", "target", "aspect term", "aspect_term"})
"""Labels that say only that a span is an aspect."""
_NUMBERS = {-1: "negative", 0: "neutral", 1: "positive"}
_FIX = (
    "say what each label means, as in `--label 0=negative --label 1=positive` "
    "(`ingest.labels` in params.yaml), or train on them as they are with `ingest.classes`."
)


@lru_cache(maxsize=64)
def _key(label: str) -> str | int:
    cell = unicodedata.normalize("NFKC", label).strip().casefold().removesuffix(".")
    number = whole_number(cell)
    return cell if number is None else number


def is_polarity(label: Any) -> bool:
    """Whether this is one of the words for a polarity."""
    return isinstance(label, str) and len(label) < 20 and _key(label) in _WORDS


def gives_no_verdict(label: Any) -> bool:
    return label is None or _key(str(label)) in _NO_VERDICT


class Labels:
    """Reads one file's labels. What a number means depends on the file's other numbers."""

    def __init__(self, options: ReadOptions, tally: Tally) -> None:
        self._is_lenient = options.ignore_labels
        self._classes = options.classes
        spelled = {name.lower(): name for name in (*options.classes, CONFLICT)}
        self._mapping = {_key(name): name for name in options.classes} | {
            _key(str(label)): spelled[name.lower()] for label, name in options.labels.items()
        }
        self._maps_numbers = any(isinstance(label, int) for label in self._mapping)
        self._numbers = Tally()
        self._tally = tally

    def read(self, label: Any) -> str | None:
        """A class, `CONFLICT`, or None for no label."""
        key = _key(str(label) if self._is_lenient else as_text(label, "label"))
        if key in self._mapping:
            return self._mapping[key]
        if self._is_lenient:
            return _WORDS.get(str(key))
        if isinstance(key, int):
            if any(isinstance(_key(name), int) for name in self._classes):
                raise self._unknown(label)
            if key not in _NUMBERS or self._maps_numbers:
                raise FileFault(
                    f"the label {key} is ambiguous: tools number the polarities differently", _FIX
                )
            self._numbers[_NUMBERS[key]] += 1
            return self._class_of(_NUMBERS[key])
        if key in _WORDS:
            return self._class_of(_WORDS[key])
        if key in PLACEHOLDERS:
            self._tally["labels such as N/A read as no label"] += 1
        elif key and key not in _NO_VERDICT:
            raise self._unknown(label)
        return None

    def _class_of(self, polarity: str) -> str:
        if polarity in self._classes:
            return polarity
        if polarity not in self._mapping and polarity != CONFLICT:
            raise self._unknown(polarity)
        return self._mapping.get(polarity, CONFLICT)

    def _unknown(self, label: Any) -> Fault:
        *others, last = self._classes
        return Fault(
            f"the label {quoted(label)} is not {', '.join(others)} or {last}",
            "correct it; map it with `--label LABEL=POLARITY` (`ingest.labels`), where conflict "
            "drops it; or, to train on it, name it in `ingest.classes`.",
        )

    def finish(self) -> None:
        """Judge the numbers, now that all are known."""
        if "negative" in self._numbers:
            return
        if len(self._numbers) > 1:
            raise FileFault("the labels 0 and 1 are ambiguous without a -1 among them", _FIX)
        for polarity, count in self._numbers.items():
            self._tally[f"numeric labels read as {polarity}, on the scale -1, 0, 1"] += count
