"""A list of aspects inside one field, in the shapes that data sets and annotation programs use."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from cmvfuse.pipeline.ingest.readers.entries import Fault, Mention, quoted, unnamed
from cmvfuse.pipeline.ingest.readers.labels import is_polarity
from cmvfuse.pipeline.ingest.readers.options import COLUMN_NAMES
from cmvfuse.pipeline.ingest.readers.records.cells import as_list, as_offset, as_text, whole_number
from cmvfuse.pipeline.ingest.readers.records.columns import Columns, plain
from cmvfuse.pipeline.ingest.readers.records.tokens import tagged_spans, with_tags

_KEYS = {
    "aspect": (*COLUMN_NAMES["aspect"], "mention", *COLUMN_NAMES["text"]),
    "polarity": COLUMN_NAMES["polarity"],
    "start": (*COLUMN_NAMES["start"], "begin"),
    "end": COLUMN_NAMES["end"],
    "ordinal": COLUMN_NAMES["ordinal"],
    "location": ("location",),
    "opinion": ("opinionterm", "opinion"),
}
"""What a span's own fields are called, the surest name first."""
_DRAWN_KEYS = frozenset({"start_offset", "labels"})  # doccano's and Label Studio's.
_USUAL_FIELDS = frozenset({"label", "labels", "spans", "entities", "annotations"})
_SUGGESTIONS = frozenset({"prediction", "predictions", "suggestions"})


def mention_of(values: Mapping[str, Any]) -> Mention:
    """An aspect from its value for each role."""
    term = values.get("aspect")
    if isinstance(term, list):
        term = " ".join(as_text(word, "term") for word in term)
    term = as_text(term, "aspect")
    return Mention(
        term if term.strip() else None,
        as_offset(values.get("start"), "start"),
        as_offset(values.get("end"), "end"),
        as_offset(values.get("ordinal"), "ordinal"),
        values.get("polarity"),
    )


def mention_of_terms(parts: Sequence[Any]) -> Mention:
    """(term, label), (term, category or opinion, label) or (term, category, label, opinion)."""
    label = parts[min(2, len(parts) - 1)] if len(parts) > 1 else None
    mention = mention_of({"aspect": parts[0], "polarity": label}) if parts[0] else unnamed(label)
    mention.may_repeat = len(parts) > 2
    if len(parts) > 3:
        mention.opinions = _worded(mention_of({"aspect": parts[3]}))
    return mention


def _worded(opinion: Mention) -> list[Mention]:
    is_null = opinion.term == "NULL" or (opinion.term is None and (opinion.end or 0) <= 0)
    return [] if is_null else [opinion]


def _tagged_words(cell: Any) -> dict[str, Any]:
    """The one span that a text such as `good\\O tea\\B` marks. Its offsets count words."""
    words, tags = with_tags(as_text(cell, "list of tags"))
    span = next(tagged_spans(tags), None)
    if span is None:
        return {}
    return {"aspect": words[span.start : span.end], "start": span.start, "end": span.end}


