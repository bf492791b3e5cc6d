"""Where a project keeps things, relative to its root. `dvc.yaml` names the same paths."""

from pathlib import Path

PARAMS = Path("params.yaml")
DATASETS = Path("data/datasets")
NO_PATH = Path("data/none")
"""What a `path` setting holds when it is unused: DVC needs every dependency to exist."""

SENTENCES = Path("data/sentences")
DEPENDENCY = Path("data/dependency")
CONSTITUENCY = Path("data/constituency")
AMR = Path("data/amr")
ALIGNMENT = Path("data/alignment")
KNOWLEDGE_TABLE = Path("data/knowledge_table")
KNOWLEDGE = Path("data/knowledge")
FEATURES = Path("data/features")
LINKS = Path("data/links")
TRAINED = Path("trained")
REPORTS = Path("reports")
METRICS = Path("metrics.json")
CHECKPOINTS = Path(".checkpoints")

TABLE_COPY = "knowledge_table"
"""The knowledge table's name beside the shards, and in a model folder."""

BUNDLED = Path(__file__).parents[1] / "bundled"
"""The models that ship inside the package, a folder each."""
READY_MODELS = {name: BUNDLED / name for name in ("ready", "small")}


def is_bundled(folder: Path) -> bool:
    return folder.resolve().is_relative_to(BUNDLED.resolve())
