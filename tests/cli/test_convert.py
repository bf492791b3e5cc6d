import json
import subprocess
import sys

from typer.testing import CliRunner

from cmvfuse.cli import app

HEAVY = {"torch", "spacy", "cmvfuse.settings", "pyarrow", "numpy", "transformers"}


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
