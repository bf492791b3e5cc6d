"""The README's commands, typed by someone who has just installed the wheel and has no cache."""

import csv
import json
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import yaml

from cmvfuse.project import revisions
from tests.conftest import ROOT
from tests.team.people import Person

_, PREDICT, TRAIN = re.findall(r"```sh\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
    subprocess.run(build, cwd=ROOT, check=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as archive:
        yield archive


@pytest.fixture
def newcomer(wheel, tmp_path):
    wheel.extractall(tmp_path / "site")
    (home := tmp_path / "home").mkdir()
    lines = (ROOT / "data/datasets/sample/train.jsonl").read_text().splitlines()[:150]
    with (home / "reviews.csv").open("w", newline="") as file:
        csv.writer(file).writerows(
            [("text", "aspect", "polarity")]
            + [
                (line["text"], aspect["term"], aspect["polarity"])
                for line in map(json.loads, lines)
                for aspect in line["aspects"]
            ]
        )
    caches = ("HF_", "XDG_CACHE_HOME", "CMVFUSE_")
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(caches) or re.fullmatch(r"HF_HUB_\w+_\w+|HF_ENDPOINT", name)
    }
    environment |= {
        "HOME": str(home),
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": str(tmp_path / "site"),
    }
    return Person(home, environment)


def test_the_wheel_holds_one_package_of_a_bounded_size(wheel):
    assert {name.split("/")[0].split("-")[0] for name in wheel.namelist()} == {"cmvfuse"}
    assert sum(file.file_size for file in wheel.infolist() if "/bundled/" in file.filename) <= 70e6


@pytest.mark.slow
def test_predicting(newcomer):
    line = json.loads(re.search(r"^\{.*", newcomer.type(PREDICT), re.MULTILINE)[0])
    verdicts = [(aspect["term"], aspect["polarity"]) for aspect in line["aspects"]]
    assert verdicts == [("pizza", "positive"), ("service", "negative")]
    given, predicted = (
        [row["polarity"] for row in csv.DictReader(newcomer.read(name).decode().splitlines())]
        for name in ("reviews.csv", "results.csv")
    )
    assert sum(map(str.__eq__, given, predicted, strict=True)) > 0.8 * len(given)
    assert b"What people praise and complain about" in newcomer.read("report.html")
    assert b"<svg" in newcomer.read("why.html")


@pytest.mark.slow
def test_training(newcomer):
    newcomer.type(TRAIN)
    assert (
        yaml.safe_load(newcomer.read("my-project/revisions.yaml"))
        == revisions.installed_revisions()
    )
    counts = json.loads(newcomer.read("my-project/reports/ingest.json"))["splits"]["test"]
    commonest = max(counts[polarity] for polarity in ("negative", "neutral", "positive"))
    scores = json.loads(newcomer.read("my-project/metrics.json"))["test"]
    assert scores["accuracy"] > commonest / scores["aspects"]
    assert json.loads(newcomer.read("my-project/reports/parse_amr.json"))["failed"] == 0
    assert newcomer.type("cd my-project; dvc status --json").strip() == "{}"
