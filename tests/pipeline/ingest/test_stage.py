import ast
import csv
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest

from cmvfuse.errors import CmvfuseError
from cmvfuse.formats import layout, shards
from cmvfuse.pipeline.ingest import stage
from cmvfuse.settings import validate_settings
from cmvfuse.system.files import digest_path, read_json

BENCHMARKS = Path(__file__).parents[3] / layout.DATASETS


@pytest.fixture(autouse=True)
def _project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def reviews(count, prefix="Room"):
    """A tenth are neutral and three tenths negative."""
    labels = ["neutral"] + ["negative"] * 3 + ["positive"] * 6
    return [(f"{prefix} {n} has a bed.", "bed", labels[n % 10]) for n in range(count)]


def write(path, rows, header=("text", "aspect", "polarity")):
    path = layout.DATASETS / path
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header, *rows])


def ingest(dataset="own", **settings):
    stage.run(validate_settings({"dataset": dataset, "ingest": settings}, "params.yaml"))
    return {
        split: shards.open_split(layout.SENTENCES, split).to_pylist()
        for split in shards.list_splits(layout.SENTENCES)
    }


def sentences(rows):
    return {re.sub(r"\W", "", row["sentence"].lower()) for row in rows}


def classes(rows):
    found = Counter(aspect["polarity"] for row in rows for aspect in row["aspects"])
    return found["positive"], found["negative"], found["neutral"]


def report():
    return read_json(layout.REPORTS / "ingest.json")


def test_one_file_of_any_name_gives_stratified_splits():
    write("own/My export.csv", reviews(200))
    for name in ("README.md", ".DS_Store"):
        (layout.DATASETS / "own" / name).write_text("notes")
    splits = ingest()
    assert {split: classes(rows) for split, rows in splits.items()} == {
        "train": (84, 42, 14),
        "dev": (12, 6, 2),
        "test": (24, 12, 4),
    }
    assert report()["splits"]["test"]["neutral"] == 4
    assert [row["id"] for row in splits["dev"]] == list(range(20))


def test_no_text_or_sentence_lands_in_two_made_splits():
    twins = [(text.upper().replace(".", "!"), "BED", label) for text, _, label in reviews(50)]
    longer = [(f"{text} We will be back.", *rest) for text, *rest in reviews(30, "Hut")]
    write("own/all.csv", reviews(50) + twins + longer)
    splits = ingest()
    train, dev, test = (sentences(splits[name]) for name in ("train", "dev", "test"))
    assert not (train & dev or train & test or dev & test)
    assert sum(sum(classes(rows)) for rows in splits.values()) == 130
    assert report()["datasets"]["own"]["files"]["train"]["duplicates"] == 50
    assert report()["splits"]["train"]["shared_sentences_dropped"] > 0


def test_given_splits_stay_as_they_are_and_their_overlap_is_reported(capsys):
    write("own/train.csv", reviews(20))
    write("own/val.csv", reviews(2))
    write("own/Test.csv", reviews(3))
    assert {split: len(rows) for split, rows in ingest().items()} == {
        "train": 20,
        "dev": 2,
        "test": 3,
    }
    assert report()["datasets"]["own"]["shared_texts"]["train and test"] == 3
    assert "shared between the given train and test splits: 3" in capsys.readouterr().err


def test_a_split_may_be_one_word_of_a_files_name():
    write("own/shop_train.csv", reviews(20))
    write("own/Shop-Dev.csv", reviews(2))
    assert len(ingest(test_share=0)["dev"]) == 2


def test_dev_follows_the_seed_but_not_the_test_labels():
    write("own/train.csv", reviews(100))
    write("own/test.csv", reviews(10, "Hut"))
    before = ingest()
    write("own/test.csv", [(text, term, "negative") for text, term, _ in reviews(10, "Hut")])
    after = ingest()
    assert (after["train"], after["dev"]) == (before["train"], before["dev"])
    assert ingest(seed=1)["dev"] != before["dev"]


def test_the_same_input_gives_the_same_bytes_and_an_edit_another_identity():
    def identity():
        shard = shards.read_shard(layout.SENTENCES / "train/00000.arrow")
        return shards.provenance_of(shard)["ingest"]["identity"]

    write("own/a.csv", reviews(30))
    ingest()
    first = digest_path(layout.SENTENCES), identity()
    assert set(ingest(dev_share=0)) == {"train", "test"}
    ingest()
    assert digest_path(layout.SENTENCES) == first[0]
    write("own/a.csv", reviews(31))
    ingest()
    assert identity() != first[1]


def test_the_reading_settings_apply():
    numbered = [(text, term, n % 2) for n, (text, term, _) in enumerate(reviews(20))]
    write("own/a.csv", [*numbered, ("No", "bed", 1)], header=("Body", "term", "label"))
    splits = ingest(
        columns={"text": "Body"}, labels={0: "negative", 1: "positive"}, skip_invalid=True
    )
    assert classes([row for rows in splits.values() for row in rows]) == (10, 10, 0)


