"""Public reviews whose verdicts people have sorted into categories, as themes to score against."""

import ast
import gzip
import json
import re
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from defusedxml import ElementTree

from cmvfuse.formats.records import Polarity
from cmvfuse.formats.results import AspectPrediction, OpinionPrediction, Prediction

Span = tuple[int, int]

MEMD = ("Restaurant", "Hotel", "Clothing", "Laptop", "Books")
ROAST = ("hotels", "phones_eng", "coursera", "amazon_ff")
SEMEVAL = "semeval16"

_WHOLES = {
    "Clothing": {"shoes", "clothing", "bottom", "top", "socks"},
    "Books": {"book", "content"},
    "phones_eng": {"phone"},
    "coursera": {"course"},
    "amazon_ff": {"food"},
}
_ANY_WHOLE = {"restaurant", "hotel", "laptop"}
_PLAIN = {
    "prices": "price",
    "food_drinks": "food and drinks",
    "operation_performance": "performance",
    "design_features": "design",
    "style_options": "options",
    "looking": "looks",
}
_POLARITIES: dict[str, Polarity] = {"pos": "positive", "neg": "negative", "neu": "neutral"}


class Label(NamedTuple):
    aspect: Span | None
    opinion: Span | None
    category: tuple[str, str]
    """An entity and an attribute, such as food and prices."""
    polarity: Polarity


class Labelled(NamedTuple):
    text: str
    labels: list[Label]


def read_set(mirror: Path, name: str, split: str) -> list[Labelled]:
    """SemEval-16's "test" is SemEval-15's test set, and its other splits are the rest of it."""
    if name == SEMEVAL:
        return list(_semeval(mirror, split))
    if name in MEMD:
        return list(_memd(mirror / "memd" / name / f"{split.title()}.json.gz"))
    return list(_roast(mirror / "roast" / name / "quads" / f"{split}.txt.gz"))


def theme_of(category: tuple[str, str], name: str) -> str:
    """One word, as an analyst would list it: a part by its name, and the whole by its attribute."""
    entity, attribute = category
    is_whole = entity in _WHOLES.get(name, _ANY_WHOLE)
    if is_whole and attribute in ("general", "miscellaneous"):
        return "clothing" if name == "Clothing" else entity
    word = attribute if is_whole or attribute in ("price", "prices", "cleanliness") else entity
    return _PLAIN.get(word, word).replace("_", " ")


def full_name(category: tuple[str, str], name: str) -> str:
    return " ".join(category).replace("_", " ")


def as_prediction(text: str, label: Label) -> Prediction:
    """What a faultless model would find. A verdict with no marked words is the whole text."""
    start, end = label.opinion or (0, len(text))
    aspects = [
        AspectPrediction(text[slice(*span)], *span, label.polarity, {label.polarity: 1.0})
        for span in filter(None, [label.aspect])
    ]
    opinion = OpinionPrediction(
        text[start:end], start, end, label.polarity, 1.0, 0 if aspects else None
    )
    return Prediction("", text, aspects, opinions=[opinion] if label.opinion or not aspects else [])


def _label(aspect: Span | None, opinion: Span | None, category: str, polarity: str) -> Label:
    entity, _, attribute = category.lower().replace(" ", "#").partition("#")
    return Label(aspect, opinion, (entity, attribute), _POLARITIES[polarity[:3].lower()])


def _semeval(mirror: Path, split: str) -> Iterator[Labelled]:
    held_out = ElementTree.parse(mirror / "semeval15" / "ABSA15_Restaurants_Test.xml")
    test_ids = {sentence.get("id") for sentence in held_out.iter("sentence")}
    whole = ElementTree.parse(mirror / SEMEVAL / "ABSA16_Restaurants_Train_SB1_v2.xml")
    for sentence in whole.iter("sentence"):
        if (sentence.get("id") in test_ids) == (split == "test") and not sentence.get("OutOfScope"):
            labels = [
                _label(
                    None if each["target"] == "NULL" else (int(each["from"]), int(each["to"])),
                    None,
                    each["category"],
                    each["polarity"],
                )
                for each in (opinion.attrib for opinion in sentence.iter("Opinion"))
            ]
            yield Labelled(sentence.findtext("text"), labels)


def _memd(path: Path) -> Iterator[Labelled]:
    for record in json.loads(gzip.decompress(path.read_bytes())):
        words = record["raw_words"].split()
        starts = [0, *accumulate(len(word) + 1 for word in words)]
        labels = []
        for quad in record["quadruples"]:
            aspect, opinion = (
                (starts[part["from"]], starts[min(part["to"], len(words))] - 1)
                if 0 <= part["from"] < min(part["to"], len(words))
                else None
                for part in (quad["aspect"], quad["opinion"])
            )
            labels.append(_label(aspect, opinion, quad["category"], quad["sentiment"]))
        yield Labelled(" ".join(words), [each for each in labels if each.category[0] != "none"])


def _roast(path: Path) -> Iterator[Labelled]:
    """ROAST gives words and no offsets, so the first place that has them is taken."""
    for line in gzip.decompress(path.read_bytes()).decode().splitlines():
        text, _, quads = line.rpartition("####")
        labels = []
        for term, category, polarity, words in ast.literal_eval(quads):
            aspect, opinion = (
                match.span() if match else None
                for match in (re.search(re.escape(each), text) for each in (term, words))
            )
            if (aspect or opinion) and polarity[:3] in _POLARITIES:
                labels.append(_label(aspect, opinion, category, polarity))
        yield Labelled(text, labels)
