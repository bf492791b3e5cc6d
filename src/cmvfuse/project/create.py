"""`cmvfuse init`: a git and DVC project that runs the installed package."""

import shutil
import subprocess
from pathlib import Path

import yaml
from ruamel.yaml import YAML

from cmvfuse.errors import SettingsError
from cmvfuse.formats import layout
from cmvfuse.project.params_file import write_params
from cmvfuse.project.revisions import REVISIONS, TEMPLATES, installed_revisions, is_source
from cmvfuse.settings import Settings

_FILES = {
    ".dvc/config": "[core]\n    analytics = false\n    check_update = false\n",
    ".dvc/.gitignore": "/config.local\n/tmp\n/cache\n",
    ".dvcignore": ".venv\n*.partial\n/runs\n",
    ".gitignore": f".venv/\n*.partial\n/{layout.CHECKPOINTS}\n/dvc_plots\n/runs\n",
}


def create_project(root: Path) -> bool:
    """Make a project, or bring one up to this release. Returns whether it is new."""
    new = not (root / REVISIONS).exists()
    if new:
        for name in ("dvc.yaml", layout.PARAMS):
            if (root / name).exists():
                raise SettingsError(f"{root / name} exists already", "name another folder.")
        _lay_out(root)
    revisions = yaml.safe_dump(installed_revisions(), sort_keys=False)
    (root / REVISIONS).write_text(f"# Written by `cmvfuse init`.\n{revisions}", encoding="utf-8")
    return new


def _lay_out(root: Path) -> None:
    root.mkdir(parents=True, exist_ok=True)
    subprocess.run(["git", "init", "--quiet"], cwd=root, check=True)
    for name, lines in _FILES.items():
        (root / name).parent.mkdir(exist_ok=True)
        if name != ".dvc/config" or not (root / name).exists():
            with (root / name).open("a", encoding="utf-8") as file:
                file.write(f"\n{lines}" if file.tell() else lines)
    shutil.copytree(TEMPLATES / "data", root / "data", copy_function=_copy_new, dirs_exist_ok=True)
    # In a checkout the template is the checkout's own file, whatever its values are by now.
    defaults = Settings().model_dump(mode="json")
    write_params(TEMPLATES / "params.yaml.in", defaults, root / layout.PARAMS)
    _write_pipeline(root / "dvc.yaml")


def _copy_new(source: str, target: str) -> None:
    if not Path(target).exists():
        shutil.copyfile(source, target)


def _write_pipeline(path: Path) -> None:
    """The checkout's `dvc.yaml`, with a revision in the place of each stage's source."""
    editor = YAML()
    editor.indent(mapping=2, sequence=4, offset=2)
    pipeline = editor.load(TEMPLATES / "dvc.yaml.in")
    for name, stage in pipeline["stages"].items():
        stage["deps"] = [dependency for dependency in stage["deps"] if not is_source(dependency)]
        stage["params"] = [*stage.get("params", []), {REVISIONS.name: [name]}]
    editor.dump(pipeline, path)
