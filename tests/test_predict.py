"""Prediction as users call it: the ready model from Python and from the command line."""

import csv
import json
import math
import os
import re
import shutil
import socket
import subprocess
import sys
import tracemalloc
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import cmvfuse
from cmvfuse.api import predictor as api
from cmvfuse.cli import main
from cmvfuse.errors import InputError, ModelError
from cmvfuse.formats.checksums import write_checksums
from cmvfuse.pipeline import analysis
from cmvfuse.pipeline.biaffine.loading import BUNDLED_PARSER
from cmvfuse.pipeline.ingest.readers import ReadOptions, make_text, read_texts
from cmvfuse.system.files import read_json, write_json

ROOT = Path(__file__).parents[1]
TENT = "The tent is superb but the zip is awful."
LONG = (
    "We booked in March and drove for four hours along the coast. " * 14
    + "Sadly the wood stove was terrible."
)


@pytest.fixture(scope="module")
def ready():
    return cmvfuse.load()


@pytest.fixture
def command(ready, monkeypatch, capsys):
    """Runs the command in this process, with the model that is loaded already."""
    monkeypatch.setattr(cmvfuse, "load", lambda *_, **__: ready)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["cmvfuse", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run


def chances(predictions):
    return [p for text in predictions for a in text.aspects for p in a.probabilities.values()]


def test_predict_gives_the_evaluate_stages_probabilities(tiny_project):
    texts = read_texts(tiny_project / "data/datasets/sample/test.jsonl", ReadOptions())
    predicted = cmvfuse.load(tiny_project / "trained").stream(texts, extract=False)
    lines = (tiny_project / "reports/predictions/test.jsonl").read_text().splitlines()
    evaluated = [p for line in map(json.loads, lines) for p in line["probabilities"].values()]
    assert chances(predicted) == pytest.approx(evaluated, abs=1e-5)
    assert len(set(evaluated)) > len(evaluated) / 2


def test_the_readmes_example_prints_what_it_says(ready, monkeypatch, capsys):
    monkeypatch.setattr(cmvfuse, "load", lambda: ready)
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    exec(example)
    assert capsys.readouterr().out.splitlines() == re.findall(r"^# (.*)", example, re.MULTILINE)


def test_each_aspect_gets_its_own_answer(ready):
    (tent,) = ready.predict(TENT, ["zip", "tent"])
    assert [(a.term, a.polarity) for a in tent.aspects] == [
        ("tent", "positive"),
        ("zip", "negative"),
    ]
    (soup,) = ready.predict(
        "The lunch soup was lovely but the evening soup was vile.", ["soup"] * 2
    )
    assert [(a.start, a.polarity) for a in soup.aspects] == [(10, "positive"), (42, "negative")]


def test_aspects_are_found_only_where_none_is_given(ready):
    text = "The pizza was delicious, but the service was slow."
    found, given, none = ready.predict([text, text, "We left at noon."], [None, ["pizza"], None])
    assert [(a.term, a.start, a.polarity) for a in found.aspects] == [
        ("pizza", 4, "positive"),
        ("service", 33, "negative"),
    ]
    assert given.aspects[0].probabilities == pytest.approx(found.aspects[0].probabilities, abs=1e-4)
    assert (len(given.aspects), none.aspects) == (1, [])
    assert ready.predict(text, extract=False)[0].aspects == []


def test_results_keep_their_order_and_batch_mates_change_nothing(ready):
    texts = [LONG, "Lovely", TENT, LONG, "", "The tent is roomy and the zip is stiff."]
    aspects = [["wood stove"], ["Lovely"], ["tent", "zip"], ["wood stove"], [], ["zip"]]
    together = ready.predict(texts * 6, aspects * 6)
    alone = [ready.predict(text, given)[0] for text, given in zip(texts, aspects, strict=True)]
    assert [(p.id, p.text) for p in together] == [(str(n + 1), t) for n, t in enumerate(texts * 6)]
    assert chances(together) == pytest.approx(chances(alone) * 6, abs=1e-4)
    assert together[0].aspects[0].polarity == "negative"


@pytest.mark.parametrize(
    ("text", "span"),
    [
        ("😍😍 10/10 for the speaker", (17, 24)),
        ("😍😍😍", (0, 1)),
        ("Superb batterylife", (7, 14)),
        ("Nice lamp(s) :) shame about the plug :(", (32, 36)),
        ("The anti-glare coating isn't 2\u00a01/2 mm.", (4, 22)),
        ("word " * 600 + "screen " + "word " * 600, (3000, 3006)),
    ],
    ids=["numbers", "emoji", "inside a word", "brackets", "no-break space", "no full stop"],
)
def test_odd_texts_are_predicted_with_their_offsets_unchanged(ready, text, span):
    (aspect,) = ready.predict(text, [span])[0].aspects
    assert (aspect.start, aspect.end, aspect.term) == (*span, text[slice(*span)])
    assert math.fsum(aspect.probabilities.values()) == pytest.approx(1, abs=1e-5)


def test_gold_labels_change_no_probability(ready):
    from datasets import Dataset

    rows = [{"text": TENT, "aspect": "tent", "shop": 7}, {"text": TENT, "aspect": "zip", "shop": 7}]
    plain = ready.predict(Dataset.from_list(rows))
    assert plain[0].columns == {"shop": 7}
    for label in ("positive", "negative"):
        assert chances(ready.predict([row | {"label": label} for row in rows])) == chances(plain)


def test_results_stream_out_in_flat_memory(tiny_trained, monkeypatch):
    monkeypatch.setattr(analysis, "_LARGEST_CHUNK", 2000)
    predictor, taken = cmvfuse.load(tiny_trained), []

    def peak(count):
        texts = (taken.append(None) or make_text(str(n), TENT, ["zip"]) for n in range(count))
        tracemalloc.start()
        results = predictor.stream(texts)
        next(results)
        early = len(taken)
        assert sum(1 for _ in results) == count - 1
        highest = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        taken.clear()
        return early, highest

    predictor.predict(TENT)
    (_, small), (early, large) = peak(200), peak(2000)
    assert early < 50
    assert large < 1.5 * small


def test_sixty_aspects_in_one_text(ready):
    (prediction,) = ready.predict("The soup was awful. " * 60, ["soup"] * 60)
    assert [(a.start, a.polarity) for a in prediction.aspects] == [
        (4 + 20 * place, "negative") for place in range(60)
    ]


def test_users_texts_reach_the_cache_only_on_request(tiny_trained):
    cache = Path(os.environ["CMVFUSE_CACHE"])
    cmvfuse.load(tiny_trained).predict(TENT)
    assert not any(cache.iterdir())
    cmvfuse.load(tiny_trained, cache=True).predict(TENT)
    assert any(cache.iterdir())


def test_a_copied_model_predicts_without_a_network(tiny_trained, tmp_path, monkeypatch):
    attempts = []
    monkeypatch.setattr(socket, "getaddrinfo", lambda *address, **_: attempts.append(address))
    predictor = cmvfuse.load(shutil.copytree(tiny_trained, tmp_path / "copy"))
    assert len(predictor.predict(TENT, ["zip"])[0].aspects) == 1
    assert attempts == []
    with pytest.raises(ModelError, match="not a model folder"):
        cmvfuse.load(tmp_path / "absent")


def test_loading_and_predicting_leave_the_host_program_as_it_was():
    script = """
import logging, os, random, numpy, torch, transformers, cmvfuse
from transformers.utils import logging as theirs

def state():
    generators = random.getstate(), str(numpy.random.get_state()), torch.get_rng_state().tolist()
    logs = logging.root.level, logging.root.handlers[:], theirs.get_verbosity()
    return dict(os.environ), generators, logs, theirs.is_progress_bar_enabled(), theirs._tqdm_hook

before = state()
cmvfuse.load().predict("The soup was cold.")
for old, new in zip(before, state()):
    assert old == new, str(new)[:2000]
"""
    ours = ("KMP_", "LRU_", "TORCHINDUCTOR_")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)


