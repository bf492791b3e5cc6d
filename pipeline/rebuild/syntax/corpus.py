"""The sentences that the three heads learn from, each with the annotations that it has."""

import csv
import gzip
import itertools
import json
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from cmvfuse.formats.records import Row
from cmvfuse.pipeline.imported.corpora.brackets import read_trees
from cmvfuse.pipeline.imported.corpora.conllu import read_conllu
from cmvfuse.pipeline.imported.corpora.published import read_published
from cmvfuse.pipeline.ingest.words import word_spans
from cmvfuse.pipeline.rebuild.held_out import held_out_filter, sentence_key
from cmvfuse.system.files import replacing
from cmvfuse.system.lines import read_lines

Corpus = dict[str, list[Row]]
"""Rows by source. Validation sets are named `dev_` and their head. An unknown head is None."""

_GUM_GENRES = ("academic", "bio", "court", "interview", "news", "voyage")
"""Those whose texts have a stated licence that allows commercial use."""
_MCTB_DEV = {"dialogue": 150, "forum": 150, "law": 0, "literature": 0}
_RAW_REVIEWS = (
    "mams/train.xml",
    "semeval14/Restaurants_Train_v2.xml",
    "semeval14/Laptops_Train_v2.xml",
    "semeval15/ABSA-15_Restaurants_Train_Final.xml",
)


def build_corpus(mirror: Path) -> Corpus:
    mctb = {name: list(read_trees(mirror / f"const_mctb/{name}.cleaned.txt")) for name in _MCTB_DEV}
    dev = {
        "dev_dependency": list(read_conllu(mirror / "ud_ewt/en_ewt-ud-dev.conllu.gz")),
        "dev_constituency": [row for name, n in _MCTB_DEV.items() for row in mctb[name][:n]],
        "dev_amr_direct": [
            {"words": row["words"], "amr_edges": row["amr_edges"]}
            for row in read_published(mirror / "parses_aparn/MAMS/valid_with_amr.json.gz")
        ],
    }
    reviews = list(_parsed_reviews(mirror))
    train = {
        "ewt": _ewt(mirror),
        "mctb": itertools.chain(*mctb.values()),
        "masc": _masc(mirror),
        "gum": _gum(mirror),
        "reviews": reviews,
        "raw_reviews": _raw_reviews(mirror, {_key(row) for row in reviews}),
    }
    is_test = held_out_filter(mirror)
    in_dev = {_key(row) for rows in dev.values() for row in rows}
    return dev | {
        source: [row for row in rows if not is_test(_key(row)) and _key(row) not in in_dev]
        for source, rows in train.items()
    }


def write_corpus(corpus: Corpus, path: Path) -> None:
    with replacing(path) as partial:
        partial.write_bytes(gzip.compress(json.dumps(corpus).encode(), mtime=0))


def read_corpus(path: Path) -> Corpus:
    return json.loads("".join(read_lines(path)))


def _key(row: Row) -> str:
    return sentence_key(" ".join(row["words"]))


def _ewt(mirror: Path) -> Iterator[Row]:
    for row in read_conllu(mirror / "ud_ewt/en_ewt-ud-train.conllu.gz"):
        joined = row.pop("joined")
        yield row
        if whole := join_hyphenated(row, joined):
            yield whole


def join_hyphenated(row: Row, joined: list[bool]) -> Row | None:
    """The same tree with `well - known` as one word, as ours are; None if nothing can be joined."""
    words, heads = row["words"], row["heads"]
    inner = {
        at for at in range(1, len(words) - 1) if words[at] == "-" and all(joined[at - 1 : at + 1])
    }
    groups: list[list[int]] = []
    for at in range(len(words)):
        if at in inner or at - 1 in inner:
            groups[-1].append(at)
        else:
            groups.append([at])
    tops = [[at for at in group if heads[at] - 1 not in group] for group in groups]
    if not inner or any(len(top) != 1 for top in tops):
        return None
    numbers = {-1: 0} | {at: number for number, group in enumerate(groups, 1) for at in group}
    return {
        "words": ["".join(words[at] for at in group) for group in groups],
        "heads": [numbers[heads[top] - 1] for (top,) in tops],
        "relations": [row["relations"][top] for (top,) in tops],
    }


def _masc(mirror: Path) -> Iterator[Row]:
    """In the original Penn scheme, as the other trees are: no NML, and no speech mark-up."""
    for row in read_trees(mirror / "const_masc/masc1.ptb.gz"):
        labels = {phrase["label"] for phrase in row["constituents"]} | set(row["tags"])
        if not labels & {"EDITED", "CODE", "_"}:
            yield row | {"constituents": [p for p in row["constituents"] if p["label"] != "NML"]}


def _gum(mirror: Path) -> Iterator[Row]:
    folder = mirror / "const_gum"
    trees = {split: read_trees(folder / f"{split}.ptb.gz") for split in ("train", "dev", "test")}
    for document in csv.DictReader(read_lines(folder / "documents.tsv"), delimiter="\t"):
        rows = list(itertools.islice(trees[document["split"]], int(document["trees"])))
        if document["document"].split("_")[1] in _GUM_GENRES:
            yield from rows


def _parsed_reviews(mirror: Path) -> Iterator[Row]:
    """Each training sentence, with its AMR edges, and a second tree where two parsers disagree."""
    for name in ("Restaurants", "Laptops"):
        for bisyn, emgf, aparn in zip(
            read_published(mirror / f"parses_bisyn/{name}/train_con_new.json.gz"),
            read_published(mirror / f"parses_emgf/{name}/train_new.json.gz"),
            read_published(mirror / f"parses_aparn/{name}/train_with_amr.json.gz"),
            strict=True,
        ):
            shared = {"heads": _agreed_heads(bisyn, emgf), "amr_edges": aparn["amr_edges"]}
            for parse in (bisyn, emgf):
                yield {"words": parse["words"], "constituents": parse["constituents"]} | shared


def _agreed_heads(first: Row, second: Row) -> list[int | None]:
    """The arcs that two UD 1 parsers agree on, less the kinds that UD 2 attaches otherwise."""
    return [
        head
        if head == other and relation not in ("cc", "punct", "dep", "mwe") and tag[:3] != "NNP"
        else None
        for head, other, relation, tag in zip(
            first["heads"], second["heads"], second["relations"], second["tags"], strict=True
        )
    ]


def _raw_reviews(mirror: Path, seen: set[str]) -> Iterator[Row]:
    """The benchmarks' other training sentences, which have no published parse."""
    for name in _RAW_REVIEWS:
        for node in ElementTree.parse(mirror / name).iter("text"):
            text = node.text or ""
            row = {"words": [text[start:end] for start, end in word_spans(text)]}
            if _key(row) not in seen:
                seen.add(_key(row))
                yield row
