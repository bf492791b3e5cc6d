import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml
from typer.testing import CliRunner

from cmvfuse.cli import app
from cmvfuse.cli.project import use
from cmvfuse.cli.stage import STAGES, stage
from cmvfuse.errors import SettingsError
from cmvfuse.formats import layout
from cmvfuse.formats.knowledge_table import KnowledgeTable
from cmvfuse.project import revisions
from cmvfuse.project.create import create_project
from cmvfuse.project.editing import editing_yaml, write_params
from cmvfuse.settings import Settings, load_settings
from tests.conftest import ROOT
from tests.pipeline.runner.toy import files_in
from tests.team.people import Person, stages_run


@pytest.fixture
def project(tmp_path, monkeypatch):
    create_project(tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def user(project):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return Person(project, os.environ | {"PATH": path})


def comments(text):
    return [line.partition("#")[2] for line in text.splitlines() if "#" in line]


def keys(values):
    return {key: keys(value) for key, value in values.items()} if isinstance(values, dict) else None


def test_params_yaml_shows_every_setting():
    written = yaml.safe_load((ROOT / layout.PARAMS).read_bytes())
    assert keys(written) == keys(load_settings(ROOT / layout.PARAMS).model_dump(mode="json"))


def test_use_writes_the_papers_settings_and_keeps_the_comments(project):
    use("paper", "laptop14")
    settings, text = load_settings(), layout.PARAMS.read_text()
    assert (settings.dataset, settings.train.epochs, settings.train.losses.beta) == (
        "laptop14",
        15,
        0.2,
    )
    assert dict(settings.network.layers) == {
        "amr": 8,
        "dependency": 2,
        "constituency": 6,
        "semantic": 8,
    }
    assert yaml.safe_load(text)["train"]["learning_rate"] == 2e-5
    assert comments(text) == comments((ROOT / layout.PARAMS).read_text())


def test_use_lists_what_it_changed_and_nothing_else(project, capsys):
    capsys.readouterr()
    use("small")
    lines = capsys.readouterr().out.splitlines()
    assert {"train.epochs: 5 -> 8", "train.losses.tagger: 1.0 -> 4.0"} < set(lines)
    assert not any(line.startswith("network.encoder") for line in lines)
    use("small")
    assert capsys.readouterr().out.splitlines() == lines[-1:]


def test_starting_from_a_model_brings_its_parsers_and_its_knowledge_table(project):
    use("quick", start_from="ready")
    settings = load_settings()
    assert (settings.train.start_from, settings.parse_amr.backend) == ("ready", "direct")
    stage("train_knowledge")
    own = KnowledgeTable.load(layout.READY_MODELS["ready"] / layout.TABLE_COPY)
    taken = KnowledgeTable.load(layout.KNOWLEDGE_TABLE)
    assert taken.words == own.words and (taken.vectors == own.vectors).all()
    use("quick")
    assert load_settings() == Settings()


def test_the_version_is_the_projects():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert CliRunner().invoke(app, ["--version"]).output == f"cmvfuse {version}\n"


@pytest.mark.parametrize("recipe", ["paper", "fast", "small", "best"])
def test_a_recipe_leaves_nothing_behind_but_keeps_the_users_own_settings(project, recipe):
    layout.PARAMS.write_text(
        layout.PARAMS.read_text().replace("columns: {}", "columns: {text: Body}")
    )
    before = load_settings()
    use(recipe, "rest14")
    use("quick", "sample")
    assert load_settings() == before != Settings()


def test_values_are_replaced_however_the_file_was_laid_out(tmp_path):
    path = tmp_path / "params.yaml"
    path.write_text(
        "ingest:\n  pool:\n  - mams\n  - twitter\n  labels: {0: negative}  # Ours.\n"
        "train:\n  side_sources:\n    mams: 0.5\n  start_from:  # Later.\n",
        encoding="utf-8-sig",
    )
    changes = {"ingest.pool": [], "train.side_sources": {}, "train.start_from": "a: b"}
    write_params(path, changes | {"train.epochs": 3, "network.width": 64})
    assert yaml.safe_load(path.read_bytes()) == {
        "ingest": {"pool": [], "labels": {0: "negative"}},
        "train": {"side_sources": {}, "start_from": "a: b", "epochs": 3},
        "network": {"width": 64},
    }
    assert comments(path.read_text()) == [" Ours.", " Later."]


def test_mistakes_are_named_and_change_nothing(project):
    before = layout.PARAMS.read_text()
    with pytest.raises(SettingsError, match="quick, paper, fast, small, best"):
        use("quik", None)
    with pytest.raises(SettingsError, match="laptop14, mams, rest14"):
        use("quick", "rest15")
    assert layout.PARAMS.read_text() == before
    layout.PARAMS.write_text(before.replace("batch_size", "bach_size"))
    result = subprocess.run(
        [sys.executable, "-m", "cmvfuse", "stage", "ingest"], capture_output=True, text=True
    )
    assert result.returncode == 2
    assert (
        result.stderr
        == "error: params.yaml: train.bach_size is not a setting. Did you mean batch_size?\n"
    )


def test_a_project_watches_revisions_in_the_place_of_source(project):
    stages = yaml.safe_load(Path("dvc.yaml").read_bytes())["stages"]
    assert stages.keys() == STAGES.keys()
    for name, entry in stages.items():
        assert entry["params"][-1] == {"revisions.yaml": [name]}
        assert all(path.startswith(("data/", "${", "trained")) for path in entry["deps"])


def test_an_upgrade_is_noticed_and_changes_only_its_own_stages(project, monkeypatch):
    before, digest = revisions.installed_revisions(), revisions._source_digest
    monkeypatch.setattr(
        revisions, "_source_digest", lambda path: digest(path) * (1 + (path == "model"))
    )
    with pytest.raises(SettingsError, match="cmvfuse init"):
        revisions.check_revisions()
    use("fast", None)
    assert not create_project(project)
    revisions.check_revisions()
    after = yaml.safe_load(revisions.REVISIONS.read_bytes())
    assert [stage for stage in before if before[stage] != after[stage]] == ["train", "evaluate"]
    assert load_settings().network.extract_aspects


def test_init_overwrites_nothing_of_the_users(tmp_path):
    (tmp_path / "data/datasets/sample").mkdir(parents=True)
    (tmp_path / "data/datasets/sample/train.jsonl").write_text("mine")
    (tmp_path / ".gitignore").write_text("secrets")
    (tmp_path / "params.yaml").write_text("mine: 1")
    with pytest.raises(SettingsError, match="exists already"):
        create_project(tmp_path)
    (tmp_path / "params.yaml").unlink()
    create_project(tmp_path)
    assert (tmp_path / "data/datasets/sample/train.jsonl").read_text() == "mine"
    assert (tmp_path / ".gitignore").read_text().startswith("secrets\n")


@pytest.mark.parametrize(
    "path", ["trained/notes.txt", "data/sentences/mine.txt", "metrics.json", "revisions.yaml"]
)
def test_init_refuses_a_folder_with_files_that_would_be_lost(tmp_path, path):
    (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / path).write_text("mine: 1")
    with pytest.raises(SettingsError, match=path.split("/")[0]):
        create_project(tmp_path)
    assert files_in(tmp_path) == {path: b"mine: 1"}


def test_an_upgrade_adds_what_is_new_and_takes_the_data_out_of_git(project):
    wanted = yaml.safe_load(Path("dvc.yaml").read_bytes())["stages"]
    with editing_yaml(Path("dvc.yaml")) as pipeline:
        del pipeline["stages"]["link_models"]
        pipeline["stages"]["train"]["deps"] = ["data/features"]
        pipeline["stages"]["mine"] = wanted["mine"] = {"cmd": "echo mine"}
    for name in ("data/datasets.dvc", "data/.gitignore", ".gitignore"):
        Path(name).unlink()
    subprocess.run(["git", "add", "."], check=True)

    create_project(project)

    assert yaml.safe_load(Path("dvc.yaml").read_bytes())["stages"] == wanted
    subprocess.run(["git", "add", "."], check=True)
    assert b"data/datasets/" not in subprocess.check_output(["git", "ls-files"])
    assert Path("data/datasets/sample/train.jsonl").is_file()


@pytest.mark.parametrize("command", ["exp run -S dataset=mine", "repro --pull"])
def test_dvc_keeps_data_that_it_has_not_recorded_yet(user, command):
    with editing_yaml(Path("dvc.yaml")) as pipeline:
        pipeline["stages"]["ingest"]["cmd"] = "touch data/sentences reports/ingest.json"
    layout.REPORTS.mkdir()
    user.type("git config user.name Ada; git config user.email ada@example.com")
    user.type("git add .; git commit -m Start")
    (layout.DATASETS / "mine").mkdir()
    for name in ("mine", "sample"):
        (layout.DATASETS / name / "train.jsonl").write_text(name)
    before = files_in(layout.DATASETS)
    assert stages_run(user.type(f"dvc {command} ingest")) == {"ingest"}
    assert files_in(layout.DATASETS) == before


@pytest.mark.parametrize(
    "changes",
    [
        {"train.start_from": "trained"},
        {"train.start_from": "./data/../trained/"},
        {"network.encoder": "trained/encoder"},
        {"parse_dependency.path": "data/dependency/mine.conllu"},
    ],
)
def test_no_setting_may_name_what_a_stage_replaces(project, changes):
    Path("trained/encoder").mkdir(parents=True)
    write_params(layout.PARAMS, changes)
    with pytest.raises(SettingsError, match="but a stage replaces"):
        stage("link_models")


def test_settings_that_name_no_folder_draw_no_warning(user):
    output = user.type("dvc repro link_models")
    assert stages_run(output) == {"link_models"}
    assert "WARNING" not in output


def test_links_are_renewed_in_a_copy_that_followed_them(project):
    Path("encoder").mkdir()
    Path("encoder/config.json").write_text("{}")
    shutil.copytree("encoder", layout.LINKS / "encoder")
    write_params(layout.PARAMS, {"network.encoder": "encoder"})
    for _ in range(2):
        stage("link_models")
        assert (layout.LINKS / "encoder/config.json").samefile("encoder/config.json")


def test_the_training_requirements_are_the_packages_own():
    listed = (ROOT / "requirements-train.txt").read_text().splitlines()
    dependencies = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert {line for line in listed if not line.startswith("#")} < set(dependencies)
