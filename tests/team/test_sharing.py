"""Clones of one real project, over a folder remote and over S3.

Every real stage costs seconds of imports, so the whole pipeline runs once, for all of these tests.
"""

import itertools
import json
import os
import shutil
import signal
import sys
import threading
import time
from pathlib import Path

import psutil
import pytest
import yaml

from cmvfuse.formats import layout
from cmvfuse.formats.shards import read_joined
from tests.pipeline.runner.toy import files_in
from tests.team import people
from tests.team.people import Person, sentences_parsed, stages_restored, stages_run

OPINIONS = {"awful": "negative", "plain": "neutral", "great": "positive"}
THINGS = {"train": ["soup", "tent"], "dev": ["zip"], "test": ["screen"]}
DATA = Path("data/datasets/dozen")
PARSER_LIBRARIES = ["supar", "amrlib", "penman", "ctranslate2", "wn", "cmvfuse.pipeline"]
OTHER_TRAINING = {"train.epochs": 2}


def reviews(things):
    lines = []
    for thing, (opinion, polarity) in itertools.product(things, OPINIONS.items()):
        aspect = {"term": thing, "start": 4, "end": 4 + len(thing), "polarity": polarity}
        lines.append(json.dumps({"text": f"The {thing} was {opinion}.", "aspects": [aspect]}))
    return "\n".join(lines) + "\n"


def sentences_with_heads(person):
    folders = [person.folder / layout.SENTENCES, person.folder / layout.DEPENDENCY]
    for split in THINGS:
        table, _ = read_joined(folders, Path(split, "00000.arrow"))
        yield from zip(table["words"].to_pylist(), table["heads"].to_pylist(), strict=True)


@pytest.fixture(scope="module")
def remotes(s3):
    return {"folder": people.ADD_FOLDER} | ({"bucket": people.ADD_BUCKET} if s3 else {})


@pytest.fixture(params=["folder", "bucket"])
def remote(request, remotes):
    if request.param not in remotes:
        pytest.skip("needs seaweedfs on PATH")
    return request.param


@pytest.fixture(scope="module")
def newcomer(tmp_path_factory, s3):
    """Makes a person with an empty folder and a sentence cache of their own."""
    team = tmp_path_factory.mktemp("team")
    common = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    common |= (s3 or {}) | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "TEAM": str(team),
        "GIT_URL": str(team / "project.git"),
        "GIT_CONFIG_GLOBAL": str(team / "gitconfig"),
        "DVC_SITE_CACHE_DIR": str(team / "site"),
        "OMP_NUM_THREADS": "1",
    }
    (team / "gitconfig").write_text("[user]\nname = Ada\nemail = ada@example.com\n")

    def make(**environment):
        home = tmp_path_factory.mktemp("person")
        (home / "project").mkdir()
        own = {"CMVFUSE_CACHE": str(home / "cache")}
        return Person(home / "project", common | own | environment)

    return make


@pytest.fixture(scope="module")
def producer(newcomer, remotes, tiny_encoder):
    """Has run the pipeline, and pushed it to every remote."""
    person = newcomer()
    person.type('cmvfuse init .; git init --bare "$GIT_URL"; git remote add origin "$GIT_URL"')
    (person.folder / DATA).mkdir()
    for split, things in THINGS.items():
        (person.folder / DATA / f"{split}.jsonl").write_text(reviews(things))
    (person.folder / "vectors.txt").write_text("soup 1 0\ngreat 0 1\nawful 0 -1\n")
    person.set(
        {
            "dataset": DATA.name,
            "parse_amr.backend": "direct",
            "train_knowledge.path": "vectors.txt",
            "network.encoder": str(tiny_encoder),
            "network.width": 8,
            "train.epochs": 1,
        }
    )
    person.type("".join(reversed(remotes.values())))  # The folder comes last, and is the default.
    output = person.type(people.SHARE)
    assert stages_run(output) == yaml.safe_load(person.read("dvc.yaml"))["stages"].keys()
    if "bucket" in remotes:
        person.type("dvc push --run-cache --remote bucket")
    return person


@pytest.fixture(scope="module")
def teammate(newcomer, producer):
    """Makes a person whose clone knows only the given remote."""

    def make(remote="folder", commands=people.JOIN, **environment):
        person = newcomer(**environment)
        clone, rest = commands.split("\n", 1)
        person.type(clone)
        (person.folder / ".dvc/config.local").write_text(f"[core]\nremote = {remote}\n")
        return person, person.type(rest)

    return make