class Spans:
    """Reads the items of such lists."""

    def __init__(self, columns: Columns) -> None:
        self._columns = columns
        self._keys = lru_cache(maxsize=64)(self._find_keys)

    def _find_keys(self, keys: tuple[Any, ...]) -> dict[str, Any]:
        by_name = {plain(key): key for key in keys}
        found = {}
        for role, names in _KEYS.items():
            chosen = self._columns.chosen.get(role)
            if chosen and plain(chosen) in by_name:
                self._columns.unseen.discard(role)
                names = (plain(chosen),)
            if chosen != "" and (name := next(filter(by_name.__contains__, names), None)):
                found[role] = by_name[name]
        return found

    def _values(self, span: Mapping[Any, Any], depth: int = 0) -> dict[str, Any]:
        """Its value for each role, also where the term or the offsets lie one object deeper."""
        values = {role: span[key] for role, key in self._keys(tuple(span)).items()}
        for role in ("location", "aspect") if depth == 0 else ():
            if isinstance(values.get(role), Mapping):
                inner = self._values(values.pop(role), depth + 1)
                values |= inner
        return values

    def are_in(self, name: Any, value: Any) -> bool:
        """Whether a field that is not named as the aspects holds marked spans all the same."""
        items = as_list(value)
        if not items or not _SUGGESTIONS.isdisjoint(map(plain, str(name).split("."))):
            return False
        is_usual, item = plain(name) in _USUAL_FIELDS, items[0]
        if isinstance(item, list | tuple):
            if len(item) == 3 and type(item[0]) is type(item[1]) is int:
                return is_usual or isinstance(item[2], str)
            return any(map(is_polarity, item[1:3]))
        if not isinstance(item, Mapping):
            return False
        values = self._values(item)
        if "start" in values and "end" in values:
            return is_usual or "polarity" in values
        if "target_tags" in item:
            return True
        term_key = self._keys(tuple(item)).get("aspect", "text")
        return "polarity" in values and plain(term_key) not in COLUMN_NAMES["text"]

    def mention(self, item: Any) -> Mention:
        """A term, a list such as [start, end, label], or an object."""
        if isinstance(item, str):
            return mention_of({"aspect": item})
        if isinstance(item, Mapping):
            return self._named(item)
        if not isinstance(item, list | tuple) or not 2 <= len(item) <= 4:
            raise Fault(f"the aspect {quoted(item)} is not a term, two offsets or an object")
        if isinstance(item[0], str) and whole_number(str(item[1])) is None:
            return mention_of_terms(item)
        roles = ("aspect",) * (whole_number(str(item[0])) is None) + ("start", "end", "polarity")
        mention = mention_of(dict(zip(roles, item, strict=False)))
        mention.is_drawn = mention.may_repeat = len(item) == 3 and mention.term is None
        return mention

    def _named(self, span: Mapping[Any, Any]) -> Mention:
        values = self._values(span)
        if "target_tags" in span:  # GTS.
            values |= _tagged_words(span["target_tags"])
            values["opinion"] = _tagged_words(span.get("opinion_tags"))
        labels = values.get("polarity")
        if isinstance(labels, list):  # Label Studio lets a span have several, as in Food, Positive.
            verdicts = list(filter(is_polarity, labels)) or labels
            values["polarity"] = verdicts[0] if len(verdicts) == 1 else verdicts or None
        mention = mention_of(values)
        mention.is_drawn = not _DRAWN_KEYS.isdisjoint(span)
        mention.may_repeat = mention.is_drawn or "opinion" in values or "category" in span
        if isinstance(opinion := values.get("opinion"), Mapping | str):
            is_nested = isinstance(opinion, Mapping)
            mention.opinions = _worded(
                mention_of(self._values(opinion) if is_nested else {"aspect": opinion})  # type: ignore[arg-type]
            )
        return mention

    def with_opinions(self, aspects: list[Mention], field: Any) -> list[Mention] | None:
        """The aspects, given a field `opinions` as we or ASOTE write it. None for any other."""
        items = as_list(field)
        if items is None or not all(isinstance(item, Mapping) for item in items):
            return None
        judging: dict[int | None, list[Mention]] = {}
        for item in items:
            if "opinion_term" in item or ("aspect_term" in item and len(item) == 1):
                index, opinions = 0, list(self._named(item).opinions)
                for opinion in opinions:
                    opinion.label = item.get("polarity")
            elif "term" in item and isinstance(item.get("aspect", ""), int | None):
                index, opinions = item["aspect"], [mention_of({**item, "aspect": item["term"]})]
            else:
                return None
            judging.setdefault(index, []).extend(opinions)
        for index, aspect in enumerate(aspects):
            aspect.opinions = [*aspect.opinions, *judging.pop(index, [])]
        return aspects + [unnamed(opinions=opinions) for opinions in judging.values()]
