import json
import os
import re
import resource
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from cmvfuse.cli import app
from cmvfuse.pipeline.ingest.readers.formats.table import FORMATS
from cmvfuse.pipeline.writers import OUTPUT_FORMATS

HEAVY = {"torch", "cmvfuse.settings", "pyarrow", "numpy", "transformers"}


def run(*arguments, stdin=b""):
    command = [sys.executable, "-X", "importtime", "-m", "cmvfuse", *map(str, arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True)
    lines = done.stderr.decode().splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines if line.startswith("import time")}
    assert "typer" in imported and not imported & HEAVY
    return done


def test_help_imports_nothing_heavy():
    assert b"convert" in run("--help").stdout


def test_standard_input_is_plain_text():
    done = run("convert", "-", stdin="Très bon, merci\n".encode())
    assert json.loads(done.stdout) == {"id": "1", "text": "Très bon, merci", "aspects": []}


def test_a_fault_on_the_last_line_prints_nothing(tmp_path):
    (path := tmp_path / "a.csv").write_text("text,aspect\nhot tea,tea\nold rug,mat\n")
    done = run("convert", path)
    assert (done.returncode, done.stdout) == (2, b"")
    assert b"a.csv, line 3" in done.stderr and b"Traceback" not in done.stderr


def test_the_reading_options():
    options = "--format csv --encoding cp1252 --column text=Body --label 2=positive --skip-invalid"
    content = "Body;term;label;shop\ncafé;café;2;Rome\nx;y;2;\n".encode("cp1252")
    result = CliRunner().invoke(app, ["convert", "-", *options.split()], input=content)
    aspects = [{"term": "café", "start": 0, "end": 4, "polarity": "positive"}]
    assert json.loads(result.stdout) == {
        "id": "1",
        "text": "café",
        "aspects": aspects,
        "shop": "Rome",
    }


def test_the_input_is_never_overwritten(tmp_path):
    content = "text,aspect,polarity\nhot tea,tea,conflict\n"
    (path := tmp_path / "a.csv").write_text(content)
    (link := tmp_path / "b.csv").symlink_to(path)
    done = run("convert", path, "-o", link)
    assert (done.returncode, path.read_text()) == (2, content)
    assert b"is the input" in done.stderr


@pytest.mark.parametrize(
    ("name", "arguments"),
    [("a.csv", ["convert", "-"]), ("a.csv", ["predict"]), ("a.html", ["explain", "-"])],
)
def test_nor_is_a_file_that_standard_input_comes_from(tmp_path, name, arguments):
    (path := tmp_path / name).write_text("hot tea\n")
    with path.open() as file:
        command = [sys.executable, "-m", "cmvfuse", *arguments, "-o", path]
        done = subprocess.run(command, stdin=file, capture_output=True)
    assert (done.returncode, path.read_text()) == (2, "hot tea\n")
    assert b"is the input" in done.stderr


@pytest.mark.parametrize(("header", "source"), [("a", "a.csv"), ("id", "a.csv"), ("a", "-")])
def test_a_full_temporary_folder_is_named(tmp_path, header, source):
    content = f"{header},text,aspect\n" + "".join(f"{n},tea {n},tea\n" for n in range(5000))
    (tmp_path / "a.csv").write_text(content)
    done = subprocess.run(
        [sys.executable, "-m", "cmvfuse", "convert", source],
        input=content,
        capture_output=True,
        text=True,
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(tmp_path)},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000)),
    )
    problem, fix = done.stderr.splitlines()
    assert done.returncode == 2 and f"folder {tmp_path} has no room" in problem and "TMPDIR" in fix


def test_the_help_names_every_format():
    shown = CliRunner().invoke(app, ["predict", "--help"]).stdout
    shown = re.sub(r"-\s+", "-", shown)  # Lines break after a hyphen.
    assert [name for name in (*FORMATS, *OUTPUT_FORMATS) if name not in shown] == []
