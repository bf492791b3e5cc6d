"""The published files read with their published counts: positive, negative, neutral."""

import ast
from collections import Counter

import pytest

from cmvfuse.pipeline.ingest.readers import ReadOptions, read_texts


def counts(path, **options):
    tally = Counter()
    texts = read_texts(path, ReadOptions(**options), tally)
    found = Counter(aspect.polarity for text in texts for aspect in text.aspects)
    return (found["positive"], found["negative"], found["neutral"]), tally


@pytest.mark.parametrize(
    ("name", "expected", "conflicts"),
    [
        ("semeval14/Restaurants_Train_v2.xml", (2164, 805, 633), 91),
        ("semeval14/Restaurants_Test_Gold.xml", (728, 196, 196), 14),
        ("semeval14/Laptops_Train_v2.xml", (987, 866, 460), 45),
        ("semeval14/Laptops_Test_Gold.xml", (341, 128, 169), 16),
        ("twitter/train.raw", (1561, 1560, 3127), 0),
        ("twitter/test.raw", (173, 173, 346), 0),
        ("mams/train.xml", (3380, 2764, 5042), 0),
        ("mams/val.xml", (403, 325, 604), 0),
        ("mams/test.xml", (400, 329, 607), 0),
        ("parses_bisyn/Restaurants/test_con_new.json.gz", (727, 196, 196), 0),
        ("parses_aparn/Laptops/test_with_amr.json.gz", (337, 128, 167), 0),
        ("parses_emgf/Tweets/test_new.json.gz", (172, 169, 336), 0),
        ("parses_dagcn/Tweets/test.json.gz", (172, 169, 336), 0),
        ("parses_cmvfuse/Laptops_amrbart/test.json.gz", (337, 128, 167), 0),
    ],
)
def test_counts(mirror, name, expected, conflicts):
    found, tally = counts(mirror / name)
    assert (found, tally["conflict aspects dropped"]) == (expected, conflicts)


@pytest.mark.parametrize(
    ("name", "listed", "nulls", "clashes"),
    [
        ("ABSA-15_Restaurants_Train_Final.xml", 963 + 280 + 36, 375, 11),
        ("ABSA15_Restaurants_Test.xml", 353 + 207 + 37, 248, 17),
    ],
)
def test_every_opinion_is_accounted_for(mirror, name, listed, nulls, clashes):
    found, tally = counts(mirror / "semeval15" / name)
    assert (tally["NULL targets dropped"], tally["conflict aspects dropped"]) == (nulls, clashes)
    assert sum(found) + clashes + tally["repeated spans merged"] == listed


@pytest.mark.parametrize(("name", "listed"), [("rest", 3530), ("laptop", 1877)])
def test_arts_loses_only_the_item_whose_term_is_absent(mirror, name, listed):
    found, tally = counts(mirror / f"arts/{name}_test_enriched.json", skip_invalid=True)
    assert (sum(found), tally["invalid records skipped"]) == (listed - 1, 1)


def triplets_of(text):
    """With the places of the first and last words, as the files give them."""

    def places(span):
        return len(text.text[: span.start].split()), len(text.text[: span.end].split()) - 1

    return {
        (
            (-1, -1) if each.aspect is None else places(text.aspects[each.aspect]),
            places(each),
            each.polarity[:3].upper(),
        )
        for each in text.opinions
    }


@pytest.mark.parametrize(("folder", "files"), [("aste_v2", 6), ("dmaste", 20)])
def test_every_triplet_is_an_opinion(mirror, folder, files):
    paths = list((mirror / folder).glob("*/*.txt"))
    assert len(paths) == files
    for path in paths:
        listed = {}
        for line in path.read_text().splitlines():
            sentence, triplets, *_ = line.split("####")
            listed.setdefault(sentence.rstrip(), set()).update(
                ((aspect[0], aspect[-1]), (opinion[0], opinion[-1]), label)
                for aspect, opinion, label in ast.literal_eval(triplets)
            )
        found = {}
        for text in read_texts(path):
            found.setdefault(text.text, set()).update(triplets_of(text))
        assert found == listed


def test_every_target_of_tsa_md_is_read(mirror):
    found = [counts(mirror / f"tsa_md/TSA-MD.{split}.json.gz")[0] for split in ("train", "dev")]
    assert [sum(each) for each in zip(*found, strict=True)] == [1114, 409, 0]
