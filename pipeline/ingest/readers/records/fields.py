"""From records with named fields to entries, whether they come from a table, JSON or Python."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any

from cmvfuse.pipeline.ingest.readers.entries import (
    Entries,
    Entry,
    Fault,
    FileFault,
    Mention,
    Tally,
    attach_labels,
    quoted,
    unnamed,
)
from cmvfuse.pipeline.ingest.readers.labels import gives_no_verdict, is_polarity
from cmvfuse.pipeline.ingest.readers.options import ReadOptions
from cmvfuse.pipeline.ingest.readers.records import label_studio, opinion_cells, tag_fields
from cmvfuse.pipeline.ingest.readers.records.cells import (
    as_list,
    as_text,
    is_empty,
    predicted_columns,
)
from cmvfuse.pipeline.ingest.readers.records.columns import Columns, plain, rivalry
from cmvfuse.pipeline.ingest.readers.records.spans import Spans, mention_of
from cmvfuse.pipeline.ingest.readers.records.text_column import PREFIXED, USUAL, TextInDoubt
from cmvfuse.pipeline.ingest.readers.records.tokens import token_entry

Record = tuple[str, Any] | Fault
"""A record's place and content: a mapping, or a text alone."""
Records = Iterable[Record]

_SAMPLE = 30
_ASPECT_ROLES = ("aspect", "polarity", "start", "end", "ordinal")
_OWN_NAMES = frozenset({"aspect", "aspects"})
_OPINION_NAMES = ("opinion", "opinionterm")
_LIST_STARTS = ("[{", "[[", "[(")


class Keyed(dict[str, Any]):
    """A record that stood under a key, which is its id. Its own id then names its group."""

    key: str


