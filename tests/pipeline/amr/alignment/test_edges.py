"""Word edges through the task, against edges worked out from the method's rules."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cmvfuse.pipeline.amr.alignment.stage import make_task
from cmvfuse.settings.pipeline import AlignerSettings

CASES = {
    "inverse role": (
        "the delicious dish",
        "(d / dish :ARG1-of (d2 / delicious))",
        "delicious :ARG1 dish",
    ),
    "consist-of and prep": (
        "a glass globe without legs",
        "(g / globe :consist-of (g2 / glass) :prep-without (l / leg))",
        "globe :consist-of glass; globe without legs",
    ),
    "negation of the right word": (
        "The food was n't cheap but the wine was not bad",
        "(c / contrast-01 :ARG2 (b / bad-07 :polarity - :ARG1 (w / wine))"
        " :ARG1 (c2 / cheap-02 :polarity - :ARG1 (f / food)))",
        "but :ARG1 cheap; but :ARG2 bad; cheap :polarity n't; cheap :ARG1 food;"
        "bad :polarity not; bad :ARG1 wine",
    ),
    "never is a negation before it is a time": (
        "It never works",
        "(w / work-09 :time (e / ever) :polarity - :ARG1 (i / it))",
        "works :polarity never; works :ARG1 It",
    ),
    "negation inside a word": (
        "unhappy guests",
        "(g / guest :ARG1-of (h / happy-01 :polarity -))",
        "unhappy :ARG1 guests",
    ),
    "one negation for two predicates": (
        "not cheap or fast",
        "(o / or :op1 (c / cheap-02 :polarity -) :op2 (f / fast-02 :polarity -))",
        "or :op1 cheap; or :op2 fast; cheap :polarity not; fast :polarity not",
    ),
    "name": (
        "I love New York",
        '(l / love-01 :ARG0 (i / i) :ARG1 (c / city :wiki "NYC"'
        ' :name (n / name :op1 "New" :op2 "York")))',
        "love :ARG0 I; love :ARG1 York; York :span New",
    ),
    "phrasal verb and quantity": (
        "We gave up after twenty five minutes",
        "(g / give-up-07 :ARG0 (w / we)"
        " :time (a / after :op1 (t / temporal-quantity :quant 25 :unit (m / minute))))",
        "gave :ARG0 We; gave :span up; gave :time after; after :op1 minutes;"
        "minutes :span twenty; minutes :span five",
    ),
    "a name's initials": (
        "the U.S. is big",
        '(b / big :domain (c / country :name (n / name :op1 "United" :op2 "States")))',
        "big :domain U.S.",
    ),
    "a frame that only a preposition stands for": (
        "a box of paints",
        "(b / box :ARG0-of (c / contain-01 :ARG1 (p / paint)))",
        "of :ARG0 box; of :ARG1 paints",
    ),
    "a possessive for what is owned": (
        "yours is unique",
        "(u / unique :domain (r / rose :poss (y / you)))",
        "unique :domain yours",
    ),
    "implied person": (
        "rude waiter",
        "(r / rude-01 :ARG0 (p / person :ARG0-of (w / wait-01)))",
        "rude :ARG0 waiter",
    ),
    "multi-sentence is bridged": (
        "Great food ; slow service",
        "(m / multi-sentence :snt1 (f / food :mod (g / great))"
        " :snt2 (s / serve-01 :ARG1-of (s2 / slow-05)))",
        "food :mod Great; food :snt2 service; slow :ARG1 service",
    ),
    "a concept that matches no word is bridged": (
        "I like pizza",
        "(l / like-01 :ARG0 (i / i) :ARG1 (z / zebra :mod (p / pizza)))",
        "like :ARG0 I; like :ARG1 pizza",
    ),
    "re-entrancy, named before it is written out": (
        "She wants to leave",
        "(w / want-01 :ARG0 s :ARG1 (l / leave-11 :ARG0 (s / she)))",
        "wants :ARG0 She; wants :ARG1 leave; leave :ARG0 She",
    ),
    "irregular form and superlative": (
        "We ate the best sushi",
        "(e / eat-01 :ARG0 (w / we) :ARG1 (s / sushi"
        " :ARG1-of (h / have-degree-91 :ARG2 (g / good-02) :ARG3 (m / most))))",
        "ate :ARG0 We; ate :ARG1 sushi; best :ARG1 sushi",
    ),
    "misspelt, repeated and drawn out": (
        "sooo goood over-priced sashimi",
        "(s / sashmi :mod (g / good :degree (s2 / so)) :mod (g2 / good)"
        " :ARG1-of (o / overprice-01))",
        "sashimi :mod goood; goood :degree sooo; over-priced :ARG1 sashimi",
    ),
    "alignment marks": (
        "good food",
        "(f / food~e.1 :mod~e.0 (g / good~e.0))",
        "food :mod good",
    ),
    "a node under a wiki link": (
        "good food",
        "(f / food :wiki (g / good) :mod g)",
        "food :wiki good",
    ),
    "one node": ("Wow !", "(w / wow)", ""),
    "an edge to itself": ("food", "(f / food :mod f)", ""),
}


@pytest.fixture(scope="module")
def align():
    parser = make_task(AlignerSettings()).load(None)

    def edges(words, graph):
        [row] = parser([{"words": words, "amr": graph, "amr_edges": None}])
        return [(edge["source"], edge["role"], edge["target"]) for edge in row["amr_edges"]]

    return edges


@pytest.mark.parametrize(("sentence", "graph", "expected"), CASES.values(), ids=CASES)
def test_edges(align, sentence, graph, expected):
    words = sentence.split()
    found = [
        f"{words[source]} {role} {words[target]}" for source, role, target in align(words, graph)
    ]
    assert sorted(found) == sorted(edge.strip() for edge in expected.split(";") if edge)


def test_a_repeated_word_goes_to_the_concept_beside_its_neighbours(align):
    graph = (
        "(a / and :op2 (w / wine :mod (g / good :degree (v / very)))"
        " :op1 (f / food :mod (g2 / good)))"
    )
    edges = align(["good", "food", "and", "very", "good", "wine"], graph)
    assert {(1, ":mod", 0), (5, ":mod", 4), (4, ":degree", 3)} < set(edges)


def test_a_long_sentence_keeps_each_adjective_with_its_noun(align):
    nouns = [first + second * 2 + "o" for first in "bcdfghjklm" for second in "nprst"]
    words = [word for noun in nouns for word in ("good", noun, ",")]
    parts = (f":op{n} (n{n} / {noun} :mod (g{n} / good))" for n, noun in enumerate(nouns, 1))
    edges = align(words, f"(a / and {' '.join(parts)})")
    assert [edge for edge in edges if edge[1] == ":mod"] == [
        (noun, ":mod", noun - 1) for noun in range(1, 150, 3)
    ]


CONCEPTS = """good-02 food and person thing name date-entity have-degree-91 multi-sentence i you
ever temporal-quantity give-up-07 amr-unknown have-rel-role-91 zebra minute"""
ROLES = """:ARG0 :ARG0-of :ARG2 :ARG3 :op1 :op2 :name :polarity :mode :quant :unit :time :month
:mod :snt1 :wiki :poss :dayperiod"""
WORDS = "good food and not never I you gave up - , 5 one minutes may of 's $ 😀 un " + "9" * 400
CONSTANTS = ("-", "5", '"New York"', '""', "imperative", '"16:00"', "v0", "v1", "v2")


@st.composite
def graphs(draw):
    variables = iter(range(1000))

    def node(depth):
        text = f"(v{next(variables)} / {draw(st.sampled_from(CONCEPTS.split()))}"
        for role in draw(st.lists(st.sampled_from(ROLES.split()), max_size=3)):
            nested = depth < 3 and draw(st.booleans())
            text += f" {role} {node(depth + 1) if nested else draw(st.sampled_from(CONSTANTS))}"
        return text + ")"

    return node(0)


@given(st.lists(st.sampled_from(WORDS.split()) | st.text(min_size=1), min_size=1), graphs())
def test_any_graph_gives_one_connected_set_of_edges_without_loops_or_repeats(align, words, graph):
    edges = align(words, graph)
    pairs = [(source, target) for source, _, target in edges]
    assert pairs == sorted(set(pairs))
    assert all(a != b and {a, b} <= set(range(len(words))) for a, b in pairs)
    assert not any(role.endswith("-of") for _, role, _ in edges)
    reached = set(pairs[0]) if pairs else set()
    for _ in pairs:
        reached |= {word for pair in pairs if reached & set(pair) for word in pair}
    assert reached == {word for pair in pairs for word in pair}
