"""Every real stage, in this process, on a little of the sample."""

import pytest

from cmvfuse.cli.stage import STAGES, stage
from cmvfuse.formats import layout
from cmvfuse.project.create import create_project
from cmvfuse.project.editing import write_params


def run_project(root, encoder):
    create_project(root)
    for split, count in (("train", 40), ("test", 12)):
        path = root / layout.DATASETS / "sample" / f"{split}.jsonl"
        path.write_bytes(b"".join(path.read_bytes().splitlines(keepends=True)[:count]))
    return run_stages(root, encoder)


def run_stages(root, encoder, **more):
    (root / "vectors.txt").write_text("good 1 0 2\nroom 0 1 1\nbattery 2 1 0\nslow -1 0 -2\n")
    changes = {
        "parse_amr.backend": "direct",
        "train_knowledge.path": "vectors.txt",
        "network.encoder": str(encoder),
        "network.reads": "sentence",
        "network.extract_aspects": True,
        "network.width": 8,
        "train.epochs": 12,  # Enough that its answers differ from one aspect to the next.
        "train.learning_rate": 0.01,
        "train.fusion_learning_rate": 0.01,
    }
    write_params(root / layout.PARAMS, changes | more)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(root)
        patch.setenv("CMVFUSE_CACHE", str(root / "cache"))
        for name in STAGES:
            stage(name)
    return root
