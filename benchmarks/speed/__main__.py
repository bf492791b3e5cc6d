"""Aspects per second on Rest14, for the stock baseline and for us, on the same threads."""

import importlib.util
import json
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pyarrow as pa
import typer

import cmvfuse
from benchmarks.grid.cells import Cell
from benchmarks.speed import ours, stock
from benchmarks.speed.clock import median_seconds, peak_flops, seconds, warm_seconds
from cmvfuse.formats.shards import open_split
from cmvfuse.model.prediction.aspects import predict_aspects
from cmvfuse.model.prediction.inference import ready_to_predict
from cmvfuse.nn.hardware import best_device, describe
from cmvfuse.settings import Settings
from cmvfuse.system.progress import note

_BASELINES = {"stock": False, "stock, sorted by length": True}
_CPU_SENTENCES = 800
"""A CPU trains on this many sentences, drawn at random; a GPU on all of them."""


class Bench:
    def __init__(self, random_weights: Path | None) -> None:
        self.random_weights = random_weights
        self.figures: dict[str, Any] = {"hardware": describe(best_device())}
        self.train, self.dev, self.test = (self.split("paper", s) for s in ("train", "dev", "test"))

    def split(self, recipe: str, name: str) -> pa.Table:
        table = open_split(Cell(recipe, "rest14").shards, name)
        if name == "train" and best_device().type == "cpu":
            return table.take(
                np.sort(np.random.default_rng(0).permutation(len(table))[:_CPU_SENTENCES])
            )
        return table

    def encoder(self, name: str) -> str:
        return str(self.random_weights / name) if self.random_weights else name

    def model(self, recipe: str, **changes: Any) -> Any:
        cell = Cell(recipe, "rest14")
        changes["network.encoder"] = self.encoder(cell.settings().network.encoder)
        settings: Settings = Cell(recipe, "rest14", changes=changes).settings()
        return ours.untrained(settings, cell.shards)

    def record(self, job: str, who: str, aspects: int, taken: float, **more: float) -> None:
        rates = self.figures.setdefault(job, {})
        rate = aspects / taken
        ratio = rate / rates["stock"]["aspects_per_second"] if "stock" in rates else 1
        figures = {"aspects_per_second": rate, "times_stock": ratio, "seconds": taken, **more}
        rates[who] = {name: round(value, 2) for name, value in figures.items()}
        note(f"{job}, {who}: {rates[who]}")

    def training(self) -> None:
        pairs, peak = stock.pairs_of(self.train), peak_flops()
        self.figures["peak_tflops"] = round(peak / 1e12, 2)
        for who, sort in _BASELINES.items():
            baseline = stock.Stock(self.encoder(stock.ENCODER), sort=sort)
            self.record(
                "training", who, len(pairs), warm_seconds(partial(baseline.train_epoch, pairs))
            )
        for recipe in ("paper", "fast"):
            model = self.model(recipe, **{"train.epochs": 3 if best_device().type == "cuda" else 2})
            ends, trainer = ours.epoch_ends(model, self.split(recipe, "train"), [])
            taken = ends[-1] - ends[-2]
            share = ours.useful_flops(model, trainer.sampler.windows) / taken / peak
            self.record("training", recipe, trainer.sampler.aspects, taken, share_of_peak=share)

    def prediction(self) -> None:
        pairs, table = stock.pairs_of(self.test), self.split("fast", "test")
        jobs: dict[str, Callable[[], object]] = {
            who: partial(stock.Stock(self.encoder(stock.ENCODER), sort=sort).predict, pairs)
            for who, sort in _BASELINES.items()
        }
        model = ready_to_predict(self.model("fast"))
        jobs["fast, from shards"] = partial(predict_aspects, model, table, extract=False)
        if importlib.util.find_spec("supar") and not self.random_weights:
            terms: dict[str, list[str]] = {}
            for sentence, term, _ in pairs:
                terms.setdefault(sentence, []).append(term)
            predict = cmvfuse.load().predict  # Keeps no cache, so each run parses everything.
            jobs["ready model, from raw text"] = partial(predict, list(terms), [*terms.values()])
            singles = [seconds(partial(predict, text)) for text in list(terms)[:100]]
            median, slow = (round(1000 * taken) for taken in np.percentile(singles, [50, 95]))
            self.figures["one_sentence_ms"] = {"median": median, "95th percentile": slow}
        for who, taken in median_seconds(jobs).items():
            self.record("prediction", who, len(pairs), taken)

    def whole_run(self) -> None:
        """The paper's 15 epochs, with the dev and test sets predicted after each, from cold."""
        pairs, scored = stock.pairs_of(self.train), [self.dev, self.test]
        baseline = stock.Stock(self.encoder(stock.ENCODER), sort=False)
        asked = [pair for split in scored for pair in stock.pairs_of(split)]
        taken = seconds(
            lambda: [(baseline.train_epoch(pairs), baseline.predict(asked)) for _ in range(15)]
        )
        self.record("15 epochs", "stock", 15 * len(pairs), taken)
        ends, _ = ours.epoch_ends(self.model("paper"), self.train, scored)
        self.record("15 epochs", "paper", 15 * len(pairs), ends[-1])


def main(
    jobs: Annotated[
        list[str] | None, typer.Argument(help="training, prediction, whole_run")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="Write the figures here, as JSON.")] = None,
    random_weights: Annotated[
        bool, typer.Option(help="Use encoders of the real shape, from their config files alone.")
    ] = False,
) -> None:
    for cell in (Cell("paper", "rest14"), Cell("fast", "rest14")):
        if not cell.shards.exists():
            from benchmarks.grid.project import build_shards  # Needs DVC and the parsers.

            build_shards(cell)
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(_random_encoders(Path(folder)) if random_weights else None)
        on_gpu = ["whole_run"] if best_device().type == "cuda" else []
        # Our trainer tunes the process's heap, so it comes after the others.
        for job in jobs or ["prediction", "training", *on_gpu]:
            getattr(bench, job)()
    text = json.dumps(bench.figures | {"random_weights": random_weights}, indent=2)
    print(text)
    if out:
        out.write_text(text + "\n")


def _random_encoders(folder: Path) -> Path:
    from transformers import AutoConfig, AutoModel, AutoTokenizer

    for name in (stock.ENCODER, Cell("fast", "rest14").settings().network.encoder):
        AutoModel.from_config(AutoConfig.from_pretrained(name)).save_pretrained(folder / name)
        AutoTokenizer.from_pretrained(name).save_pretrained(folder / name)
    return folder


if __name__ == "__main__":
    typer.run(main)
