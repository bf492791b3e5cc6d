"""A run that needs only its shards: no DVC, and no parser."""

import gc
import shutil
import traceback
from pathlib import Path

import torch

from benchmarks.grid import ledger
from benchmarks.grid.cells import RUNS, Cell
from cmvfuse.formats import layout
from cmvfuse.model.evaluation import stage as evaluate
from cmvfuse.model.training import stage as training
from cmvfuse.system.progress import note


def train_from_shards(cell: Cell, results: Path, commit: str) -> bool:
    root, settings = RUNS / "work" / cell.name, cell.settings()
    try:
        if not (root / layout.FEATURES).is_symlink():
            (root / layout.FEATURES).parent.mkdir(parents=True, exist_ok=True)
            (root / layout.FEATURES).symlink_to(cell.shards.resolve())
        training.run(settings, root)
        evaluate.run(settings, root)
        ledger.add_entries(list(ledger.entries_of(cell, root, commit)), results)
    except Exception:  # The other runs go on.
        note(f"{cell.name} failed:\n{traceback.format_exc()}")
        return False
    finally:
        gc.collect()
        torch.cuda.empty_cache()
    if settings.train.store != "adapter":
        shutil.rmtree(root / layout.TRAINED)
    return True
