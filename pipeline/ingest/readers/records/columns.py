"""Which column plays which role."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from cmvfuse.pipeline.ingest.readers.entries import FileFault, Tally, quoted
from cmvfuse.pipeline.ingest.readers.options import COLUMN_NAMES, ReadOptions
from cmvfuse.pipeline.ingest.readers.records import text_column
from cmvfuse.pipeline.ingest.readers.records.cells import is_empty

_SEPARATORS = re.compile(r"[\W_]+")


@lru_cache(maxsize=1024)
def plain(name: Any) -> str:
    """A name without its letter case, spaces and punctuation."""
    return _SEPARATORS.sub("", str(name)).casefold() or str(name).strip()


class Columns:
    """The roles of one file's columns: those that the user chose, then those with usual names."""

    def __init__(self, options: ReadOptions, tally: Tally) -> None:
        self.chosen, self._tally = options.columns, tally
        self.unseen = {role for role, name in self.chosen.items() if name}
        """The roles whose chosen column no record has had yet."""
        self.text: Any = None
        """The text's column, once it is settled."""
        self._role_of = {
            name: role
            for role, names in COLUMN_NAMES.items()
            if role not in self.chosen
            for name in names
        } | {plain(name): role for role, name in self.chosen.items() if name}
        self.aspect_names = lru_cache(maxsize=256)(self._find_aspect_names)
        self.roles = lru_cache(maxsize=256)(self._find_roles)

    def role_of(self, name: Any) -> str | None:
        return self._role_of.get(plain(name))

    def may_be_text(self, name: Any, weakest: int = text_column.WEAK) -> bool:
        role = self.role_of(name)
        if role or "text" in self.chosen:
            return role == "text"
        return text_column.is_named_as_text(name, weakest)

    def settle_text(self, records: Sequence[Mapping[Any, Any]]) -> None:
        """Choose the text's column for the whole file, from its first records."""
        samples: dict[Any, list[Any]] = {}
        for record in records:
            for name, value in record.items():
                if self.role_of(name) in (None, "text"):
                    samples.setdefault(name, []).extend([] if is_empty(value) else [value])
        if "text" not in self.chosen:
            self.text = text_column.choose_text(samples)
            if not text_column.is_named_as_text(self.text, text_column.STANDARD):
                rivals = sum(map(self.may_be_text, samples)) - 1
                self._tally[f"columns passed over for {self.text}"] = rivals
        elif named := [name for name in samples if self.role_of(name) == "text"]:
            self.text = self._choose("text", named)
        else:
            raise text_column.TextInDoubt(f"no column is named {self.chosen['text']}", samples)

    def missing(self, role: str, names: Iterable[Any]) -> FileFault:
        return FileFault(
            f"no column is named {self.chosen[role]}; found {', '.join(map(quoted, names))}",
            f"name the right one with `--column {role}=NAME` (`ingest.columns`).",
        )

    def _find_aspect_names(self, names: tuple[Any, ...]) -> list[Any]:
        return [name for name in names if self.role_of(name) == "aspect"]

    def _find_roles(self, names: tuple[Any, ...], spans: Any = None) -> dict[str, Any]:
        """`spans` names a column that holds the aspects, whatever its name says."""
        found: dict[str, list[Any]] = {}
        for name in names:
            if role := "aspect" if spans and name == spans else self.role_of(name):
                found.setdefault(role, []).append(name)
        self.unseen -= found.keys()
        if self.text is not None and self.text in names:
            if others := len(found.pop("text", [])) - (self.role_of(self.text) == "text"):
                self._tally[f"columns passed over for {self.text}"] = others
            found["text"] = [self.text]
        if "aspect" not in found and not found.keys() >= {"start", "end"}:
            found = {role: found[role] for role in ("text", "id") if role in found}
        labels = found.get("polarity", [])
        if "aspects" in names and len(labels) > 1 and "polarity" not in map(plain, labels):
            del found["polarity"]  # As in our own lines, whose aspects hold their labels.
        return {role: self._choose(role, rivals) for role, rivals in found.items()}

    def _choose(self, role: str, rivals: list[Any]) -> Any:
        """Of several columns for one role, the one with the role's own name wins."""
        if len(rivals) == 1:
            return rivals[0]
        for own in (self.chosen.get(role), f"{role}s", role):
            named = [name for name in rivals if name == own]
            named = named or [name for name in rivals if plain(name) == own]
            if len(named) == 1:
                self._tally[f"columns passed over for {named[0]}"] = len(rivals) - 1
                return named[0]
        raise rivalry(role, rivals)


def rivalry(role: str, names: Sequence[Any]) -> FileFault:
    return FileFault(
        f"the columns {' and '.join(map(quoted, names))} could each be the {role}",
        f"choose one with `--column {role}=NAME`, or none with `--column {role}=` "
        "(`ingest.columns`).",
    )
