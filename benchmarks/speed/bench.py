"""The jobs. Each records a row for the baseline, and then ours as multiples of it."""

import statistics
import sys
from functools import cached_property, partial
from typing import Any

import numpy as np
import pyarrow as pa

import cmvfuse
from benchmarks.speed import ours, stock
from benchmarks.speed.clock import Clock
from cmvfuse.formats.layout import is_bundled
from cmvfuse.formats.records import Text
from cmvfuse.model.folder import find_model
from cmvfuse.nn.hardware import best_device, describe, has_fast_bf16
from cmvfuse.nn.precision import choose_precision
from cmvfuse.pipeline.ingest.datasets import find_files
from cmvfuse.pipeline.ingest.readers import read_texts
from cmvfuse.settings import Settings
from cmvfuse.system.progress import note

_BASELINE = "stock BERT, sorted"
_ROUNDS = 3
_TEXT, _ASPECT = "The pizza was delicious, but the service was slow.", "service"
_CPU_EVERY_BATCH, _CPU_EVERY_TEXT = 14, 10
"""A CPU trains on an even sample of the set: of the baseline's batches, and of our texts."""
_GPU_REVIEWS = 20_000
_PAPER_EPOCHS = 15


def rest14(split: str) -> list[Text]:
    """Its sentences that have aspects."""
    path = find_files("rest14", Settings().ingest)[split].path
    return [text for text in read_texts(path) if text.aspects]


class Bench:
    def __init__(self, models: list[str], *, cpu_time: bool) -> None:
        device = best_device()
        self.models, self.clock, self.on_gpu = models, Clock(cpu_time), device.type == "cuda"
        self.figures: dict[str, Any] = {
            "hardware": describe(device),
            "clock": "CPU time" if cpu_time else "wall",
            "precision": {
                "baseline, and all training": "bf16" if has_fast_bf16(device) else "fp32",
                "parser": choose_precision(device, int8=True),
            },
        }
        for model in models:
            measured = is_bundled(find_model(model))
            self.figures["precision"][model] = choose_precision(device, int8=measured or None)
        self.train, self.test = rest14("train"), rest14("test")

    def record(self, job: str, who: str, aspects: int, taken: float, **more: float) -> None:
        rates, rate = self.figures.setdefault(job, {}), aspects / taken
        baseline = rates[_BASELINE]["aspects_per_second"] if rates else rate
        figures = {"aspects_per_second": rate, "times_baseline": rate / baseline, **more}
        rates[who] = {name: round(value, 2) for name, value in figures.items()}
        note(f"{job}, {who}: {rates[who]}")

    def first_answer(self) -> None:
        """From the start of a new process to its first line."""
        commands = {_BASELINE: stock.first_answer_command(_TEXT, _ASPECT)}
        for model in self.models:
            commands[model] = [sys.executable, "-m", "cmvfuse", "predict", "--model", model]
            commands[model] += ["--text", _TEXT, "--aspect", _ASPECT]
        rounds = [list(map(self.clock.first_line, commands.values())) for _ in range(_ROUNDS)]
        medians = dict(zip(commands, np.median(rounds, axis=0).tolist(), strict=True))
        self.figures["first_answer"] = rows = {
            who: {
                "seconds": round(taken, 2),
                "times_baseline": round(taken / medians[_BASELINE], 2),
            }
            for who, taken in medians.items()
        }
        note(f"first_answer: {rows}")

    def prediction(self) -> None:
        """The test set from raw text, with no cache. The sides take turns, so drift hits all.

        On a CPU the baseline does every third of its batches in each round, and so the set once.
        """
        pairs, baseline = stock.pairs_of(self.test), stock.Stock()
        texts = [text.text for text in self.test]
        spans = [[(aspect.start, aspect.end) for aspect in text.aspects] for text in self.test]
        predictors = {model: cmvfuse.load(model) for model in self.models}
        warm = None if self.on_gpu else 32
        baseline.predict(pairs[:warm])
        for predictor in predictors.values():
            predictor.predict(texts[:warm], spans[:warm])
        shares = 1 if self.on_gpu else _ROUNDS
        taken: dict[str, list[float]] = {who: [] for who in (_BASELINE, *predictors)}
        for turn in range(_ROUNDS):
            share = slice(turn % shares, None, shares)
            taken[_BASELINE].append(self.clock.seconds(partial(baseline.predict, pairs, share)))
            for model, predictor in predictors.items():
                taken[model].append(self.clock.seconds(partial(predictor.predict, texts, spans)))
        self.record("prediction", _BASELINE, len(pairs), shares * statistics.mean(taken[_BASELINE]))
        for model, predictor in predictors.items():
            mean = statistics.mean(taken[model])
            singles = [self.clock.seconds(partial(predictor.predict, text)) for text in texts[::15]]
            more = {"texts_per_second": len(texts) / mean}
            more["one_text_ms"] = 1000 * statistics.median(singles)
            if self.on_gpu:
                many = ours.distinct([*self.train, *self.test], _GPU_REVIEWS)
                seconds = self.clock.seconds(partial(predictor.predict, many))
                more["texts_per_second_in_bulk"] = len(many) / seconds
            self.record("prediction", model, len(pairs), mean, **more)

    def training(self) -> None:
        """An epoch after the first steps. Our side's parsing is done before, as its stages are."""
        pairs, baseline = stock.pairs_of(self.train), stock.Stock()
        every = 1 if self.on_gpu else _CPU_EVERY_BATCH
        share = slice(every // 2, None, every)
        baseline.train(pairs, share if self.on_gpu else slice(1))
        start = self.clock.now()
        aspects = baseline.train(pairs, share)
        self.record("training", _BASELINE, aspects, self.clock.now() - start)
        del baseline
        for recipe in ("fast", "small", "paper") if self.on_gpu else ("fast", "small"):
            epochs = 3 if self.on_gpu else 2
            ends, aspects = ours.epoch_ends(self.clock, recipe, epochs, self._features, [])
            self.record("training", recipe, aspects, ends[-1] - ends[-2])

    def whole_run(self) -> None:
        """The paper's epochs from cold, with the test set predicted after each."""
        pairs, asked, baseline = *map(stock.pairs_of, (self.train, self.test)), stock.Stock()
        taken = self.clock.seconds(
            lambda: [(baseline.train(pairs), baseline.predict(asked)) for _ in range(_PAPER_EPOCHS)]
        )
        self.record("whole_run", _BASELINE, _PAPER_EPOCHS * len(pairs), taken, seconds=taken)
        scored = [ours.features_of(self.test)]
        ends, aspects = ours.epoch_ends(self.clock, "paper", _PAPER_EPOCHS, self._features, scored)
        self.record("whole_run", "paper", _PAPER_EPOCHS * aspects, ends[-1], seconds=ends[-1])

    @cached_property
    def _features(self) -> pa.Table:
        def kind(text: Text) -> tuple[int, int]:
            return len(text.aspects), len(text.text)

        every = 1 if self.on_gpu else _CPU_EVERY_TEXT
        return ours.features_of(sorted(self.train, key=kind)[every // 2 :: every])