@pytest.fixture
def alice(newcomer, producer):
    """A copy of the producer, with their sentence cache."""
    person = newcomer()
    shutil.copytree(producer.folder.parent, person.folder.parent, symlinks=True, dirs_exist_ok=True)
    return person


@pytest.fixture(scope="module")
def gpu_machine(teammate, remotes, tmp_path_factory):
    """Has pulled the shards and trained with other settings, unable to import any parser."""
    startup = tmp_path_factory.mktemp("startup")
    (startup / "sitecustomize.py").write_text(
        f"import sys\nsys.modules.update(dict.fromkeys({PARSER_LIBRARIES}))\n"
    )
    path = os.pathsep.join(filter(None, [str(startup), os.environ.get("PYTHONPATH")]))
    person, _ = teammate(list(remotes)[-1], people.PULL_SHARDS, PYTHONPATH=path)
    person.set(OTHER_TRAINING)
    assert stages_run(person.type(people.TRAIN)) == {"train", "evaluate"}
    if "bucket" in remotes:
        person.type("dvc push --run-cache --remote folder train evaluate")
    return person


def test_after_a_run_nothing_is_left_to_do_whatever_the_runners_settings(alice):
    assert alice.type("git status --porcelain") == ""
    alice.set({"runner.engine": "ray", "runner.max_failed_share": 0.5})
    assert json.loads(alice.type("dvc status --json")) == {}


def test_no_review_reaches_git(alice):
    (alice.folder / "export.csv").write_text("text\nThe soup was awful.\n")
    alice.type("git add .")
    assert "train.jsonl" in alice.type("dvc list --recursive --dvc-only . data/datasets")
    assert alice.type("git grep --cached --files-with-matches 'was awful' || true") == ""


def test_dvc_watches_pooled_data_and_the_folders_that_settings_name(alice, tiny_encoder):
    def stale():
        return json.loads(alice.type("dvc status --json")).keys() - {"link_models"}

    shutil.copytree(tiny_encoder, alice.folder / "encoder")
    shutil.copytree(alice.folder / layout.TRAINED, alice.folder / "earlier")
    for key, folder in (("network.encoder", "encoder"), ("train.start_from", "earlier")):
        alice.set({key: folder})
        alice.type("dvc repro link_models; dvc commit --force train")
        assert not stale()
        (alice.folder / folder / "more.json").write_text("{}")
        assert stale() == {"train"}
    shutil.rmtree(alice.folder / "earlier")
    alice.type("git checkout params.yaml")
    assert stages_run(alice.type("dvc repro")) == {"link_models"}
    with (alice.folder / "data/datasets/sample/train.jsonl").open("a") as file:
        file.write(reviews(["lamp"]))
    assert "ingest" in stale()


def test_starting_from_the_model_that_would_be_replaced_deletes_nothing(alice, producer):
    alice.set({"train.start_from": "trained"})
    assert "cp -R trained" in alice.start("dvc repro").communicate()[0]
    assert files_in(alice.folder / layout.TRAINED) == files_in(producer.folder / layout.TRAINED)


def test_the_trainer_ends_when_dvc_is_killed(alice):
    alice.set({"train.epochs": 100_000})
    running = alice.start("exec dvc repro --single-item train")
    assert any(line.startswith("epoch 1/") for line in running.stdout)
    stage = psutil.Process(running.pid).children(recursive=True)
    running.kill()
    reader = threading.Thread(target=running.communicate)  # It returns once no writer is left.
    reader.start()
    reader.join(timeout=30)
    lived_on = reader.is_alive()
    for process in stage if lived_on else ():
        process.kill()
    assert not lived_on


def test_a_gpu_machine_trains_from_the_shards_alone(gpu_machine):
    pulled = {path.name for path in (gpu_machine.folder / "data").iterdir()}
    assert pulled - {".gitignore", "datasets.dvc", "links", "none"} == {"features"}
    assert 0 <= json.loads(gpu_machine.read("metrics.json"))["test"]["accuracy"] <= 1
    assert len(gpu_machine.read("reports/curves.csv").splitlines()) == 1 + 2
    blocked = gpu_machine.start("python -c 'import supar'")
    assert "ModuleNotFoundError" in blocked.communicate()[0]


