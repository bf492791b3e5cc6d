"""The runs that `tables.yaml` asks for."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from cmvfuse.errors import SettingsError
from cmvfuse.project.recipes import Changes, recipe_settings
from cmvfuse.settings import Settings
from cmvfuse.system.files import digest_values

RUNS = Path("runs")
TABLES = Path(__file__).with_name("tables.yaml")

_TRAINING_ONLY = {"views", "network", "train", "runner"}


@dataclass(frozen=True)
class Cell:
    """One training run."""

    recipe: str
    dataset: str
    seed: int = 0
    variant: str = ""
    changes: Changes = field(default_factory=dict)

    @property
    def name(self) -> str:
        return "_".join(filter(None, (self.recipe, self.variant, self.dataset, str(self.seed))))

    def settings(self) -> Settings:
        return recipe_settings(self.recipe, self.dataset, {"train.seed": self.seed} | self.changes)

    @property
    def digest(self) -> str:
        """Of its settings. A recorded run with another digest followed another recipe."""
        return digest_values(self.settings().model_dump(mode="json", exclude={"runner"}))[:8]

    @property
    def shards(self) -> Path:
        """The shards, with every view, of all the runs that differ only in training."""
        shaping = self.settings().model_dump(mode="json", exclude=_TRAINING_ONLY)
        return RUNS / "shards" / f"{self.dataset}-{digest_values(shaping)[:8]}"


def read_cells(tables: Iterable[str], path: Path = TABLES) -> list[Cell]:
    """The runs of the named tables, or of all, each once."""
    grids = yaml.safe_load(path.read_bytes())
    cells = {}
    for table in list(tables) or grids:
        if table not in grids:
            raise SettingsError(f"there is no table {table}", f"name one of {', '.join(grids)}.")
        for grid in grids[table]:
            for variant, changes in grid.get("variants", {"": {}}).items():
                for dataset in grid["datasets"]:
                    for seed in range(grid["seeds"]):
                        merged = grid.get("changes", {}) | changes
                        cell = Cell(grid["recipe"], dataset, seed, variant, merged)
                        cells[cell.name] = cell
    return list(cells.values())
