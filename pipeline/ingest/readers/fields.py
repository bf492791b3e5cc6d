"""Records with named fields, whether they come from a table, JSON or Python."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Any

from cmvfuse.pipeline.ingest.readers.cells import PROBABILITY_COLUMNS, as_offset, as_text, is_empty
from cmvfuse.pipeline.ingest.readers.entries import (
    Entries,
    Entry,
    Fault,
    FileFault,
    Mention,
    Tally,
    attach_labels,
    quoted,
)
from cmvfuse.pipeline.ingest.readers.options import COLUMN_NAMES, ReadOptions

Records = Iterable[tuple[str, Any] | Fault]
"""Each record's place and content: a mapping, or a text alone."""

_SEPARATORS = re.compile(r"[\W_]+")
_TOKEN_FIELDS = ("token", "tokens")
_ASPECT_ROLES = ("aspect", "polarity", "start", "end", "ordinal")


def _plain(name: Any) -> str:
    return _SEPARATORS.sub("", str(name)).casefold() or str(name).strip()


class Fields:
    """Knows which field plays which role, and makes entries of records."""

    def __init__(self, options: ReadOptions, tally: Tally) -> None:
        self._chosen, self._tally = options.columns, tally
        self._is_lenient = options.ignore_labels
        self._role_of = {
            name: role
            for role, names in COLUMN_NAMES.items()
            if role not in options.columns
            for name in names
        } | {_plain(name): role for role, name in options.columns.items() if name}
        self._unseen = {role for role, name in options.columns.items() if name}
        self._roles = lru_cache(maxsize=256)(self._find_roles)

    def role_of(self, name: Any) -> str | None:
        return self._role_of.get(_plain(name))

    def is_record(self, value: Any) -> bool:
        return isinstance(value, Mapping) and any(
            name in _TOKEN_FIELDS or self.role_of(name) == "text" for name in value
        )

    def missing(self, role: str, names: Iterable[Any] = ()) -> Fault:
        wanted = self._chosen.get(role) or " or ".join(COLUMN_NAMES[role])
        found = ", ".join(quoted(name) for name in list(names)[:12])
        return Fault(
            f"no column is named {wanted}" + (f"; found {found}" if found else ""),
            f"name the right one with `--column {role}=NAME` (`ingest.columns`).",
        )

    def entries(self, records: Records) -> Entries:
        is_read = False
        for item in records:
            if isinstance(item, Fault):
                yield item
                continue
            place, record = item
            try:
                yield self._entry(place, record)
                is_read = True
            except Fault as fault:
                yield fault.at(place)
        if is_read and self._unseen:
            raise self.missing(min(self._unseen))

    def _find_roles(self, names: tuple[Any, ...]) -> dict[str, Any]:
        found: dict[str, list[Any]] = {}
        for name in names:
            if role := self.role_of(name):
                found.setdefault(role, []).append(name)
        self._unseen -= found.keys()
        return {role: self._choose(role, rivals) for role, rivals in found.items()}

    def _choose(self, role: str, rivals: list[Any]) -> Any:
        """Of several columns for one role, the one with the role's own name wins."""
        if len(rivals) == 1:
            return rivals[0]
        for own in (self._chosen.get(role), f"{role}s", role):
            named = [name for name in rivals if name == own]
            named = named or [name for name in rivals if _plain(name) == own]
            if len(named) == 1:
                self._tally[f"columns passed over for {named[0]}"] = len(rivals) - 1
                return named[0]
        raise FileFault(
            f"the columns {' and '.join(map(quoted, rivals))} could each be the {role}",
            f"choose one with `--column {role}=NAME` (`ingest.columns`).",
        )

    def _values(self, record: Mapping[Any, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        roles = self._roles(tuple(record))
        return roles, {role: record[name] for role, name in roles.items()}

    def _entry(self, place: str, record: Any) -> Entry:
        if isinstance(record, str):
            return Entry(place, record)
        if not isinstance(record, Mapping):
            raise Fault(f"the record is not an object with named fields: {quoted(record)}")
        roles, values = self._values(record)
        id_ = None if is_empty(values.get("id")) else as_text(values["id"], "id").strip()
        tokens = record.get("token", None if "text" in roles else record.get("tokens"))
        if isinstance(tokens, list):
            return self._token_entry(place, id_, tokens, values)
        if "text" not in roles:
            raise self.missing("text", record)
        mentions, used = self._mentions(values)
        names = {roles.get(role) for role in ("text", "id", *used)}.union(PROBABILITY_COLUMNS)
        columns = {str(name): value for name, value in record.items() if name not in names}
        # Only beside a list of aspects, as `convert` prints it: a table's "group" is the user's.
        is_grouped = isinstance(values.get("aspect"), list) and type(columns.get("group")) is str
        group = columns.pop("group") if is_grouped else None
        text = as_text(values["text"], "text")
        return Entry(place, text, mentions, id_, group=group, columns=columns)

    def _mentions(self, values: dict[str, Any]) -> tuple[list[Mention], Sequence[str]]:
        """A record's aspects, and the roles of the fields that they come from."""
        aspects, labels = values.get("aspect"), values.get("polarity")
        if isinstance(aspects, Mapping):
            is_columnar = all(isinstance(column, list) for column in aspects.values())
            aspects = transposed(aspects) if is_columnar else [aspects]
        if isinstance(aspects, list | tuple):
            mentions = [self._listed_mention(aspect) for aspect in aspects]
            if labels is None or {type(aspect) for aspect in aspects} != {str}:
                return mentions, ("aspect",)
            listed = labels if isinstance(labels, list) else [labels] * len(mentions)
            attach_labels(mentions, listed, self._is_lenient)
            return mentions, ("aspect", "polarity")
        if "aspect" not in values and not ("start" in values and "end" in values):
            return [], ()
        mention = _mention(values)
        if mention.term is None and not (mention.start or mention.end):
            self._tally["labels without an aspect dropped"] += not is_empty(labels)
            return [], _ASPECT_ROLES
        return [mention], _ASPECT_ROLES

    def _listed_mention(self, aspect: Any) -> Mention:
        """One of a list of aspects: a term, a pair of offsets, or named fields."""
        if isinstance(aspect, str):
            return _mention({"aspect": aspect})
        if isinstance(aspect, list | tuple) and len(aspect) == 2:
            return _mention({"start": aspect[0], "end": aspect[1]})
        if not isinstance(aspect, Mapping):
            raise Fault(f"the aspect {quoted(aspect)} is not a term, two offsets or an object")
        values = self._values(aspect)[1]
        term = values.get("aspect", aspect.get("term", values.get("text")))
        if isinstance(term, list):
            term = " ".join(as_text(word, "term") for word in term)
        return _mention(values | {"aspect": term})

    def _token_entry(
        self, place: str, id_: str | None, tokens: list[Any], values: dict[str, Any]
    ) -> Entry:
        """Token JSON counts offsets in tokens. Its other fields are parses, and are not kept."""
        words = [as_text(token, "token") for token in tokens]
        self._tally["tokens that are empty or hold a space, and so are not one word"] += sum(
            not word or " " in word for word in words
        )
        starts = [0, *accumulate(len(word) + 1 for word in words)]
        mentions = self._mentions(values)[0]
        for mention in mentions:
            for offset in (mention.start, mention.end):
                if mention.term is None and not 0 <= (offset or 0) <= len(words):
                    raise Fault(f"the offset {offset} lies outside the {len(words)} tokens")
            if mention.start is not None:
                mention.start = starts[min(max(mention.start, 0), len(words))]
            if mention.end is not None:
                mention.end = starts[min(max(mention.end, 0), len(words))] - 1
        return Entry(place, " ".join(words), mentions, id_, pretokenized=True)


def _mention(values: Mapping[str, Any]) -> Mention:
    term = as_text(values.get("aspect"), "aspect")
    return Mention(
        term if term.strip() else None,
        as_offset(values.get("start"), "start"),
        as_offset(values.get("end"), "end"),
        as_offset(values.get("ordinal"), "ordinal"),
        values.get("polarity"),
    )


def transposed(columns: Mapping[str, list[Any]]) -> list[dict[str, Any]]:
    """Records from a list per field, as `datasets` and pandas write them."""
    if len({len(column) for column in columns.values()}) > 1:
        raise Fault(f"the lists {', '.join(columns)} differ in length")
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
