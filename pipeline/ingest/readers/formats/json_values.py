"""Python's JSON parser, applied to one value of a large document at a time."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

from cmvfuse.pipeline.ingest.readers import streams
from cmvfuse.pipeline.ingest.readers.entries import Fault, FileFault
from cmvfuse.pipeline.ingest.readers.options import MAX_NESTING, MAX_RECORD_CHARS

START = re.compile(r'(\[\s*)?\{\s*"[^"\n]*"\s*:|\[\s*"([^"\\\n]|\\.)*+"\s*,\s*"')
DECODER = json.JSONDecoder(strict=False, parse_constant=lambda name: None)
"""It reads the NaN that Python writes for an empty cell as null."""

_VISIBLE = re.compile(r"[^\s\ufeff]")
_CHUNK = 1 << 16
_MARGIN = 32
"""A number or a fault this near the buffer's end may be only where the buffer was cut."""


def check(value: Any, source: str) -> None:
    if source.count("[") + source.count("{") > MAX_NESTING and _is_too_deep(value):
        raise streams.too_deep("")
    if "\\ud" in source or "\\uD" in source:
        try:
            json.dumps(value, ensure_ascii=False).encode()
        except UnicodeEncodeError:
            raise Fault("it holds half of a surrogate pair, such as an emoji cut in two") from None


def _is_too_deep(value: Any, depth: int = 0) -> bool:
    if not isinstance(value, dict | list):
        return False
    children = value.values() if isinstance(value, dict) else value
    return depth == MAX_NESTING or any(_is_too_deep(child, depth + 1) for child in children)


def _broken(cause: str) -> FileFault:
    return FileFault(f"the JSON is broken or incomplete: {cause}")


class Cursor:
    """A place in a document. The caller steps into lists and objects, or takes values whole."""

    def __init__(self, file: IO[bytes], encoding: str) -> None:
        self._text, self._encoding = streams.decoded(file, encoding), encoding
        self._buffer, self._offset = "", 0

    def peek(self) -> str:
        """The next character that is not a space, or nothing at the document's end."""
        while not (found := _VISIBLE.search(self._buffer, self._offset)):
            self._offset = len(self._buffer)
            if not self._read_more():
                return ""
        self._offset = found.start()
        return found[0]

    def items(self) -> Iterator[None]:
        """Stop before each item of the list or object that starts here, for the caller to take."""
        closer = "]" if self._take("[{") == "[" else "}"
        if self.peek() != closer:
            yield
            while self.peek() != closer:
                self._take(",")
                yield
        self._take(closer)

    def members(self) -> Iterator[str]:
        """Stop before each value of the object that starts here."""
        for _ in self.items():
            if self.peek() != '"':
                raise _broken("expected a name in double quotes")
            key = self.value()
            self._take(":")
            yield key

    def value(self) -> Any:
        """The value that starts here, or the fault that it has though it is valid JSON."""
        self.peek()
        value, end = self._parse()
        source, self._offset = self._buffer[self._offset : end], end
        if streams.UNDECODED in source:
            raise streams.undecodable(self._encoding, "")
        try:
            check(value, source)
        except Fault as fault:
            return fault
        return value

    def _parse(self) -> tuple[Any, int]:
        while True:
            try:
                value, end = DECODER.raw_decode(self._buffer, self._offset)
                if end + _MARGIN < len(self._buffer) or not self._read_more():
                    return value, end
            except json.JSONDecodeError as error:
                is_cut = error.pos + _MARGIN > len(self._buffer) or "Unterminated" in error.msg
                if not (is_cut and self._read_more()):
                    raise _broken(error.msg.removesuffix(" starting at")) from None
            except RecursionError:
                raise streams.too_deep("") from None
            except ValueError:
                raise FileFault("it holds a number that is too long to read") from None

    def _take(self, expected: str) -> str:
        found = self.peek()
        if not found or found not in expected:
            raise _broken(f"expected {expected}" if found else "it ends too soon")
        self._offset += 1
        return found

    def _read_more(self) -> bool:
        held = len(self._buffer) - self._offset
        if held > MAX_RECORD_CHARS:
            raise streams.too_large("")
        chunk = self._text.read(max(_CHUNK, min(held, MAX_RECORD_CHARS - held)))
        if chunk:
            self._buffer, self._offset = self._buffer[self._offset :] + chunk, 0
        return bool(chunk)