def test_pooling_keeps_each_dev_split_and_leaks_nothing():
    write("own/train.csv", reviews(60))
    write("own/test.csv", reviews(5, "hut,"))
    write("huts/train.csv", reviews(60, "Hut") + reviews(60)[30:])
    write("huts/test.csv", reviews(5, "ROOM"))
    own, huts, pooled = ingest(), ingest("huts"), ingest(pool=["huts"])
    assert set(pooled) == {"train", "dev", "test", "test-huts"}
    assert (pooled["test"], pooled["test-huts"]) == (own["test"], huts["test"])
    tests = sentences(own["test"] + huts["test"])
    dev = sentences(own["dev"] + huts["dev"]) - tests
    assert sentences(pooled["dev"]) == dev
    assert sentences(pooled["train"]) == sentences(own["train"] + huts["train"]) - tests - dev
    assert {row["source"] for row in pooled["train"]} == {"own", "huts"}
    assert len({row["text_index"] for row in pooled["train"]}) == len(pooled["train"])


@pytest.mark.parametrize(
    ("files", "settings", "cause"),
    [
        ({"a.csv": reviews(30)}, {"dataset": "owm"}, "did you mean own"),
        ({"a.csv": reviews(30)}, {"pool": ["yelp"]}, 'no data set "yelp"'),
        ({"a.csv": reviews(30)}, {"extra_tests": ["arts"]}, "no arts test for own"),
        ({"a.csv": reviews(30)}, {"dev_share": 0.5, "test_share": 0.5}, "nothing to train on"),
        ({"README.md": []}, {}, "no training file"),
        ({"a.csv": reviews(30), "b.csv": reviews(30)}, {}, "several files"),
        ({"train.csv": reviews(30), "train.tsv": reviews(30)}, {}, "both the train file"),
        ({"a.csv": reviews(2)}, {}, "too few"),
        ({"a.csv": [("A bed", "bed", "")]}, {}, "no aspect has a label"),
        ({"a.csv": [("A bed", "rug", "pos")]}, {}, "a.csv, line 2"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(files, settings, cause):
    for name, rows in files.items():
        write(f"own/{name}", rows)
    with pytest.raises(CmvfuseError, match=cause):
        ingest(**settings)
    assert not layout.SENTENCES.exists()


def test_an_extra_test_is_scored_and_never_trained_on():
    write("own/train.csv", reviews(40))
    write("own/test.csv", reviews(41)[39:])
    write("other/all.csv", [*reviews(10, "Suite"), reviews(1)[0]])
    write("parted/train.csv", reviews(10, "Hut"))
    write("parted/dev.csv", reviews(10, "Tent"))
    splits = ingest(extra_tests=["other", "parted"], dev_share=0)
    sizes = {"train": 39, "test": 2, "test-other": 11, "dev-parted": 10}
    assert {split: len(rows) for split, rows in splits.items()} == sizes
    assert not sentences(splits["train"]) & sentences(splits["test-other"])


def test_triplet_benchmarks_keep_every_triplet_of_their_files(mirror, monkeypatch):
    monkeypatch.setenv("CMVFUSE_DATA_MIRROR", str(mirror))
    shutil.copytree(BENCHMARKS, layout.DATASETS)
    splits = ingest("aste_laptop14", extra_tests=["dmaste_toy"])
    files = {"test": "aste_v2/14lap/test_triplets.txt", "test-dmaste_toy": "dmaste/toy/test.txt"}
    for split, file in files.items():
        expected, stored = set(), set()
        for number, line in enumerate((mirror / file).read_text().splitlines(), 1):
            text, triplets = line.split("####")[:2]
            starts = [word.start() for word in re.finditer(r"\S+", text)] + [None]
            expected |= {
                (str(number), starts[aspect[0]], starts[opinion[0]], label.lower())
                for aspect, opinion, label in ast.literal_eval(triplets)
            }
        for row in splits[split]:
            for opinion in row["opinions"]:
                assert row["word_starts"][opinion["word_start"]] == opinion["start"]
                places = opinion["aspect_start"], opinion["start"]
                stored.add((row["text_id"], *places, opinion["polarity"][:3]))
        assert stored == expected
    with pytest.raises(CmvfuseError, match="extra_tests"):
        ingest("dmaste_toy")


def test_benchmarks_with_their_extra_tests(mirror, monkeypatch):
    monkeypatch.setenv("CMVFUSE_DATA_MIRROR", str(mirror))
    shutil.copytree(BENCHMARKS, layout.DATASETS)
    splits = ingest("rest14", pool=["laptop14"], extra_tests=["arts", "implicit"])
    assert classes(splits["test"]) == (728, 196, 196)
    assert classes(splits["test-laptop14"]) == (341, 128, 169)
    assert sum(classes(splits["test-implicit"])) == 267
    assert sum(classes(splits["test-laptop14-implicit"])) == 175
    assert len({row["group"] for row in splits["test-arts"]}) == 1120
    assert len({row["group"] for row in splits["test-laptop14-arts"]}) == 638
    scored = sentences(splits["dev"] + splits["test"] + splits["test-laptop14"])
    assert not sentences(splits["train"]) & scored
