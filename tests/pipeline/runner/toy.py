"""A toy parser that logs its calls, and a project to run it in."""

import json
import os
import signal
import time
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa

from cmvfuse.formats import shards
from cmvfuse.formats.checksums import write_checksums
from cmvfuse.pipeline.runner.stage import run_stage
from cmvfuse.pipeline.runner.task import SentenceStage, SentenceTask
from cmvfuse.settings.pipeline import RunnerSettings

SENTENCES = pa.schema({"id": pa.int64(), "words": pa.list_(pa.string())})
LENGTHS = pa.schema({"lengths": pa.list_(pa.int16()), "mates": pa.float32()})
INGEST = {"ingest": {"identity": "made up", "settings": {}}}


@dataclass
class Toy:
    """Gives words' lengths. It returns None for the word `none`, and raises on `boom`."""

    log: Path
    identity: str = "one"
    cacheable: bool = True
    moody: bool = False
    """Its column `mates` depends on the batch, as a real parser's floats may."""
    raises: dict = field(default_factory=lambda: {"boom": ValueError("cannot parse boom")})
    dies_at: str | None = None
    """The word at which it kills its own process, once."""
    loads_beside: int = 0
    """It waits for so many other workers, so that a quick one cannot take all the work."""

    @property
    def task(self):
        settings = {"model": self.identity}
        return SentenceTask(
            "measure", self.identity, settings, LENGTHS, self.load, cacheable=self.cacheable
        )

    def load(self, device):
        self._record(load=os.getpid(), gpus=os.environ.get("CUDA_VISIBLE_DEVICES"))
        deadline = time.monotonic() + 120
        while self.loads_beside and len(self.events("load")) <= self.loads_beside:
            assert time.monotonic() < deadline
            time.sleep(0.1)
        return self.parse

    def parse(self, rows):
        words = [word for row in rows for word in row["words"]]
        died = self.log.with_suffix(".died")
        if self.dies_at in words and not died.exists():
            died.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        for word in self.raises.keys() & words:
            raise self.raises[word]
        self._record(batch=[" ".join(row["words"]) for row in rows])
        mates = sum(i * sum(word.encode()) for i, word in enumerate(words)) if self.moody else 1
        return [
            None
            if "none" in row["words"]
            else {"lengths": [len(word) for word in row["words"]], "mates": mates / 7}
            for row in rows
        ]

    def _record(self, **event):
        with self.log.open("a") as file:
            file.write(json.dumps(event) + "\n")

    def events(self, kind):
        lines = self.log.read_text().splitlines() if self.log.exists() else []
        return [event for event in map(json.loads, lines) if kind in event]

    def parsed(self):
        return sorted(sentence for event in self.events("batch") for sentence in event["batch"])

    def forget(self):
        self.log.unlink(missing_ok=True)


def corpus(count, start=0):
    """Distinct sentences of 2 to 41 words."""
    return [f"s{n} " + " ".join(["word"] * (1 + n * 7 % 40)) for n in range(start, start + count)]


def rows_of(sentences):
    return [{"id": number, "words": text.split()} for number, text in enumerate(sentences)]


def write_sentences(sentences, split="train", folder=Path("sentences"), per_shard=50):
    rows = rows_of(sentences)
    for stale in (folder / split).glob("*"):
        stale.unlink()
    for index, start in enumerate(range(0, len(rows), per_shard)):
        table = pa.Table.from_pylist(rows[start : start + per_shard], SENTENCES)
        shards.write_shard(folder / split / f"{index:05d}.arrow", table, INGEST)
    write_checksums(folder)


def run(task, out="out", inputs=("sentences",), **settings):
    stage = SentenceStage(Path(out), LENGTHS, lambda *_: task, [Path(path) for path in inputs])
    return run_stage("measure", stage, task, RunnerSettings(**{"chunk_sentences": 10} | settings))


def lengths_in(out="out", split="train"):
    return shards.open_split(Path(out), split)["lengths"].to_pylist()


def true_lengths(sentences):
    return [
        None if {"none", "boom"} & set(text.split()) else [len(word) for word in text.split()]
        for text in sentences
    ]


def files_in(folder):
    paths = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