def test_the_device_reaches_the_parsers(tiny_trained, monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: True)  # Which they would then take.
    predictor = cmvfuse.load(tiny_trained, device="cpu")
    assert len(predictor.predict(TENT, ["zip"])[0].aspects) == 1


def test_other_parsers_than_the_models_own_are_warned_of(tiny_trained, tmp_path, capsys):
    api.Predictor(tiny_trained)
    assert "Warning" not in capsys.readouterr().err
    path = shutil.copytree(tiny_trained, tmp_path / "copy") / "model.json"
    description = read_json(path)
    description["provenance"]["parse_dependency"]["identity"] = "older"
    write_json(path, description)
    write_checksums(path.parent)
    api.Predictor(path.parent)
    assert "trained on another parse_dependency" in capsys.readouterr().err


def test_a_model_of_the_first_releases_parsers_is_warned_only_of_a_third(
    tiny_trained, tmp_path, capsys
):
    path = shutil.copytree(tiny_trained, tmp_path / "copy") / "model.json"
    description = read_json(path)
    description["settings"]["parse_amr"]["backend"] = "direct"
    description["provenance"]["parse_dependency"]["identity"] = "a35f7c07d9e42244"
    description["provenance"]["parse_constituency"]["identity"] = "2c4fdcc6d102772b"
    description["provenance"]["parse_amr"]["identity"] = "6a504aa223331a36"

    def messages():
        write_json(path, description)
        write_checksums(path.parent)
        assert api.Predictor(path.parent).predict(TENT, ["zip"])[0].aspects[0].polarity
        return capsys.readouterr().err

    assert "Warning" not in messages()
    own = shutil.copytree(BUNDLED_PARSER, tmp_path / "own")
    (own / "training.json").unlink()  # Which gives it another identity.
    description["settings"]["parse_dependency"]["path"] = str(own)
    assert re.findall(r"trained on another (\w+)", messages()) == ["parse_dependency"]


