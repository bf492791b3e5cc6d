"""cmvfuse against stock BERT with sorted batches, on Rest14, in one process on the same threads."""

import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from cmvfuse.system.heap import limit_kernel_cache
from cmvfuse.system.process import spin_briefly


class Job(StrEnum):
    first_answer = "first_answer"
    prediction = "prediction"
    training = "training"  # Our trainer tunes the process's heap, so it comes after those.
    whole_run = "whole_run"


def main(
    jobs: Annotated[
        list[Job] | None, typer.Argument(help="By default all, but whole_run only on a GPU.")
    ] = None,
    models: Annotated[
        list[str] | None, typer.Option("--model", help="By default, ready and small.")
    ] = None,
    cpu_time: Annotated[
        bool, typer.Option(help="For a busy machine, with OMP_NUM_THREADS=1.")
    ] = False,
    out: Annotated[Path | None, typer.Option(help="Write the figures here, as JSON.")] = None,
) -> None:
    limit_kernel_cache()  # As the command line does, before torch is imported.
    spin_briefly()
    from benchmarks.speed.bench import Bench

    bench = Bench(models or ["ready", "small"], cpu_time=cpu_time)
    for job in jobs or [job for job in Job if bench.on_gpu or job is not Job.whole_run]:
        getattr(bench, job)()
    text = json.dumps(bench.figures, indent=2)
    print(text)
    if out:
        out.write_text(text + "\n")


if __name__ == "__main__":
    typer.run(main)
