"""`cmvfuse init`: a git and DVC project that runs the installed package."""

import shutil
import subprocess
import sys
from pathlib import Path

from cmvfuse.errors import SettingsError
from cmvfuse.formats import layout
from cmvfuse.project.editing import editing_yaml, write_params
from cmvfuse.project.outputs import check_outputs_are_free
from cmvfuse.project.revisions import (
    REVISIONS,
    TEMPLATES,
    installed_revisions,
    stage_sources,
    template_stages,
)
from cmvfuse.settings import Settings

_OWN_REVISIONS = "# Written by `cmvfuse init`.\n"
_REVIEW_FILES = "csv tsv xlsx xls jsonl ndjson parquet xml gz zip conllu html".split()  # noqa: SIM905
_IGNORED = {
    ".dvc/.gitignore": ["/config.local", "/tmp", "/cache"],
    ".dvcignore": [".venv", "*.partial", "/runs"],
    ".gitignore": [
        *(".venv/", "*.partial", f"/{layout.CHECKPOINTS}", "/dvc_plots", "/runs"),
        "# Reviews, and results that quote them, stay out of git. Share one with `dvc add`.",
        *(f"*.{ending}" for ending in _REVIEW_FILES),
    ],
}


def create_project(root: Path) -> bool:
    """Make a project, or bring one up to this release. Returns whether it is new."""
    revisions = root / REVISIONS
    new = not (revisions.is_file() and revisions.read_bytes().startswith(_OWN_REVISIONS.encode()))
    if new:
        for name in ("dvc.yaml", layout.PARAMS, REVISIONS):
            if (root / name).exists():
                raise SettingsError(f"{root / name} exists already", "name another folder.")
        check_outputs_are_free(root)
    if tracked := next((root / layout.DATASETS).rglob("*.dvc"), None):
        raise SettingsError(
            f"{tracked} is in the way, since DVC is to track all of {layout.DATASETS}",
            f"run `dvc pull {tracked}` and `dvc remove {tracked}`, which keeps the data.",
        )
    _lay_out(root)
    if new:
        # In a checkout the template is the checkout's own file, whatever its values are by now.
        shutil.copyfile(TEMPLATES / "params.yaml.in", root / layout.PARAMS)
        write_params(root / layout.PARAMS, Settings().model_dump(mode="json"))
    _write_pipeline(root / "dvc.yaml")
    lines = (f"{stage}: '{revision}'\n" for stage, revision in installed_revisions().items())
    revisions.write_text(_OWN_REVISIONS + "".join(lines), encoding="utf-8")
    _track_datasets(root)
    return new


def _lay_out(root: Path) -> None:
    """Add what is missing, and change nothing that is there."""
    (root / ".dvc").mkdir(parents=True, exist_ok=True)
    subprocess.run(["git", "init", "--quiet"], cwd=root, check=True)
    if not (root / ".dvc/config").exists():
        (root / ".dvc/config").write_text(
            "[core]\n    analytics = false\n    check_update = false\n"
        )
    for name, wanted in _IGNORED.items():
        present = (root / name).read_bytes().splitlines() if (root / name).exists() else []
        lines = present + [line.encode() for line in wanted if line.encode() not in present]
        (root / name).write_bytes(b"\n".join([*lines, b""]))
    # Once DVC tracks the data sets, a clone gets them from its remote.
    skipped = [layout.DATASETS.name] if _tracking_file(root).exists() else []
    shutil.copytree(
        TEMPLATES / "data",
        root / "data",
        ignore=shutil.ignore_patterns(*skipped),
        copy_function=lambda source, target: (
            Path(target).exists() or shutil.copyfile(source, target)
        ),
        dirs_exist_ok=True,
    )


def _write_pipeline(path: Path) -> None:
    """The checkout's `dvc.yaml`, with a revision in the place of each stage's source.

    What a project has added to its own stays.
    """
    if not path.exists():
        shutil.copyfile(TEMPLATES / "dvc.yaml.in", path)
    with editing_yaml(path) as pipeline:
        for name, template in template_stages().items():
            stage = pipeline["stages"].setdefault(name, {"cmd": template["cmd"]})
            wanted = template | {"params": [*template.get("params", []), {REVISIONS.name: [name]}]}
            for key in ("params", "deps", "outs", "metrics"):
                entries = stage.setdefault(key, []) if key in wanted else []
                entries.extend(entry for entry in wanted.get(key, []) if entry not in entries)
            stage["deps"] = [entry for entry in stage["deps"] if entry not in stage_sources()[name]]


def _tracking_file(root: Path) -> Path:
    return root / layout.DATASETS.with_suffix(".dvc")


def _track_datasets(root: Path) -> None:
    """Hand the data sets to DVC, so that they go to its remote and never into git."""
    if not _tracking_file(root).exists():
        untrack = ["git", "rm", "-r", "--cached", "--force", "--quiet", "--ignore-unmatch"]
        for command in (untrack, [sys.executable, "-m", "dvc", "add"]):
            done = subprocess.run([*command, layout.DATASETS], cwd=root, capture_output=True)
            if done.returncode:
                raise SettingsError(
                    f"DVC cannot track {root / layout.DATASETS}: {done.stderr.decode().strip()}",
                    "mend that, and run this again.",
                )
