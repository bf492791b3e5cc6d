"""What the source imports is declared, and not merely installed along with something else."""

import ast
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions, requires
from pathlib import Path

import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from cmvfuse.formats import layout
from tests import tiny

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
TRAINING = [
    line for line in (ROOT / "requirements-train.txt").read_text().splitlines() if line[0] != "#"
]
PROVIDERS = {
    module: set(map(canonicalize_name, names)) for module, names in packages_distributions().items()
}
WITHOUT_THESE_MODULES = """
import sys
from importlib.machinery import PathFinder
find, hidden = PathFinder.find_spec, set(sys.argv[1:])
PathFinder.find_spec = lambda name, *rest: None if name in hidden else find(name, *rest)
from cmvfuse.cli import app
for stage in ("train", "evaluate"):
    app(["stage", stage], standalone_mode=False)
"""


def names(requirements):
    return {canonicalize_name(Requirement(line).name) for line in requirements}


def undeclared(folders, requirements):
    imported = set()
    for path in (path for folder in folders for path in (ROOT / folder).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.partition(".")[0])
    assert "torch" in imported
    libraries = imported - sys.stdlib_module_names - {"cmvfuse", "benchmarks"}
    return {
        module for module in libraries if not PROVIDERS.get(module, set()) & names(requirements)
    }


def installed_by(requirements):
    found, waiting = set(), [Requirement(line) for line in requirements]
    while waiting:
        parent = waiting.pop()
        for extra in {"", *parent.extras}:
            if (key := (canonicalize_name(parent.name), extra)) not in found:
                found.add(key)
                needed = map(Requirement, requires(parent.name) or [])
                waiting += [
                    r for r in needed if not r.marker or r.marker.evaluate({"extra": extra})
                ]
    return {name for name, _ in found}


def test_every_imported_library_is_a_dependency():
    folders = "src/cmvfuse", "pipeline", "model", "benchmarks"
    # The user's own, and the rival and the browser that benchmarks time.
    assert undeclared(folders, PROJECT["dependencies"]) == {"ray", "polars", "setfit", "playwright"}
    assert "ray" in names(PROJECT["optional-dependencies"]["ray"])


def test_the_training_requirements_name_what_training_imports_as_the_project_does():
    assert undeclared(["model", "src/cmvfuse/nn", "src/cmvfuse/formats"], TRAINING) == set()
    assert set(TRAINING) <= set(PROJECT["dependencies"])


def test_training_runs_with_only_its_requirements(tmp_path, tiny_encoder):
    present = installed_by(TRAINING) | {"cmvfuse"}
    absent = {module for module, providers in PROVIDERS.items() if not providers & present}
    assert {"dvc", "supar", "penman"} <= absent
    settings = tiny.tiny_settings(tiny_encoder).model_dump(mode="json")
    (tiny.write_features(tmp_path) / layout.PARAMS).write_text(yaml.safe_dump(settings))
    subprocess.run([sys.executable, "-c", WITHOUT_THESE_MODULES, *absent], cwd=tmp_path, check=True)
    assert (tmp_path / layout.METRICS).is_file()
