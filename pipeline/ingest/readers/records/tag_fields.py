"""A field of a record that gives each word a tag."""

from collections.abc import Mapping, Sequence
from typing import Any

from cmvfuse.pipeline.ingest.readers.entries import Fault, FileFault, Mention, quoted
from cmvfuse.pipeline.ingest.readers.records.cells import as_list, switching_off
from cmvfuse.pipeline.ingest.readers.records.columns import plain
from cmvfuse.pipeline.ingest.readers.records.tokens import in_text, is_tag, tagged_spans, with_tags

_NAMES = ("tag", "tags", "nertags", "labels", "biotags", "iob", "aspecttags", "targettags")


def beside_text(sample: Sequence[Mapping[Any, Any]]) -> Any:
    """The field whose values tag the words. A shop's `tags` are something else."""
    for name in sample[0]:
        if plain(name) not in _NAMES:
            continue
        cells = [_words_and_tags(record, name) for record in sample]
        tags = [tag for _, each in cells for tag in each]
        are_numbers = all(type(tag) is int for tag in tags)
        if tags and are_numbers and all(len(words) == len(each) for words, each in cells):
            return name
        if "O" in tags and len(set(map(str, tags))) > 1 and all(map(is_tag, tags)):
            if all(len(each) < 2 for _, each in cells):
                raise FileFault(
                    "each row seems to hold one word and its tag",
                    "save those two columns with a tab between them, and a blank line after each "
                    f"sentence; or {switching_off('aspect', name=name)}",
                )
            return name
    return None


def in_record(record: Mapping[Any, Any], name: Any, text: str) -> list[Mention]:
    words, tags = _words_and_tags(record, name)
    if not tags:
        return []
    words = words or text.split()
    try:
        return in_text(_spans(name, tags, words), words, text)
    except Fault as fault:
        fault.other_fix = switching_off("aspect", name=name)
        raise


def among_tokens(record: Mapping[Any, Any], words: list[str]) -> list[Mention]:
    """With offsets that count the words."""
    for name, value in record.items():
        if plain(name) in _NAMES and (tags := as_list(value)) is not None:
            return _spans(name, tags, words)
    return []


def _words_and_tags(record: Mapping[Any, Any], name: Any) -> tuple[list[str], list[Any]]:
    value, tokens = record.get(name), as_list(record.get("tokens", record.get("words"))) or []
    words, tags = with_tags(value) if isinstance(value, str) else ([], [])
    if (listed := as_list(value)) is not None:
        words, tags = [], listed
    return words if any(words) else list(map(str, tokens)), tags


def _spans(name: Any, tags: list[Any], words: list[str]) -> list[Mention]:
    if len(tags) != len(words) or not all(map(is_tag, tags)):
        raise Fault(
            f"{quoted(name)} does not give each token a tag such as O, B-POS or I-POS",
            "give each token one tag, and write the tags as names, not as numbers.",
        )
    return list(tagged_spans(tags))
