"""The worked example of docs/development.md, applied to a copy of the checkout."""

import json
import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from safetensors.torch import load_file

from cmvfuse.formats.shards import open_split
from tests.conftest import ROOT
from tests.team.people import Person

BLOCKS = re.findall(
    r"`([\w/.]+)`:\n\n```(python|diff)\n(.*?)```",
    (ROOT / "docs/development.md").read_text(encoding="utf-8"),
    re.DOTALL,
)
PAPER_VIEWS = ("amr", "dependency", "constituency", "knowledge")


def apply_example(checkout):
    for name, kind, block in BLOCKS:
        path = checkout / name
        assert path.exists() == (kind == "diff")
        text = block
        if kind == "diff":
            text = path.read_text()
            for hunk in block.split("@@\n"):
                lines = [line if line != "\n" else " \n" for line in hunk.splitlines(True)]
                before = "".join(line[1:] for line in lines if line[0] == " ")
                assert text.count(before) == 1
                text = text.replace(before, "".join(line[1:] for line in lines))
        path.write_text(text)


@pytest.mark.slow
def test_a_new_view_takes_two_new_files_and_three_edits(tmp_path, tiny_encoder):
    assert sorted(kind for _, kind, _ in BLOCKS) == ["diff"] * 3 + ["python"] * 2
    checkout = tmp_path / "checkout"
    for name in ("src", "pipeline", "model", "tests", "data/datasets/sample"):
        shutil.copytree(ROOT / name, checkout / name, symlinks=True)
    for name in ("dvc.yaml", "params.yaml", "pyproject.toml", "data/none", ".dvcignore"):
        shutil.copy(ROOT / name, checkout / name)
    apply_example(checkout)
    developer = Person(
        checkout,
        os.environ
        | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "PYTHONPATH": str(checkout / "src"),
        },
    )
    for key, value in (("encoder", tiny_encoder), ("width", 8), ("epochs", 1)):
        developer.type(f"sed -i.old -E 's|^  {key}: [^ ]+|  {key}: {value}|' params.yaml")
    developer.type(f"sed -i.old -E 's/({'|'.join(PAPER_VIEWS)}): true/\\1: false/' params.yaml")

    developer.type("dvc init --no-scm; dvc config core.check_update false; dvc repro")
    developer.type("cmvfuse explain --model trained --text 'Soup, soup!' --aspect Soup -o a.html")

    assert 0 <= json.loads(developer.read("metrics.json"))["test"]["accuracy"] <= 1
    rows = open_split(checkout / "data/features", "train").to_pylist()
    links = [
        (row["words"][source].lower(), row["words"][target].lower())
        for row in rows
        for source, target in zip(row["repeat_sources"], row["repeat_targets"], strict=True)
    ]
    assert links and all(source == target for source, target in links)
    weights = load_file(checkout / "trained/model.safetensors")
    assert {"gcns.repeats.linears.0.weight", "fusion.gates.repeats.weight"} <= weights.keys()
    assert b'data-view="repeats"' in developer.read("a.html")
    # The stage's dependencies are complete, and older models still give their answers.
    developer.type(
        "pytest -q tests/project/test_dependencies.py tests/test_stored.py -k 'watches or answers'"
    )
