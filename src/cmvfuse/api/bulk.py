"""Prediction over a whole input, for `predict` and `report`: here or on Ray, and resumably."""

from collections import Counter, deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, fields
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import Any

import cmvfuse
from cmvfuse.api.journal import Journal, journal_beside
from cmvfuse.api.shortfalls import report_shortfalls
from cmvfuse.errors import ModelError, SettingsError
from cmvfuse.formats.records import Text
from cmvfuse.formats.results import AspectPrediction, OpinionPrediction, Prediction
from cmvfuse.pipeline.analysis import in_chunks
from cmvfuse.pipeline.ingest.readers.options import check_choice
from cmvfuse.pipeline.runner.engines import ENGINES, ray_engine
from cmvfuse.project.revisions import installed_revisions
from cmvfuse.system.files import digest_path, digest_values, read_json
from cmvfuse.system.progress import note, with_progress

Chunk = list[Text]
Answers = tuple[list[Any], dict[str, int]]
"""A chunk's verdicts and shortfalls, in a form that JSON holds."""


@dataclass(frozen=True)
class Job:
    """What to predict with, and where."""

    model: str | Path | None = None
    extract: bool = True
    cache: bool = False
    engine: str = "local"
    workers: int = 0
    """On Ray. 0 is one for each GPU, or else for each CPU."""

    def __post_init__(self) -> None:
        check_choice(self.engine, ENGINES, "an engine")
        if self.workers and self.engine == "local":
            raise SettingsError("--workers belongs to Ray", "add `--engine ray`, or leave it out.")

    def folder(self) -> Path:
        from cmvfuse.model.folder import find_model

        return find_model(self.model)

    def finds_aspects(self) -> bool:
        network = read_json(self.folder() / "model.json")["settings"]["network"]
        return self.extract and network["extract_aspects"]

    def identity(self) -> str:
        """Stands for all that decides a text's answer, but for the text and the processor."""
        from cmvfuse.nn.precision import asked_precision

        options = self.extract, asked_precision()
        return digest_values(digest_path(self.folder()), installed_revisions(), options)


@contextmanager
def predicting(
    texts: Iterable[Text], count: int, job: Job, *, label: str, output: Path | None = None
) -> Iterator[Iterator[Prediction]]:
    """Yield the predictions, in order and in flat memory. No model loads until one is asked for.

    Write `output` inside the block. If that fails or is killed, the next run goes on from there.
    """
    with (
        journal_beside(output) as journal,
        closing(_predictions(texts, count, job, label, journal)) as predictions,
    ):
        yield predictions


def _predictions(
    texts: Iterable[Text], count: int, job: Job, label: str, journal: Journal | None
) -> Generator[Prediction]:
    shortfalls: Counter[str] = Counter()

    def unpacked() -> Iterator[Prediction]:
        for chunk, (verdicts, fallen_short) in answered:
            shortfalls.update(fallen_short)
            yield from map(_prediction, chunk, verdicts, strict=True)

    with closing(_answered(in_chunks(texts, early=journal is None), job, journal)) as answered:
        yield from with_progress(label, unpacked(), count)
    report_shortfalls(shortfalls)


def _answered(
    chunks: Iterator[Chunk], job: Job, journal: Journal | None
) -> Generator[tuple[Chunk, Answers]]:
    """Each chunk with its answers: from the journal while it has them, and then from the model."""
    identity = cache(job.identity)

    def key_of(chunk: Chunk) -> str:
        asked = [(text.text, text.pretokenized, _spans(text)) for text in chunk]
        return digest_values(identity(), asked)

    recalled = 0
    for chunk in chunks:
        if not journal or (answers := journal.recall(key_of(chunk))) is None:
            break
        recalled += len(chunk)
        yield chunk, answers
    else:
        return
    if recalled:
        note(f"Resuming: {recalled:,} texts were answered by an earlier run.")

    sent: deque[Chunk] = deque()

    def remaining() -> Iterator[Chunk]:
        for each in chain([chunk], chunks):
            sent.append(each)
            yield each

    if job.engine == "local":
        finished = (answers for answers in map(_answerer(job), remaining()))
    else:
        start = partial(_answerer, job, identity())
        finished = ray_engine().map_in_order("predict", start, remaining(), job.workers)
    with closing(finished):
        for answers in finished:
            if journal:
                journal.record(key_of(sent[0]), answers)
            yield sent.popleft(), answers


def _answerer(job: Job, expected: str | None = None) -> Callable[[Chunk], Answers]:
    if expected and job.identity() != expected:
        raise ModelError(
            "a worker of Ray has another model, precision or release of cmvfuse",
            "give every node the same release and CMVFUSE_PRECISION, and the model at one path.",
        )
    predictor = cmvfuse.load(job.model, cache=job.cache)

    def answer(chunk: Chunk) -> Answers:
        before = predictor.shortfalls
        predictions, _ = predictor.predict_chunk(chunk, extract=job.extract)
        return list(map(_verdicts, predictions)), dict(predictor.shortfalls - before)

    return answer


def _spans(text: Text) -> list[tuple[int, int]]:
    return [(aspect.start, aspect.end) for aspect in text.aspects]


def _verdicts(prediction: Prediction) -> list[Any]:
    """What a prediction adds to its text."""
    aspects, opinions = (
        [[getattr(span, field.name) for field in fields(span)] for span in spans]
        for spans in (prediction.aspects, prediction.opinions)
    )
    return [aspects, prediction.other_language, opinions, prediction.classes]


def _prediction(text: Text, verdicts: list[Any]) -> Prediction:
    aspects, language, opinions, classes = verdicts
    aspects = [AspectPrediction(*values) for values in aspects]
    opinions = [OpinionPrediction(*values) for values in opinions]
    return Prediction(text.id, text.text, aspects, text.columns, language, opinions, tuple(classes))