def test_the_ready_model_names_the_parsers_that_ship_with_it(ready):
    trained_on = analysis.with_successors(ready.model.provenance)
    assert {stage: trained_on[stage]["identity"] for stage in ready.analyzer.provenance} == {
        stage: made["identity"] for stage, made in ready.analyzer.provenance.items()
    }


@pytest.mark.parametrize(
    ("texts", "aspects"),
    [([TENT], ["tent", "zip"]), ([TENT, None], None), ({"text": [TENT]}, None), (TENT, ["pole"])],
)
def test_a_mistaken_call_is_refused(ready, texts, aspects):
    with pytest.raises(InputError):
        ready.predict(texts, aspects)


def test_the_command_keeps_ids_and_columns_in_every_format(command, tmp_path):
    source = tmp_path / "reviews.csv"
    source.write_text(f"id,text,aspect,shop\n007,{TENT},zip,north\n8,=1+1 great food,food,south\n")
    status, out, _ = command("predict", source)
    first, second = map(json.loads, out.splitlines())
    assert (status, first["id"], first["shop"], second["text"]) == (
        0,
        "007",
        "north",
        "=1+1 great food",
    )
    assert list(first["aspects"][0]) == ["term", "start", "end", "polarity", "probabilities"]

    command("predict", source, "-o", tmp_path / "out.csv")
    command("predict", source, "-o", tmp_path / "out.parquet")
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert [row["polarity"] for row in rows] == ["negative", "positive"]
    assert rows[1]["text"].startswith("'=")
    assert pq.read_table(tmp_path / "out.parquet")["shop"].to_pylist() == ["north", "south"]
    assert command("predict", source, "-o", source)[0] == 2


def test_a_text_without_aspects_keeps_its_line_and_gets_a_hint(command):
    status, out, err = command("predict", "--text", "We left at noon.")
    assert (status, json.loads(out)["aspects"]) == (0, [])
    assert "--aspect" in err


@pytest.mark.parametrize("backend", ["direct", "amrlib"])
def test_analyze_prints_every_view_over_the_same_words(command, tmp_path, backend):
    import penman

    from cmvfuse.pipeline.imported.corpora.brackets import parse_trees

    (tmp_path / "a.txt").write_text(
        "The dish was delicious. The anti-glare lamp(s) isn't nice :)\n"
    )
    status, out, _ = command("analyze", tmp_path / "a.txt", "--amr-backend", backend)
    dish, lamp = map(json.loads, out.splitlines())
    assert (status, dish["heads"]) == (0, [2, 4, 4, 0, 4])
    assert {1, 3} in [{source, target} for source, _, target in dish["amr_edges"]]
    assert len(lamp["heads"]) == len(lamp["words"])
    assert next(parse_trees([lamp["tree"]]))["words"] == lamp["words"]
    assert dish["amr"] is None if backend == "direct" else penman.decode(dish["amr"]).edges()
