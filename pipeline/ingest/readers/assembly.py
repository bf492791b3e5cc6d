"""From a file's records to checked texts, or to one message about its faults."""

from collections.abc import Iterator

from cmvfuse.errors import InputError
from cmvfuse.formats.records import Text
from cmvfuse.pipeline.ingest.readers.drafts import Draft
from cmvfuse.pipeline.ingest.readers.entries import Entries, Fault, FileFault, Tally
from cmvfuse.pipeline.ingest.readers.labels import Labels
from cmvfuse.pipeline.ingest.readers.options import ReadOptions
from cmvfuse.system.progress import note

FAULTS_SHOWN = 10


class Assembly:
    """Turns the records of one source into texts, and gathers its faults."""

    def __init__(self, source: str, options: ReadOptions, tally: Tally) -> None:
        self._source, self._options, self._tally = source, options, tally
        self._labels = Labels(options, tally)
        self._faults: list[Fault] = []
        self._valid = self._valid_with_aspects = self._cut_words = 0
        self.first_record = 0
        """Of the text that was last given, counted from 0."""

    def texts(self, entries: Entries) -> Iterator[Text]:
        """Yield texts up to the first fault; then look for a few more faults, and raise them."""
        try:
            for draft in self._drafts(entries):
                self._cut_words += draft.cut_words
                try:
                    text = draft.finish()
                except Fault as fault:
                    self._reject(fault.at(draft.first.place))
                    continue
                if self._options.skip_invalid or not self._faults:
                    self.first_record = draft.number - 1
                    yield text
            self._labels.finish()
            self._check_units()
        except Fault as fault:
            earlier = [] if self._options.skip_invalid else self._faults
            raise self._error([*earlier, fault]) from None
        if self._faults and not self._options.skip_invalid:
            raise self._error(self._faults, *self._advice())
        if self._faults and not self._valid:
            raise self._error([Fault("it has no valid records")], *self._advice())

    def _drafts(self, entries: Entries) -> Iterator[Draft]:
        draft = None
        for number, entry in enumerate(entries, 1):
            if isinstance(entry, Fault):
                self._reject(entry)
                continue
            if draft is None or not draft.continues_with(entry):
                if draft and draft.records:
                    yield draft
                draft = Draft(entry, number, self._options, self._labels, self._tally)
            try:
                draft.add(entry)
            except Fault as fault:
                self._reject(fault.at(entry.place))
                continue
            self._valid += 1
            self._valid_with_aspects += bool(entry.mentions)
        if draft and draft.records:
            yield draft

    def _check_units(self) -> None:
        """One span may well cut a word. If most of a file's do, they do not count characters."""
        if self._source and self._cut_words > 1:
            raise FileFault(
                "most offsets cut words in two, so they seem to count words, not characters",
                "give each aspect's term too, in a column named aspect; or if they are no "
                "offsets, pass `--column start= --column end=` (`ingest.columns`).",
            )

    def _reject(self, fault: Fault) -> None:
        if isinstance(fault, FileFault):
            raise fault
        if len(self._faults) < FAULTS_SHOWN:
            self._faults.append(fault)
        if self._options.skip_invalid:
            self._tally["invalid records skipped"] += 1
            note(f"{self._describe(fault)} (skipped)")
        elif len(self._faults) == FAULTS_SHOWN:
            raise self._error(self._faults, *self._advice())

    def _describe(self, fault: Fault) -> str:
        where = ", ".join(filter(None, (self._source, fault.place)))
        return f"{where}: {fault.problem}" if where else fault.problem

    def _advice(self) -> list[str]:
        """Skipping is good advice only if it leaves most of the file."""
        if not self._source:
            return []
        others = [fault.other_fix for fault in self._faults if fault.other_fix]
        if len(others) > self._valid_with_aspects:
            return others
        if len(self._faults) > self._valid:
            return []
        return ["to leave such records out, pass --skip-invalid (`ingest.skip_invalid`)."]

    def _error(self, faults: list[Fault], *advice: str) -> InputError:
        problems = [self._describe(fault) for fault in faults]
        if len(problems) == FAULTS_SHOWN:
            problems.append("Reading stopped here; there may be more.")
        fixes = dict.fromkeys(filter(None, [*(fault.fix for fault in faults), *advice]))
        return InputError("\n".join(problems), "\n  Fix: ".join(fixes))
