"""A label set of the user's own, from the file to the report."""

import csv
import json
import shutil

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix

import cmvfuse
from cmvfuse.cli.convert import convert
from cmvfuse.cli.explain import explain
from cmvfuse.cli.predict import predict
from cmvfuse.errors import InputError, SettingsError
from cmvfuse.formats.records import POLARITIES
from cmvfuse.formats.shards import open_split
from cmvfuse.model.folder import load_model
from cmvfuse.model.prediction.inference import infer
from cmvfuse.model.training.start import starting_model
from cmvfuse.pipeline.ingest.readers import ReadOptions, read_texts
from cmvfuse.settings import validate_settings
from cmvfuse.system.files import read_json
from tests.tiny_project import run_stages

FIVE = ["very bad", "bad", "so-so", "good", "5"]
SIDE = dict(zip(FIVE, ["negative", "negative", "neutral", "positive", "positive"], strict=True))
WORDS = dict(zip(FIVE, ["awful", "zip", "plain", "very", "great"], strict=True))
ROWS = [
    {"text": f"the {thing} was {word}", "aspect": thing, "polarity": name}
    for thing in ("soup", "tent", "screen", "bed", "lid", "mug", "pen", "cup")
    for name, word in WORDS.items()
]


def write_csv(path, rows):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


@pytest.fixture(scope="module")
def five(tmp_path_factory, tiny_project, tiny_encoder):
    root = tmp_path_factory.mktemp("five")
    shutil.copy(tiny_project / "params.yaml", root)
    (root / "data/datasets/mine").mkdir(parents=True)
    write_csv(root / "data/datasets/mine/graded.csv", ROWS)
    changes = {"dataset": "mine", "ingest.classes": [*FIVE[:-1], 5], "train.epochs": 30}
    return run_stages(root, tiny_encoder, **changes)


def test_five_classes_are_learned_and_scored(five):
    assert read_json(five / "trained/model.json")["labels"] == FIVE
    scores = read_json(five / "metrics.json")["test"]
    assert list(scores["classes"]) == FIVE and scores["accuracy"] > 0.8
    (scores,) = cmvfuse.evaluate(ROWS, five / "trained")
    answers = cmvfuse.load(five / "trained").predict(ROWS).to_pandas()["polarity"]
    expected = confusion_matrix([row["polarity"] for row in ROWS], answers, labels=FIVE)
    assert [list(row.values()) for row in scores["confusion"].values()] == expected.tolist()


def test_a_sheet_has_a_probability_for_each_class_and_reads_back(five, tmp_path, capsys):
    rows = [{"text": "", "aspect": "", "probability_bad": "mine"}]
    rows += [{"text": "=the soup was great", "aspect": "soup", "probability_bad": "mine"}]
    source, sheet = write_csv(tmp_path / "a.csv", rows), tmp_path / "b.csv"
    predict([source], model=str(five / "trained"), output=sheet)
    with sheet.open() as file:
        _, row = csv.DictReader(file)
    chances = {name: float(value) for name, value in list(row.items())[6:11]}
    assert list(chances) == [f"probability_{name.replace(' ', '_')}" for name in FIVE]
    assert sum(chances.values()) == pytest.approx(1, abs=1e-4)
    convert(sheet, classes=",".join(FIVE))
    assert json.loads(capsys.readouterr().out.splitlines()[1]) == {
        "id": "2",
        "text": "=the soup was great",
        "aspects": [{"term": "soup", "start": 5, "end": 9, "polarity": row["polarity"]}],
        "input_probability_bad": "mine",
    }


def test_reports_and_comparisons_count_by_side(five, tiny_trained, tmp_path):
    model = five / "trained"
    predictions = cmvfuse.load(model).predict(ROWS)
    answers = [SIDE[each.aspects[0].polarity] for each in predictions]
    chances = predictions[0].aspects[0].probabilities
    assert predictions[0].by_side().aspects[0].probabilities == pytest.approx(
        {side: sum(chances[name] for name in FIVE if SIDE[name] == side) for side in POLARITIES}
    )
    themes = cmvfuse.report(predictions, tmp_path / "report.html", themes=["things"])
    for side in POLARITIES:
        assert sum(theme[side] for theme in themes) == answers.count(side)
    explain(tmp_path / "why.html", text="the soup was awful", aspects=["soup"], model=str(model))
    assert "negative" in (tmp_path / "why.html").read_text()

    expected = confusion_matrix([SIDE[row["polarity"]] for row in ROWS], answers).tolist()
    _, beside_three = cmvfuse.evaluate(ROWS, [tiny_trained, model])
    (on_three,) = cmvfuse.evaluate([r | {"polarity": SIDE[r["polarity"]]} for r in ROWS], model)
    for scores in (beside_three, on_three):
        assert [list(row.values()) for row in scores["confusion"].values()] == expected
        assert scores["accuracy"] == np.trace(expected) / len(ROWS)


def test_new_classes_start_as_the_earlier_ones_on_their_side(five, tiny_trained):
    earlier, table = load_model(tiny_trained), open_split(five / "data/features", "train")
    settings = validate_settings({"train": {"start_from": str(tiny_trained)}}, "")
    model = starting_model(settings, earlier.table, table)
    before, after = (infer(each, each.read(table)).logits for each in (earlier, model))
    np.testing.assert_allclose(after, before[:, [0, 0, 1, 2, 2]], atol=1e-5)


def test_two_classes_refuse_a_third_until_it_is_mapped(tmp_path):
    rows = [{"text": "Soup", "aspect": "Soup", "id": n, "polarity": n} for n in (-1, 0, 1)]
    path, two = write_csv(tmp_path / "a.csv", rows), ("negative", "positive")
    with pytest.raises(InputError, match=r"neutral.* is not negative or positive"):
        list(read_texts(path, ReadOptions(classes=two)))
    texts = read_texts(path, ReadOptions(classes=two, labels={"neutral": "conflict"}))
    assert tuple(aspect.polarity for text in texts for aspect in text.aspects) == two
    with pytest.raises(InputError, match="is not 1, 2 or 3"):
        list(read_texts(path, ReadOptions(classes=("1", "2", "3"))))


@pytest.mark.parametrize(
    ("classes", "message"),
    [
        (["positive", "negative"], "from worst to best"),
        (["good"], "from 2 to"),
        (["So so", "so_so"], "the same name"),
        ([False, True], "in quotes"),
        (["bad", "conflict", "good"], "name it mixed"),
        (["a|b", "c"], "without a"),
    ],
)
def test_classes_that_form_no_scale_are_refused(classes, message):
    with pytest.raises(SettingsError, match=message):
        validate_settings({"ingest": {"classes": classes}}, "params.yaml")
