"""Spans, and the relation and re-entrancy layers, which the word edges do not show."""

import pytest

from cmvfuse.pipeline.amr.alignment.graph import parse_graph
from cmvfuse.pipeline.amr.alignment.model import AlignerModel
from cmvfuse.pipeline.amr.alignment.reentrancies import align_reentrancies
from cmvfuse.pipeline.amr.alignment.relations import align_relations
from cmvfuse.pipeline.amr.alignment.sentence import Sentence
from cmvfuse.pipeline.amr.alignment.stage import BUNDLED
from cmvfuse.pipeline.amr.alignment.subgraphs import Subgraphs


@pytest.fixture(scope="module")
def model():
    return AlignerModel.load(BUNDLED)


def test_addresses_count_constants_wiki_links_and_reentrant_edges():
    graph = parse_graph('(a / see-01 :ARG0 c :wiki "x" :polarity - :ARG1 (c / cat :quant 2))')
    assert {node.label: node.address for node in graph.nodes} == {
        "see-01": "1",
        "-": "1.3",
        "cat": "1.4",
        "2": "1.4.1",
    }


@pytest.mark.parametrize(
    ("spans", "graph"),
    [
        ("on|june 5 , 2009|.", "(d / date-entity :month 6 :day 5 :year 2009)"),
        ("at|8 pm|sharp", '(d / date-entity :time "20:00")'),
        ("two hundred and six|seats", "(s / seat :quant 206)"),
        ("5", '(t / temporal-quantity :quant 5 :unit "")'),
        ("two|and|six", "(a / and :op1 2 :op2 6)"),
        ("61 years old|,", "(p / person :age (t / temporal-quantity :quant 61 :unit (y / year)))"),
        ("a|5 - km|walk", "(d / distance-quantity :quant 5 :unit (k / kilometer))"),
        ("$ 53 m|of", "(m / monetary-quantity :quant 53000000 :unit (d / dollar))"),
        ("on|nov. 29", "(d / date-entity :month 11 :day 29)"),
        ("the|4th of july", "(d / date-entity :month 7 :day 4)"),
        (
            "from|september to november",
            "(i / date-interval :op1 (d / date-entity :month 9) :op2 (e / date-entity :month 11))",
        ),
        ("bank of america|'s", '(n / name :op1 "Bank" :op2 "America")'),
        ("luther king|spoke", '(n / name :op1 "Martin" :op2 "Luther" :op3 "King")'),
        ("the|key board", "(k / keyboard)"),
        ("grown - ups", "(g / grown-up)"),
        ("coal|-|black", "(b / black :mod (c / coal))"),
        ("he|looked|up", "(l / look-01 :direction (u / up))"),
        ("he|showed up|as if|late", "(s / show-02)"),
    ],
)
def test_spans(model, spans, graph):
    words = spans.replace("|", " ").split()
    assert Sentence(words, parse_graph(graph), model.spelling).texts == spans.split("|")


def aligned(model, text, graph):
    sentence = Sentence(text.split(), parse_graph(graph), model.spelling)
    subgraphs = Subgraphs(sentence, model)
    return sentence, subgraphs, align_relations(sentence, subgraphs, model)


def test_each_copy_of_a_subgraph_is_a_duplicate_of_its_own(model):
    sentence, subgraphs, _ = aligned(
        model,
        "red , green and blue cars",
        "(a / and :op1 (c / car :mod (r / red)) :op2 (c2 / car :mod (g / green))"
        " :op3 (c3 / car :mod (b / blue)))",
    )
    copies = zip(sentence.fragments, subgraphs.copy_numbers(), strict=True)
    assert [number for fragment, number in copies if fragment.label == "car"] == [0, 1, 2]


def test_relations_go_to_predicates_modifiers_and_prepositions(model):
    sentence, _, relations = aligned(
        model,
        "If it rains we eat the chef 's soup in a warm kitchen",
        "(e / eat-01 :ARG0 (w / we) :ARG1 (s / soup :poss (c / chef))"
        " :location (k / kitchen :mod (w2 / warm)) :condition (r / rain-01))",
    )
    assert {edge.role: sentence.texts[span] for edge, span in relations.items()} == {
        ":ARG0": "eat",
        ":ARG1": "eat",
        ":poss": "'s",
        ":location": "in",
        ":mod": "warm",
        ":condition": "if",
    }


@pytest.mark.parametrize(
    ("text", "graph", "word", "kind"),
    [
        ("Cats want to sleep", "(w / want-01 :ARG0 (c / cat) :ARG1 (s / sleep-01 :ARG0 c))",
         "want", "control"),
        ("Cats eat and sleep", "(a / and :op1 (e / eat :ARG0 (c / cat)) :op2 (s / sleep :ARG0 c))",
         "and", "coordination"),
        ("Cats lick their paws", "(l / lick-01 :ARG0 (c / cat) :ARG1 (p / paw :poss c))",
         "their", "coref"),
        ("Cats hunt to eat", "(h / hunt-01 :ARG0 (c / cat) :purpose (e / eat-01 :ARG0 c))",
         "to", "adjunct control"),
        ("Cats take a nap", "(t / take-01 :ARG0 (c / cat) :ARG1 (n / nap-01 :ARG0 c))",
         "nap", "pragmatic"),
    ],
)  # fmt: skip
def test_reentrancies(model, text, graph, word, kind):
    sentence, subgraphs, relations = aligned(model, text, graph)
    found = align_reentrancies(sentence, subgraphs, relations).values()
    assert {(sentence.texts[span], why) for span, why in found} == {
        (text.split()[1], "primary"),
        (word, kind),
    }
