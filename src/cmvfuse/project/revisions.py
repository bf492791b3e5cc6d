"""Outside the checkout DVC has no source files to watch, so it watches their hashes."""

from pathlib import Path

import yaml

from cmvfuse.errors import SettingsError
from cmvfuse.system.files import digest_path, digest_values

REVISIONS = Path("revisions.yaml")
TEMPLATES = Path(__file__).with_name("templates")

_PACKAGE = Path(__file__).parents[1]


def is_source(dependency: str) -> bool:
    return dependency.split("/")[0] in ("pipeline", "model", "src")


def installed_revisions() -> dict[str, str]:
    """For each stage, a hash of the installed code and weights that it depends on."""
    stages = yaml.safe_load((TEMPLATES / "dvc.yaml.in").read_bytes())["stages"]
    sources = {name: list(filter(is_source, stage["deps"])) for name, stage in stages.items()}
    digests = {
        path: digest_path(_PACKAGE / path.removeprefix("src/cmvfuse/"))
        for path in set().union(*sources.values())
    }
    return {name: digest_values([digests[p] for p in paths]) for name, paths in sources.items()}


def check_revisions() -> None:
    """Refuse to record one release's output under another's name."""
    if REVISIONS.exists() and yaml.safe_load(REVISIONS.read_bytes()) != installed_revisions():
        raise SettingsError(
            f"{REVISIONS} was written by another release of cmvfuse",
            "run `cmvfuse init .`, then `dvc repro`, which reruns the stages that changed.",
        )
