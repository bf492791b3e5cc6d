"""The parsed benchmarks that BiSyn-GAT+, APARN, EMGF and CMV-Fuse publish, as JSON records."""

import bisect
import itertools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cmvfuse.errors import InputError
from cmvfuse.formats.records import Row
from cmvfuse.formats.roles import canonical_edge
from cmvfuse.pipeline.imported.corpora.brackets import ROOT_LABELS
from cmvfuse.system.lines import read_lines

_PHRASE_MARK = "[N]"
_FIX = "give a JSON list of records with `token`, and `head`, `con_head` or `amr_edges`."


def read_published(path: Path) -> Iterator[Row]:
    """Yield each record's `words`, and those of these columns that it holds.

    `heads` and `relations`, `tags`, `constituents`, `amr_edges` (canonical, without loops or
    repeats) and `aspects` (`word_start`, `word_end` and `polarity`, sorted by span).
    """
    try:
        records = json.loads("".join(read_lines(path)))
    except json.JSONDecodeError as error:
        raise InputError(f"{path}:{error.lineno}: {error.msg}", _FIX) from None
    except RecursionError:
        raise InputError(f"{path}: the JSON is nested too deeply", _FIX) from None
    if not isinstance(records, list):
        raise InputError(f"{path}:1: the file is not a list", _FIX)
    for number, record in enumerate(records, start=1):
        try:
            yield _row(record)
        except KeyError as error:
            raise InputError(f"{path}: record {number} has no {error}", _FIX) from None
        except (ValueError, TypeError, IndexError, AttributeError) as error:
            raise InputError(f"{path}: record {number}: {error}", _FIX) from None


def _row(record: dict[str, Any]) -> Row:
    words = record["token"]
    if not (isinstance(words, list) and words and all(isinstance(word, str) for word in words)):
        raise ValueError("`token` is not a list of words")
    row: Row = {"words": words}
    if "head" in record or "dep_head" in record:
        row |= _dependencies(record)
    if "pos" in record:
        row["tags"] = record["pos"]
    if "con_head" in record:
        row["constituents"] = _constituents(record["con_head"], record["con_mapnode"], len(words))
    if "amr_edges" in record:
        row["amr_edges"] = _amr_edges(record["amr_edges"], record.get("amr_tokens", words), words)
    if "aspects" in record:
        spans = sorted((item["from"], item["to"], item["polarity"]) for item in record["aspects"])
        row["aspects"] = [
            {"word_start": start, "word_end": end, "polarity": polarity}
            for start, end, polarity in spans
        ]
    return row


def _dependencies(record: dict[str, Any]) -> Row:
    """`head` (1-based, labelled) where there is one; `dep_head` is another parse, and 0-based."""
    length = len(record["token"])
    if "head" in record:
        heads = [int(head) for head in record["head"]]
        relations = [relation.lower() for relation in record.get("deprel", ["dep"] * length)]
    else:
        heads = [int(head) + 1 for head in record["dep_head"]]
        relations = ["dep" if head else "root" for head in heads]
    if not len(heads) == len(relations) == length or not all(0 <= h <= length for h in heads):
        raise ValueError(f"its heads do not fit its {length} words")
    return {"heads": heads, "relations": relations}


def _constituents(parents: list[int], nodes: list[str], length: int) -> list[Row]:
    """Words are matched by position, since brackets are written `<` and `>` among the nodes."""
    if len(parents) != len(nodes) or not all(-1 <= parent < len(nodes) for parent in parents):
        raise ValueError("`con_head` does not fit `con_mapnode`")
    leaves = [index for index, node in enumerate(nodes) if not node.endswith(_PHRASE_MARK)]
    if len(leaves) != length:
        raise ValueError(f"its tree has {len(leaves)} leaves for {length} words")
    covered: dict[int, list[int]] = {}
    for position, leaf in enumerate(leaves):
        ancestors = [parents[leaf]]
        while ancestors[-1] != -1:
            if len(ancestors) > len(nodes):
                raise ValueError("`con_head` has a cycle")
            ancestors.append(parents[ancestors[-1]])
        for node in reversed(ancestors[:-1]):  # So that `covered` fills in pre-order.
            covered.setdefault(node, []).append(position)
    if any(span[-1] - span[0] >= len(span) for span in covered.values()):
        raise ValueError("a phrase of its tree has a gap")
    return [
        {"start": span[0], "end": span[-1] + 1, "label": label}
        for node, span in covered.items()
        if (label := nodes[node].removesuffix(_PHRASE_MARK)) not in ROOT_LABELS
    ]


def _amr_edges(edges: list[list[Any]], tokens: list[str], words: list[str]) -> list[Row]:
    """The edges count `tokens`, in which a word with a space inside is two."""
    word_of = list(range(len(words)))
    if len(tokens) != len(words):
        word_ends, token_ends = _letter_counts(words), _letter_counts(tokens)
        if word_ends[-1:] != token_ends[-1:]:
            raise ValueError("`amr_tokens` and `token` spell different sentences")
        word_of = [bisect.bisect_left(word_ends, end) for end in token_ends]
    found = []
    for source, role, target in edges:
        if not (0 <= source < len(tokens) and 0 <= target < len(tokens)):
            raise ValueError(f"the AMR edge {[source, role, target]} points outside the sentence")
        if word_of[source] != word_of[target]:
            found.append(canonical_edge(word_of[source], role, word_of[target]))
    return [
        {"source": source, "role": role, "target": target}
        for source, role, target in dict.fromkeys(found)
    ]


def _letter_counts(words: list[str]) -> list[int]:
    return list(itertools.accumulate(len("".join(word.split())) for word in words))