class Fields:
    """Makes entries of one file's records."""

    def __init__(self, options: ReadOptions, tally: Tally) -> None:
        self.columns = Columns(options, tally)
        self.spans = Spans(self.columns)
        self._options, self._tally = options, tally
        self._beside_text: set[Any] = set()
        self._span_fields: set[Any] = set()
        self._tag_field: Any = None

    def is_record(self, value: Any, weakest: int) -> bool:
        """Whether an object has a text, under a name of that rank or a surer one."""
        return isinstance(value, Mapping) and (
            label_studio.is_task(value)
            or any(
                name in ("token", "tokens")
                if isinstance(field, list)
                else not isinstance(field, dict) and self.columns.may_be_text(name, weakest)
                for name, field in value.items()
            )
        )

    def entries(self, records: Records) -> Entries:
        yield from self.settled_entries(self.settled(map(self._unwrapped, records)))

    def settled_entries(self, records: Records) -> Entries:
        last: Any = None
        for item in records:
            if isinstance(item, Fault):
                yield item
                continue
            place, record = item
            try:
                yield self._entry(place, record)
                last = record
            except Fault as fault:
                yield fault.at(place)
        if last is not None and self.columns.unseen:
            raise self.columns.missing(
                min(self.columns.unseen), last if isinstance(last, Mapping) else ()
            )

    def _unwrapped(self, item: Record) -> Record:
        if isinstance(item, Fault) or not isinstance(item[1], dict):
            return item
        place, record = item
        if not label_studio.is_task(record):
            return item
        try:
            column = self.columns.chosen.get("aspect") or "aspects"
            return place, label_studio.as_record(record, column, self._tally)
        except Fault as fault:
            return fault.at(place)

    def settled(self, records: Iterator[Record]) -> Records:
        """The same records, once the first few have shown which column is the text."""
        top = list(islice(records, _SAMPLE))
        records = chain(top, records)
        sample = [each for each in _mappings(top) if _tokens(each, self._has_text(each)) is None]
        if not sample:
            return records
        flat = list(map(_flattened, sample))
        self._check_texts_are_not_listed(flat)
        if flat == sample:
            self.columns.settle_text(sample)
        elif self._has_inner_spans(sample, flat) or not self._settles(sample):
            self.columns.settle_text(sample := flat)
            records = (
                item if isinstance(item, Fault) else (item[0], _flattened(item[1]))
                for item in records
            )
        for record in sample:
            if self.columns.text in record:
                self._beside_text.update(record)
                self._span_field(record)
        if not ("aspect" in self.columns.chosen or self.columns.aspect_names(tuple(sample[0]))):
            self._tag_field = None if self._span_fields else tag_fields.beside_text(sample)
        return records

    def _settles(self, sample: list[Mapping[Any, Any]]) -> bool:
        try:
            self.columns.settle_text(sample)
        except TextInDoubt:
            return False
        return True

    def _has_inner_spans(
        self, sample: list[Mapping[Any, Any]], flat: list[Mapping[Any, Any]]
    ) -> bool:
        if "aspect" in self.columns.chosen or self.columns.aspect_names(tuple(sample[0])):
            return False
        return any(
            self.spans.are_in(name, value)
            for record, fields in zip(sample, flat, strict=True)
            for name, value in fields.items()
            if name not in record
        )

    def _check_texts_are_not_listed(self, sample: list[Mapping[Any, Any]]) -> None:
        """A product's description must not pass for the text, beside a list of its reviews."""
        fields = [field for record in sample for field in record.items()]
        named = [field for field in fields if self.columns.may_be_text(field[0], PREFIXED)]
        if any(isinstance(value, str) for _, value in named):
            return
        for name, value in named:
            if isinstance(value, list) and any(self.is_record(item, USUAL) for item in value):
                raise FileFault(
                    f"the texts are in lists under {quoted(name)}, inside other records",
                    "save the items of those lists as JSON Lines, one on each line.",
                )

    def _has_text(self, record: Mapping[Any, Any]) -> bool:
        return any(
            isinstance(value, str) and self.columns.may_be_text(name)
            for name, value in record.items()
        )

    def _entry(self, place: str, record: Any) -> Entry:
        if isinstance(record, str):
            return Entry(place, record)
        if type(record) is not dict and not isinstance(record, Mapping):  # The quick test first.
            raise Fault(f"the record is not an object with named fields: {quoted(record)}")
        if "spans" in record and record.get("answer") in ("reject", "ignore"):
            raise Fault(f"its spans were not accepted in Prodigy: the answer is {record['answer']}")
        roles = self.columns.roles(tuple(record), self._span_field(record))
        values = {role: record[name] for role, name in roles.items()}
        text = as_text(values.get("text"), "text")
        mentions, used = self._mentions(values, text)
        if (tokens := _tokens(record, "text" in roles)) is not None:
            # The other fields of such a record are parses, and are not kept.
            words = [as_text(token, "token") for token in tokens]
            mentions = mentions or tag_fields.among_tokens(record, words)
            entry = token_entry(place, words, mentions, self._tally)
        else:
            if "text" not in roles:
                self._check_only_text_is_missing(record)
            names = {*map(roles.get, ("text", "id", *used)), *predicted_columns(record)}
            if self._tag_field is not None:
                mentions = tag_fields.in_record(record, self._tag_field, text)
                names.add(self._tag_field)
            columns = {str(name): value for name, value in record.items() if name not in names}
            entry = Entry(place, text, mentions, columns=columns, roles=roles)
            entry.has_token_terms = self._tag_field is not None
            if opinion_cells.are_in(columns):
                self._read_opinion_cells(entry, mentions, values.get("polarity"))
            elif "opinions" in columns:
                self._read_opinions(entry, mentions)
            elif type(values.get("aspect")) is not list and "aspect" in values:
                self._read_one_opinion(entry, values.get("polarity"))
            # Only beside a list of aspects, as `convert` prints it: a table's group is the user's.
            if isinstance(values.get("aspect"), list) and type(columns.get("group")) is str:
                entry.group = columns.pop("group")
        entry.id = as_text(values.get("id"), "id").strip() or None
        if isinstance(record, Keyed):
            entry.id, entry.group = record.key, entry.id
        return entry

    def _check_only_text_is_missing(self, record: Mapping[Any, Any]) -> None:
        """Dumps of reviews leave the field out where a customer gave only stars."""
        strangers = {name: record[name] for name in record.keys() - self._beside_text}
        if len(strangers) == len(record) or self._has_text(strangers):
            found = ", ".join(map(quoted, islice(record, 12)))
            raise Fault(f"no column is named {self.columns.text or 'text'}; found {found}")

    def _span_field(self, record: Mapping[Any, Any]) -> Any:
        """The field that holds marked spans under some other name, such as doccano's `label`."""
        named = self.columns.aspect_names(tuple(record))
        if "aspect" in self.columns.chosen or not _OWN_NAMES.isdisjoint(map(plain, named)):
            return None
        found = [
            name
            for name, value in record.items()
            if (value[:2] in _LIST_STARTS if type(value) is str else type(value) is list)
            and name not in (self.columns.text, *named)
            and not (named and name == "opinions")
            and self.spans.are_in(name, value)
        ]
        if found and len(named + found) > 1:
            raise rivalry("aspect", named + found)
        self._span_fields.update(found)
        if self._span_fields and not (named or found):
            found = [
                name for name in self._span_fields if record.get(name, 0) in ([], "[]", "", None)
            ]
        return found[0] if found else None

    def _mentions(self, values: dict[str, Any], text: str) -> tuple[list[Mention], Sequence[str]]:
        """A record's aspects, and the roles of the fields that they come from."""
        if "aspect" not in values and not ("start" in values and "end" in values):
            return [], ()
        field = values.get("aspect")
        if type(field) is not str and isinstance(field, Mapping):
            if all(map(is_polarity, field.values())):  # As in {"soup": "positive"}.
                return self._listed(list(field.items()), values)
            is_columnar = all(isinstance(column, list) for column in field.values())
            if not is_columnar and not isinstance(values.get("polarity"), list):
                values = values | {"polarity": [values.get("polarity")]}
            return self._listed(transposed(field) if is_columnar else [field], values)
        is_term = type(field) is str and field.strip() in text
        if not is_term and (items := as_list(field)) is not None:
            return self._listed(items, values)
        mention = mention_of(values)
        if mention.term is None and not (mention.start or mention.end):
            self._tally["labels without an aspect dropped"] += not is_empty(mention.label)
            return [], _ASPECT_ROLES
        return [mention], _ASPECT_ROLES

    def _listed(self, items: list[Any], values: dict[str, Any]) -> tuple[list[Mention], list[str]]:
        """Aspects in a list, whose offsets and labels may stand in lists beside it."""
        beside = {role: as_list(values.get(role)) for role in _ASPECT_ROLES[1:]}
        lists = {role: each for role, each in beside.items() if each is not None}
        if not items:
            return [], ["aspect", *(role for role, each in lists.items() if not each)]
        labels = lists.pop("polarity", None)
        are_terms = all(isinstance(item, str) for item in items)
        used = ["aspect", *lists] if are_terms else ["aspect"]
        if are_terms:
            mentions = list(map(mention_of, transposed({"aspect": items} | lists)))
            if labels is None and not is_empty(values.get("polarity")):
                labels = [values["polarity"]] * len(items)
        else:
            mentions = list(map(self.spans.mention, items))
            if all(isinstance(item, Mapping) and "polarity" in item for item in items):
                return mentions, used  # As in our own lines, where a null is no gap to fill.
            # Label Studio lists the choices made for a text's spans only if there are several.
            if len(items) == 1 and mentions[0].is_drawn and is_polarity(values.get("polarity")):
                labels = [values["polarity"]]
        if labels is not None and all(gives_no_verdict(mention.label) for mention in mentions):
            attach_labels(mentions, labels, self._options.ignore_labels)
            used += ["polarity"] * (len(labels) == len(items))
        return mentions, used

    def _read_opinion_cells(self, entry: Entry, aspects: list[Mention], label: Any) -> None:
        cells = {key: entry.columns.pop(name, None) for key, name in opinion_cells.COLUMNS.items()}
        if opinions := opinion_cells.read(cells, entry.text, self._options.ignore_labels):
            entry.mentions = aspects or [unnamed(label)]
            entry.mentions[0].opinions = opinions

    def _read_one_opinion(self, entry: Entry, label: Any) -> None:
        """A row for each triplet. A cell that is not words of the text is the user's own."""
        name = next((name for name in entry.columns if plain(name) in _OPINION_NAMES), "")
        words = entry.columns.get(name)
        if is_empty(label) or not isinstance(words, str) or not words.strip():
            return
        if words.strip() in entry.text:
            entry.mentions = entry.mentions or [unnamed(label)]
            for mention in entry.mentions:
                mention.opinions, mention.may_repeat = [Mention(words)], True
            if not self._options.ignore_labels:
                del entry.columns[name]

    def _read_opinions(self, entry: Entry, aspects: list[Mention]) -> None:
        field = entry.columns["opinions"]
        if (mentions := self.spans.with_opinions(aspects, field)) is not None:
            entry.mentions = mentions
        if mentions is not None or (is_empty(field) and entry.roles and "aspect" in entry.roles):
            del entry.columns["opinions"]


def _mappings(records: Records) -> list[Mapping[Any, Any]]:
    return [each[1] for each in records if isinstance(each, tuple) and isinstance(each[1], Mapping)]


def _flattened(record: Any) -> Any:
    """With the fields of inner objects named as in `review.text`."""
    if not isinstance(record, Mapping):
        return record
    flat: dict[Any, Any] = {}
    for name, value in record.items():
        if isinstance(value, dict):
            flat |= {f"{name}.{key}": inner for key, inner in _flattened(value).items()}
        else:
            flat[name] = value
    return flat


def _tokens(record: Mapping[Any, Any], has_text: bool) -> list[Any] | None:
    tokens = record.get("token")
    if isinstance(tokens, list):
        return tokens
    return None if has_text else as_list(record.get("tokens"))


def transposed(columns: Mapping[str, list[Any]]) -> list[dict[str, Any]]:
    """Records from a list per field, as `datasets` and pandas write them."""
    if len({len(column) for column in columns.values()}) > 1:
        raise Fault(f"the lists {', '.join(islice(columns, 12))} differ in length")
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
