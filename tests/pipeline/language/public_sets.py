"""The texts of the public English review sets, whatever their labels."""

import gzip
import json
import lzma
from xml.etree import ElementTree

# The sets that are left out repeat these sets' texts.
TRAINING = {
    "SemEval": "semeval1[45]/*Train*.xml",
    "MAMS": "mams/train.xml",
    "Twitter": "twitter/train.raw",
    "DMASTE": "dmaste/*/train.txt",
    "MEMD": "memd/*/Train.json.gz",
    "ROAST": "roast/*/quads/train.txt.gz",
    "TSA-MD": "tsa_md/*.train.json.gz",
    "EWT": "ud_ewt/*-train.conllu.gz",
}
HELD_OUT = {
    "SemEval": "semeval1[45]/*Test*.xml",
    "MAMS": "mams/test.xml",
    "Twitter": "twitter/test.raw",
    "ARTS": "arts/*.json",
    "DMASTE": "dmaste/*/test.txt",
    "MEMD": "memd/*/Test.json.gz",
    "ROAST": "roast/*/quads/test.txt.gz",
    "TSA-MD": "tsa_md/*.dev.json.gz",
    "EWT": "ud_ewt/*-test.conllu.gz",
    "Amazon": "unlabelled_amazon/*.xz",
}


def distinct_texts(mirror, pattern):
    return sorted({text for path in mirror.glob(pattern) for text in _texts(path)})


def _texts(path):
    if path.suffix == ".xml":
        return [element.text for element in ElementTree.parse(path).iter("text")]
    with {".gz": gzip.open, ".xz": lzma.open}.get(path.suffix, open)(path, "rb") as file:
        content = file.read().decode()
    lines = content.strip().split("\n")
    if ".json" in path.suffixes:
        records = json.loads(content)
        if isinstance(records, dict):
            return [record["sentence"] for record in records.values()]
        return [record.get("raw_words") or record["text"] for record in records]
    if ".conllu" in path.suffixes:
        return [line.removeprefix("# text = ") for line in lines if line.startswith("# text = ")]
    if path.suffix == ".raw":
        return [
            text.replace("$T$", term) for text, term in zip(lines[::3], lines[1::3], strict=True)
        ]
    return [line.split("####")[path.suffix == ".xz"].strip() for line in lines]
