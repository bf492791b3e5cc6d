import sys

import penman
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cmvfuse.pipeline.amr.backends import amrbart_notation, amrlib_notation
from cmvfuse.pipeline.amr.backends.shorthand import abbreviate, commonest_pieces, expand
from cmvfuse.pipeline.amr.backends.source_text import plain_text, t5_text
from cmvfuse.pipeline.rebuild.amr.prepare import little_prince, without_notes
from tests.pipeline.amr.graphs import meaning


@pytest.fixture(scope="module")
def gold(mirror):
    return [without_notes(graph) for graph in little_prince(mirror)["dev"]]


def test_gold_graphs_survive_amrlib_notation_and_shorthand(gold):
    texts = [amrlib_notation.serialise(graph) for graph in gold]
    pieces = commonest_pieces(texts)
    for graph, text in zip(gold, texts, strict=True):
        short = abbreviate(text, pieces)
        assert "( " not in short
        assert expand(short.replace(">", "> "), pieces) == text
        assert meaning(amrlib_notation.to_penman(text)) == meaning(graph)
    assert "unidecode" not in sys.modules


def test_gold_graphs_survive_amrbart_notation(gold):
    def pointed(node, numbers):
        variable, branches = node
        words = ["(", f"<pointer:{numbers[variable]}>"]
        for role, value in branches:
            if isinstance(value, tuple):
                value = pointed(value, numbers)
            elif role != "/" and value in numbers:
                value = f"<pointer:{numbers[value]}>"
            elif value.startswith('"'):
                value = f"<lit> {value[1:-1]} </lit>"
            words += [value] if role == "/" else [role, value]
        return " ".join([*words, ")"])

    for graph in gold:
        tree = penman.parse(graph)
        text = pointed(tree.node, {node[0]: n for n, node in enumerate(tree.nodes())})
        assert meaning(amrbart_notation.to_penman(text)) == meaning(graph)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (  # Two nodes without numbers: amrlib alone would hang `:op3` on the wrong node.
            "( like-01 :ARG1 ( and :op1 ( food ) :op2 ( food ) :op3 ( wine ) ) )",
            "(l / like-01 :ARG1 (a / and :op1 (f / food) :op2 (f2 / food) :op3 (w / wine)))",
        ),
        ("( go-02 :ARG0 we :ARG4 ( bar ) )", "(g / go-02 :ARG0 (w / we) :ARG4 (b / bar))"),
        ("( see-01 :ARG0 ( i ) :ARG1 i_1 )", "(s / see-01 :ARG0 (i / i) :ARG1 i)"),
        ("( tv :mod ( 3d ) :quant 2 )", '(t / tv :mod (x / thing :mod "3d") :quant 2)'),
        ("( and/or :op1 ( ñame ) )", "(a / and-or :op1 (n / ñame))"),
    ],
)
def test_slips_in_amrlib_notation_are_mended(written, meant):
    assert meaning(amrlib_notation.to_penman(written)) == meaning(meant)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("<pointer:0> go-02 :ARG0 ( <pointer:1> we", "(g / go-02 :ARG0 (w / we))"),
        ("( <pointer:0> go-02 :ARG0 <pointer:7> :ARG1 )", "(g / go-02)"),
        (
            "( <pointer:0> a :op1 ( <pointer:1> b :mod ( <pointer:0> ) :mod ( <pointer:1> c ) ) )",
            "(x / a :op1 (y / b :mod x :mod (z / c)))",
        ),
        ("( <pointer:0> name :op1 <lit> A (b): c </lit> )", '(n / name :op1 "A (b): c")'),
        (
            "( <pointer:0> and : op6 ( <pointer:1> a : prep-with ( <pointer:2> b ) ) "
            ": snt12 <pointer:2> : op10 7 : prep-in-of ( <pointer:3> c : conj-as <pointer:1> ) )",
            "(x / and :op6 (a / a :prep-with (b / b)) :snt12 b :op10 7 "
            ":prep-in-of (c / c :conj-as a))",
        ),
        (
            "( <pointer:0> name :op5 <lit> A : opal </lit> : op6 <lit> B : op7 <lit> C </lit> )",
            '(n / name :op5 "A : opal" :op6 "B" :op7 "C")',
        ),
        (
            "( <pointer:0> a :value <lit> B :ARG0-of ( <pointer:1> go-02 ) )",
            '(a / a :value "B" :ARG0-of (g / go-02))',
        ),
        ("( <pointer:0> name :op1Nobu )", '(n / name :op1 "Nobu")'),
        (
            "( <pointer:0> go-02 :ARG0 ( <pointer:1> we ) :ARG1 <pointer:1> <stop> </lit> )",
            "(g / go-02 :ARG0 (w / we) :ARG1 w)",
        ),
    ],
)
def test_slips_in_amrbart_notation_are_mended(written, meant):
    assert meaning(amrbart_notation.to_penman(written)) == meaning(meant)


@pytest.mark.parametrize("notation", [amrlib_notation, amrbart_notation])
@pytest.mark.parametrize("junk", ["", "( )", "Das Essen war gut .", ":ARG0 ( food )", "( ( ( ("])
def test_junk_is_no_graph(notation, junk):
    assert notation.to_penman(junk) is None


_PIECES = ["(", ")", "( go-02", "( <pointer:0> x", "<pointer:1>", ":ARG0", ":mod", "x_1", "-", '"']
_PIECES += ["<lit>", "</lit>", "5", "/", "~e.1", "#", "imperative", ":", "\\", "é", "nan"]


@pytest.mark.parametrize("notation", [amrlib_notation, amrbart_notation])
@given(pieces=st.lists(st.sampled_from(_PIECES), max_size=25))
def test_any_output_gives_a_legal_graph_or_none(notation, pieces):
    opening = "( go-02" if notation is amrlib_notation else "( <pointer:1> go-02"
    if graph := notation.to_penman(" ".join([opening, *pieces, ")"])):
        nodes = penman.decode(graph).instances()
        assert nodes[0].target == "go-02"
        assert all(node.target for node in nodes)


def test_source_text():
    words = ["AWFUL", "crème", "-LRB-", "2\N{NO-BREAK SPACE}1/2", "a\nb", "😍", "it’s", "<3", "HP"]
    assert plain_text(words) == "AWFUL crème ( 2 1/2 a b 😍 it’s <3 HP"
    assert t5_text(words) == "awful creme ( 2 1/2 a b it's 3 HP"
