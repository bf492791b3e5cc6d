"""People with a clone each, who type the commands of docs/teams.md."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from cmvfuse.project.editing import write_params
from tests.conftest import ROOT

(ADD_FOLDER, ADD_BUCKET, SHARE, JOIN, PULL_SHARDS, TRAIN, TEND_CACHE) = re.findall(
    r"```sh\n(.*?)```", (ROOT / "docs/teams.md").read_text(encoding="utf-8"), re.DOTALL
)


@dataclass
class Person:
    folder: Path
    environment: dict

    def start(self, commands, **options):
        return subprocess.Popen(
            ["bash", "-euc", commands],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            **options,
        )

    def type(self, commands):
        process = self.start(commands)
        output = process.communicate()[0]
        assert process.returncode == 0, output
        return output

    def set(self, changes):
        write_params(self.folder / "params.yaml", changes)

    def read(self, path):
        return (self.folder / path).read_bytes()


def stages_run(output):
    return set(re.findall(r"Running stage '(\w+)'", output))


def stages_restored(output):
    return set(re.findall(r"Stage '(\w+)' is cached", output))


def sentences_parsed(output):
    """What the one parser in the output parsed, and what it took from the cache."""
    [counts] = re.findall(r"(\d+) sentences parsed, (\d+) from the cache", output)
    return tuple(map(int, counts))