def test_a_clone_runs_nothing_for_shared_settings(teammate, remote, producer, gpu_machine):
    def has_the_results_of(other):
        outputs = [layout.FEATURES, layout.TRAINED]
        return all(files_in(bob.folder / out) == files_in(other.folder / out) for out in outputs)

    bob, output = teammate(remote)
    assert not stages_run(output)
    assert has_the_results_of(producer)

    bob.set(OTHER_TRAINING)
    output = bob.type("dvc repro --pull")
    assert (stages_run(output), stages_restored(output)) == (set(), {"train", "evaluate"})
    assert has_the_results_of(gpu_machine)
    assert not has_the_results_of(producer)

    output = bob.type("git checkout params.yaml; dvc repro --pull")
    assert (stages_run(output), stages_restored(output)) == (set(), {"train", "evaluate"})
    assert has_the_results_of(producer)
    assert not Path(bob.environment["CMVFUSE_CACHE"]).exists()


def test_another_parser_reruns_that_parser_and_what_follows(alice):
    sentences = [words for words, _ in sentences_with_heads(alice)]
    (alice.folder / "chains.conllu").write_text(
        "".join(
            "".join(f"{i + 1}\t{w}\t_\t_\t_\t_\t{i}\tdep\t_\t_\n" for i, w in enumerate(words))
            + "\n"
            for words in sentences
        )
    )
    alice.set({"parse_dependency.path": "chains.conllu"})

    output = alice.type("dvc repro build_features")

    assert stages_run(output) == {"parse_dependency", "build_features"}
    assert all(heads == list(range(len(words))) for words, heads in sentences_with_heads(alice))
    assert json.loads(alice.type("dvc status --json")).keys() == {"train", "evaluate"}


def test_an_edit_under_the_same_file_name_parses_that_sentence(alice):
    data = alice.folder / DATA / "train.jsonl"
    data.write_text(data.read_text().replace("tent was great", "tent was not at all great"))

    output = alice.type("dvc repro parse_dependency")

    assert stages_run(output) == {"ingest", "parse_dependency"}
    assert sentences_parsed(output) == (1, 11)
    [(words, heads)] = [pair for pair in sentences_with_heads(alice) if "not" in pair[0]]
    assert len(heads) == len(words) == 8


def test_a_killed_stage_resumes_to_the_same_bytes(alice):
    cache = Path(alice.environment["CMVFUSE_CACHE"])
    before = len(list(cache.rglob("*.gz")))
    with (alice.folder / DATA / "train.jsonl").open("a") as file:
        file.write(reviews(f"lamp{number}" for number in range(40)))
    alice.set({"runner.chunk_sentences": 1})

    running = alice.start("dvc repro parse_dependency", start_new_session=True)
    while len(list(cache.rglob("*.gz"))) < before + 3:
        assert running.poll() is None, running.communicate()[0]
        time.sleep(0.02)
    os.killpg(running.pid, signal.SIGKILL)
    running.communicate()
    assert not (alice.folder / layout.DEPENDENCY).exists()

    parsed, cached = sentences_parsed(alice.type("dvc repro parse_dependency"))
    assert parsed + cached == 132
    assert 0 < parsed <= 120 - 3
    resumed = files_in(alice.folder / layout.DEPENDENCY)
    output = alice.type("CMVFUSE_CACHE=../empty cmvfuse stage parse_dependency")
    assert sentences_parsed(output) == (132, 0)
    assert files_in(alice.folder / layout.DEPENDENCY) == resumed


def test_a_shared_sentence_cache_serves_a_teammate(alice, tmp_path):
    shutil.move(alice.environment["CMVFUSE_CACHE"], tmp_path / "sentences")
    alice.environment["TEAM"] = str(tmp_path)

    output = alice.type(people.TEND_CACHE + "cmvfuse stage parse_constituency")

    assert "36 parses" in output  # Three parsers.
    assert output.count("Removed 0 parses") == 2
    assert sentences_parsed(output) == (0, 12)


@pytest.mark.slow
def test_a_real_parser_gives_the_same_bytes_on_a_cluster_that_the_stage_starts(alice, producer):
    pytest.importorskip("ray")
    alice.set({"runner.engine": "ray", "runner.chunk_sentences": 6})
    output = alice.type("unset RAY_ADDRESS; CMVFUSE_CACHE=../empty cmvfuse stage parse_amr")
    assert sentences_parsed(output) == (12, 0)
    assert files_in(alice.folder / layout.AMR) == files_in(producer.folder / layout.AMR)
