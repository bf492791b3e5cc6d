"""The lexical probability of each fragment under each span."""

from collections.abc import Iterator

from cmvfuse.pipeline.amr.alignment.conventions import CONCEPT_CUES
from cmvfuse.pipeline.amr.alignment.english import FUNCTION_WORDS, is_content
from cmvfuse.pipeline.amr.alignment.fragments import Fragment
from cmvfuse.pipeline.amr.alignment.model import AlignerModel
from cmvfuse.pipeline.amr.alignment.sentence import Sentence
from cmvfuse.pipeline.amr.alignment.spelling import Spelling, initials, number_in

_FAINTEST = 0.02
_MOST_KEYS = 12


def lexical_evidence(sentence: Sentence, model: AlignerModel) -> list[dict[int, float]]:
    """For each fragment, the spans that could stand for it: half learned, half from spelling."""
    spans_of: dict[str, list[int]] = {}
    for span, text in enumerate(sentence.texts):
        spans_of.setdefault(text, []).append(span)
    readings = [(text, text.split(" "), model.concepts_of(text)) for text in spans_of]
    by_label: dict[str, dict[int, float]] = {}
    for fragment in sentence.fragments:
        if fragment.label in by_label:
            continue
        found = by_label[fragment.label] = {}
        cues = CONCEPT_CUES.get(fragment.label, {})
        for text, words, learned in readings:
            prior = _likeness(fragment, words, model.spelling)
            if cues:
                prior = max(prior, cues.get(text, 0.0), _cue(cues, words, model.spelling))
            probability = (prior + learned.get(fragment.label, 0.0)) / 2
            if probability >= _FAINTEST:
                found.update(dict.fromkeys(spans_of[text], probability))
    evidence = [by_label[fragment.label] for fragment in sentence.fragments]
    if never := spans_of.get("never"):
        for negation in _negations_of_ever(sentence):
            evidence[negation] = {span: by_label["-"][span] for span in never}
    return evidence


def _negations_of_ever(sentence: Sentence) -> Iterator[int]:
    """The fragments that *never* stands for, even where a *not* lies nearer."""
    nodes = sentence.graph.nodes
    for node in nodes:
        negation = node.child(":polarity")
        if negation is not None and any(nodes[e.child].label == "ever" for e in node.below):
            fragment = sentence.fragment_of[negation]
            if sentence.fragments[fragment].label == "-":
                yield fragment


def _cue(cues: dict[str, float], words: list[str], spelling: Spelling) -> float:
    """The strongest cue that the span is an inflection of, or that has a content word of it."""
    forms = (" ".join([form, *words[1:]]) for form in spelling.forms(words[0]))
    inner = (word for word in words if is_content(word) or word in ("$", "%"))
    return max(cues.get(text, 0.0) for text in (*forms, *inner))


def _likeness(fragment: Fragment, words: list[str], spelling: Spelling) -> float:
    keys = fragment.keys
    if fragment.label == "-":  # Negation, not a dash.
        return 0.0
    if len(words) == 1:
        if len(keys) == 1:
            return spelling.likeness(keys[0], words[0])
        if words[0].replace("-", "") == "".join(keys):
            return 1.0
        if len(words[0]) > 1 and words[0].replace(".", "") == initials(keys):
            return 0.1 if words[0] in FUNCTION_WORDS else 0.8
    elif fragment.label[:1].isdigit() and f"{number_in(words) or 0:.15g}" == fragment.label:
        return 1.0
    keys = keys[:_MOST_KEYS]
    matches = [max(spelling.likeness(key, word) for word in words) for key in keys]
    # A shared `of` or `up` is little evidence by itself.
    telling = [m for key, m in zip(keys, matches, strict=True) if key not in FUNCTION_WORDS]
    return 0.6 * max(telling or matches) + 0.4 * sum(matches) / len(matches) * any(
        telling or matches
    )
