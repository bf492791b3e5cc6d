"""`dvc.yaml` against the code that each stage imports."""

import grimp
import pytest
import yaml

from cmvfuse.cli.stage import STAGES
from cmvfuse.project.revisions import stage_sources
from cmvfuse.views import VIEW_OF_STAGE, VIEWS
from tests.conftest import ROOT

DECIDE_NO_OUTPUT = {
    # Messages, memory, downloads that are checked by hash, and the process's life.
    *("errors", "system.progress", "system.heap", "system.fetching", "system.process"),
    # Reading params.yaml, whose values DVC watches, and finding paths and stages by name.
    *("settings", "settings.base", "formats.layout", "views"),
    "project.revisions",  # It only names the cache's keys and the checkpoints.
}


@pytest.fixture(scope="module")
def graph():
    return grimp.build_graph("cmvfuse", cache_dir=None)


def imported_files(graph, stage):
    named = [STAGES[stage]]
    if stage in VIEW_OF_STAGE:
        named.append(VIEW_OF_STAGE[stage].stages[stage])
    elif stage == "build_features":
        named += [name for view in VIEWS for name in view.stages.values()]
    elif stage in ("train", "evaluate"):
        named += [view.graph for view in VIEWS if view.graph]
    waiting, found = [name.partition(":")[0] for name in named], set()
    while waiting:
        module = waiting.pop()
        if module not in found and module.removeprefix("cmvfuse.") not in DECIDE_NO_OUTPUT:
            found.add(module)
            waiting += graph.find_modules_directly_imported_by(module)
    paths = (ROOT / "src" / module.replace(".", "/") for module in found)
    return {
        (path / "__init__.py" if path.is_dir() else path.with_suffix(".py")).resolve()
        for path in paths
    }


@pytest.mark.parametrize("stage", STAGES)
def test_a_stage_watches_the_code_that_it_imports_and_no_other(graph, stage):
    files, sources = imported_files(graph, stage), [ROOT / path for path in stage_sources()[stage]]
    assert [file for file in files if not any(map(file.is_relative_to, sources))] == []
    unused = [path for path in sources if not any(file.is_relative_to(path) for file in files)]
    assert [
        path for path in unused if path.name != "views.py" and path.parent.name != "bundled"
    ] == []


def test_every_bundled_model_is_watched():
    watched = {path for paths in stage_sources().values() for path in paths}
    folders = (ROOT / "src/cmvfuse/bundled").iterdir()
    assert {folder.relative_to(ROOT).as_posix() for folder in folders} <= watched


def test_the_rebuilding_pipeline_names_code_that_exists():
    stages = yaml.safe_load((ROOT / "rebuild/dvc.yaml").read_bytes())["stages"].values()
    for stage in (each.get("do", each) for each in stages):
        folder = ROOT / "rebuild" / stage.get("wdir", ".")
        assert all((folder / path).exists() for path in stage["deps"] if "out/" not in path), stage
