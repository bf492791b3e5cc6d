"""Which texts the models learn from, are calibrated on, and are scored on."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from cmvfuse.formats.records import Text
from cmvfuse.pipeline.ingest.readers import ReadOptions, read_texts
from cmvfuse.pipeline.ingest.segmentation import text_rows
from cmvfuse.pipeline.ingest.splitting import text_key
from cmvfuse.pipeline.rebuild.held_out import held_out_filter
from rebuild.sentiment.variants import as_typed, lone_sentences, without_opinions, without_pronouns
from rebuild.sentiment.written import written_reviews

Sources = dict[str, list[Text]]

_SEEN = ("beauty", "electronics", "fashion", "home")
_UNSEEN = ("book", "grocery", "pet", "toy")
_ONE_WRITTEN_REVIEW_IN = 16
"""Is set aside for validation."""
_SHORTEST_SHARED = 30
"""In characters. Anyone may write "Great food!", so only a longer text counts as a test's own."""


class Mirror:
    """A folder of the public data."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def read(self, *patterns: str) -> list[Text]:
        options = ReadOptions(skip_invalid=True)
        return [
            replace(text, id=f"{path.parent.name}-{text.id}", columns={})
            for pattern in patterns
            for path in sorted(self.folder.glob(pattern)) or [self.folder / pattern]
            for text in read_texts(path, options)
        ]

    def dmaste(self, domains: Iterable[str], split: str) -> list[Text]:
        return self.read(*(f"dmaste/{domain}/{split}.txt" for domain in domains))

    def memd(self, domains: Iterable[str], split: str) -> list[Text]:
        return list(map(without_pronouns, self.read(*(f"memd/{d}/{split}.*" for d in domains))))


def test_sets(mirror: Mirror) -> Sources:
    return {
        "dmaste_seen": mirror.dmaste(_SEEN, "test"),
        "dmaste_unseen": mirror.dmaste(_UNSEEN, "test"),
        "aste_rest14": mirror.read("aste_v2/14res/test*"),
        "aste_laptop14": mirror.read("aste_v2/14lap/test*"),
        "rest14": mirror.read("semeval14/Restaurants_Test_Gold.xml"),
        "laptop14": mirror.read("semeval14/Laptops_Test_Gold.xml"),
        "mams": mirror.read("mams/test.xml"),
        "courses": mirror.read("roast/coursera/quads/test.*"),
        "hotels": mirror.read("roast/hotels/quads/test.*"),
    }


def dev_sets(mirror: Mirror) -> Sources:
    """Courses are the domain that is left out: no model sees a text of it."""
    aste = mirror.read("aste_v2/14*/dev*")
    in_aste = _keys(aste)
    return {
        "dmaste": mirror.dmaste(_SEEN, "dev"),
        "aste": aste,
        "semeval": [text for text in _semeval(mirror) if text_key(text.text) in in_aste],
        "mams": mirror.read("mams/val.xml"),
        "memd": list(map(without_opinions, mirror.memd(["Clothing", "Hotel", "Laptop"], "Dev"))),
        "targets": mirror.read("tsa_md/TSA-MD.dev.*"),
        "courses": list(map(without_opinions, mirror.read("roast/coursera/quads/dev.*"))),
        "written": [
            text
            for text in written_reviews(mentions=False)
            if text_key(text.text) % _ONE_WRITTEN_REVIEW_IN == 0
        ],
    }


def labelled_sets(mirror: Mirror) -> Sources:
    """MEMD's laptops and restaurants teach no opinions: their spans clash with ASTE's."""
    dmaste = list(map(without_pronouns, mirror.dmaste(_SEEN, "train")))
    aste, written = mirror.read("aste_v2/14*/train*"), list(written_reviews(mentions=False))
    memd = mirror.memd(["Clothing", "Hotel"], "Train")
    other_memd = mirror.memd(["Laptop", "Restaurant"], "Train")
    sentences = [one for text in dmaste for one in lone_sentences(text)]
    return {
        "dmaste": [*dmaste, *map(as_typed, dmaste), *_half_as_typed(sentences[::3])],
        "aste": [*aste, *aste, *map(as_typed, aste)],
        "written": written,
        "memd": _half_as_typed(filter(_has_every_opinion, memd)),
        "targets": [
            *mirror.read("tsa_md/TSA-MD.train.*"),
            *_half_as_typed(without_opinions(text) for text in other_memd if text.aspects),
        ],
        "semeval": 2 * [text for text in _semeval(mirror) if text.aspects],
        "mams": mirror.read("mams/train.xml"),
        "mentions": [
            without_opinions(text)
            for text, judged in zip(written_reviews(mentions=True), written, strict=True)
            if text.aspects != judged.aspects
        ],
    }


def without_scored(sources: Sources, mirror: Mirror) -> Sources:
    """Less each text of any public set's dev or test split, and each review that holds one."""
    scored = [
        *(text for sets in (test_sets, dev_sets) for own in sets(mirror).values() for text in own),
        *mirror.dmaste(_UNSEEN, "dev"),
        *mirror.read("memd/*/[DT]e*", "roast/*/quads/[dt]e*"),
    ]
    whole, is_test = _keys(scored), held_out_filter(mirror.folder)
    parts = _keys(text for text in scored if len(text.text) >= _SHORTEST_SHARED)

    def is_free(text: Text) -> bool:
        if text_key(text.text) in whole or is_test(text.text):
            return False
        return parts.isdisjoint(text_key(row["sentence"]) for row in text_rows(text, ""))

    return {name: list(filter(is_free, texts)) for name, texts in sources.items()}


def _semeval(mirror: Mirror) -> list[Text]:
    return mirror.read("semeval14/*_Train_v2.xml")


def _keys(texts: Iterable[Text]) -> set[int]:
    return {text_key(text.text) for text in texts}


def _half_as_typed(texts: Iterable[Text]) -> list[Text]:
    return [as_typed(text) if number % 2 else text for number, text in enumerate(texts)]


def _has_every_opinion(text: Text) -> bool:
    """MEMD marks no words for an implied verdict, which would teach the tagger to miss it."""
    judged = {opinion.aspect for opinion in text.opinions}
    return bool(judged) and judged >= set(range(len(text.aspects)))
