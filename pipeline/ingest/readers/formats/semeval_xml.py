"""SemEval-14, -15 and -16 and MAMS XML, streamed through Expat."""

import re
from typing import IO, Any
from xml.parsers import expat

from cmvfuse.pipeline.ingest.readers import streams
from cmvfuse.pipeline.ingest.readers.entries import Entries, Entry, Fault, FileFault, Mention, Tally
from cmvfuse.pipeline.ingest.readers.formats.head import Head
from cmvfuse.pipeline.ingest.readers.options import MAX_NESTING, MAX_RECORD_CHARS, ReadOptions
from cmvfuse.pipeline.ingest.readers.records.cells import as_offset, is_empty

_CHUNK = 1 << 16
_START = re.compile(r"<(\?xml|!DOCTYPE|(sentence|review)s?\b)", re.IGNORECASE)


def recognises(head: Head) -> bool:
    return bool(_START.match(head.text))


def read(file: IO[bytes], options: ReadOptions, tally: Tally) -> Entries:
    # Given bytes, Expat follows the file's own declaration of its encoding.
    is_default = streams.is_utf8(options.encoding)
    source: IO[Any] = file if is_default else streams.decoded(file, options.encoding)
    sentences = _Sentences(options, tally)
    unfinished = 0
    while True:
        chunk = source.read(_CHUNK)
        try:
            sentences.parser.Parse(chunk, not chunk)
        except expat.ExpatError as error:
            yield from sentences.done
            problem = expat.ErrorString(error.code)
            fix = f"write & as &amp; and < as &lt;. If it is not UTF-8, {streams.ENCODING_FIX}"
            raise FileFault(
                f"the XML is broken or incomplete: {problem}",
                fix if "invalid token" in problem or "encoding" in problem else "",
                f"line {error.lineno}",
            ) from None
        except ValueError, LookupError:
            raise streams.undecodable(options.encoding, sentences.place) from None
        unfinished = 0 if sentences.done else unfinished + len(chunk)
        if unfinished > MAX_RECORD_CHARS:
            raise streams.too_large(sentences.place)
        yield from sentences.done
        sentences.done.clear()
        if not chunk:
            return


class _Sentences:
    """Expat's handlers. Each `sentence` element that they finish goes into `done`."""

    def __init__(self, options: ReadOptions, tally: Tally) -> None:
        self.done: list[Entry | Fault] = []
        self._options, self._tally = options, tally
        self._open: list[str] = []
        self._entry = Entry("", "")
        self._texts: list[list[str]] = []
        self._aspects: list[tuple[str, dict[str, str]]] = []
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = True
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self.parser.CharacterDataHandler = self._characters
        self.parser.EntityDeclHandler = self.parser.SkippedEntityHandler = self._refuse_entity
        self.parser.specified_attributes = True  # Defaults from a DTD could multiply too.

    @property
    def place(self) -> str:
        return f"line {self.parser.CurrentLineNumber}"

    def _refuse_entity(self, name: str, *details: Any) -> None:
        raise FileFault(
            f"the XML has an entity of its own, {name}, which could expand without limit",
            "write the entity's text in its place.",
            self.place,
        )

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        tag = name.rpartition(":")[2].lower()
        values = {key.lower(): value for key, value in attributes.items()}
        if tag == "sentence":
            if tag in self._open:
                raise FileFault("a <sentence> opens inside another", "", self.place)
            self._entry = Entry(self.place, "", id=values.get("id", "").strip() or None)
            self._texts, self._aspects = [], []
        elif tag in ("aspectterm", "opinion") and "sentence" not in self._open:
            self._tally["opinions outside any sentence dropped"] += 1
        elif tag in ("aspectterm", "opinion"):
            self._aspects.append((tag, values))
        elif tag == "text":
            self._texts.append([])
        self._open.append(tag)
        if len(self._open) > MAX_NESTING:
            raise streams.too_deep(self.place)

    def _characters(self, characters: str) -> None:
        if "text" in self._open and self._texts:
            self._texts[-1].append(characters)

    def _end(self, name: str) -> None:
        if self._open.pop() != "sentence":
            return
        try:
            if len(self._texts) != 1:
                raise Fault(f"the sentence has {len(self._texts)} <text> elements, not one")
            self._entry.text = "".join(self._texts[0])
            mentions = (self._mention(tag, values) for tag, values in self._aspects)
            self._entry.mentions = [mention for mention in mentions if mention]
            self.done.append(self._entry)
        except Fault as fault:
            self.done.append(fault.at(self._entry.place))

    def _mention(self, tag: str, values: dict[str, str]) -> Mention | None:
        if self._options.only_implicit and values.get("implicit_sentiment") != "True":
            return None
        term = values.get("term", values.get("target"))
        start, end = (as_offset(values.get(role), role) for role in ("from", "to"))
        if tag == "opinion" and is_empty(term) and not end:
            term = "NULL"  # An opinion on a category alone.
        return Mention(
            None if is_empty(term) else term,
            start,
            end,
            label=values.get("polarity"),
            may_repeat=tag == "opinion",
        )
