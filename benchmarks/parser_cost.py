"""The bundled parser's CPU time, for each view and for all three, beside another commit's.

`python -m benchmarks.parser_cost COMMIT` parses the Rest14 and Laptop14 test sentences as `analyze`
does, from words that are already split. Each side has a process with one thread; they take turns.
"""

import io
import json
import multiprocessing
import os
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path
from typing import Annotated, Any

import typer

_ROOT = Path(__file__).parents[1]
_TEST_SETS = ("semeval14/Restaurants_Test_Gold.xml", "semeval14/Laptops_Test_Gold.xml")
_VIEWS = ("dependency", "constituency", "amr")
_JOBS = {view: (view,) for view in _VIEWS} | {"all": _VIEWS}


def main(
    commit: Annotated[str, typer.Argument(help="The code to compare with.")],
    mirror: Annotated[Path, typer.Option(envvar="CMVFUSE_DATA_MIRROR")],
    rounds: int = 3,
) -> None:
    os.environ["OMP_NUM_THREADS"] = "1"
    archive = subprocess.check_output(["git", "archive", commit], cwd=_ROOT)
    with tempfile.TemporaryDirectory() as folder, tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        tar.extractall(folder, filter="data")
        with _process_in(Path(folder)) as before, _process_in(_ROOT) as now:
            sides = {commit: before, "now": now}
            taken: dict[str, dict[str, list[float]]] = {side: {} for side in sides}
            for job in [*_JOBS] * (1 + rounds):
                for side, process in sides.items():
                    cost = process.submit(_milliseconds, job, mirror).result()
                    taken[side].setdefault(job, []).append(cost)
    costs = {side: _parsing_costs(jobs) for side, jobs in taken.items()}
    ratios = {job: round(costs["now"]["all"] / cost, 2) for job, cost in costs[commit].items()}
    print(json.dumps({"ms_per_sentence": costs, f"all_now_over_{commit}": ratios}, indent=2))


def _parsing_costs(taken: dict[str, list[float]]) -> dict[str, float]:
    """Medians, without the first round, which loads."""
    return {job: round(statistics.median(costs[1:]), 3) for job, costs in taken.items()}


def _process_in(checkout: Path) -> ProcessPoolExecutor:
    """A process that imports `cmvfuse` from there, which is why this file imports it late."""
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _enter, (checkout,))


def _enter(checkout: Path) -> None:
    sys.path.insert(0, str(checkout / "src"))
    from cmvfuse.system.heap import limit_kernel_cache

    limit_kernel_cache()  # As the command line does.


def _milliseconds(job: str, mirror: Path) -> float:
    analyzer, chunks = _analyzer(job), _chunks(mirror)
    start = time.process_time()
    sentences = sum(len(analyzer.add_views(chunk)) for chunk in chunks)
    return 1000 * (time.process_time() - start) / sentences


@cache
def _analyzer(job: str) -> Any:
    from cmvfuse.pipeline.analysis import Analyzer
    from cmvfuse.settings import Settings

    views = {view: view in _JOBS[job] for view in (*_VIEWS, "knowledge")}
    settings = Settings.model_validate({"views": views, "parse_amr": {"backend": "direct"}})
    return Analyzer(settings, Path(), cache=False, device="cpu")


@cache
def _chunks(mirror: Path) -> list[list[Any]]:
    from cmvfuse.pipeline.analysis import in_chunks
    from cmvfuse.pipeline.ingest.readers import ReadOptions, read_texts
    from cmvfuse.pipeline.ingest.segmentation import sentence_rows

    options = ReadOptions(ignore_labels=True)
    texts = [text for name in _TEST_SETS for text in read_texts(mirror / name, options)]
    return [list(sentence_rows(chunk, "input")) for chunk in in_chunks(texts, early=False)]


if __name__ == "__main__":
    typer.run(main)
