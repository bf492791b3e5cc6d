"""Lines that carry labels: these become aspects or the file is refused, but they are never text."""

import json

import pytest

from cmvfuse.formats.records import Opinion

TEA = ["The [green tea|pos] beat the [jam|neg] ."]
WORDS = "The green tea beat the jam ."


def columns(*rows, separator=" "):
    lines = zip(WORDS.split(), *(row.split() for row in rows), strict=True)
    return "".join(separator.join(cells) + "\n" for cells in lines) + "\n"


BIO = "O B-POS I-POS O O B-NEG O"
ASPECTS = "O B-ASP I-ASP O O B-ASP O"
SAME_CONTENT = {
    "triplets.txt": f"{WORDS}####[([1, 2], [3], 'POS'), ([5], [3], 'NEG')]",
    "ranges.txt": f"{WORDS}#### [([1, 2], [3, 4], 'POS'), ([-1], [0], 'POS'), "
    "([5], [3], 'NEG')]####Food",
    "quads.tsv": f"{WORDS}####[['jam', 'food', 'negative', 'NULL'], "
    "['green tea', 'drinks', 'positive', 'beat']]",
    "triples.txt": f'{WORDS}####[["green tea", "tea", "positive"], ["jam", "food", "negative"]]',
    "pairs.txt": f"{WORDS}####The=O green=T-POS tea=T-POS beat=O the=O jam=TT-NEG .=O"
    "####The=O beat=S",
    "bare-pairs.txt": "The=O green=B-POS tea=E-POS beat=O the=O jam=S-NEG .=O",
    "bio.txt": columns(BIO),
    "bio.tsv": "# sent_id = 1\n" + columns(BIO, separator="\t"),
    "bilou.conll": "-DOCSTART- -X- O O\n\n"
    + columns("X " * 7, "O B-positive L-positive O O U-negative O"),
    "numbered.conll": "".join(
        f"{n} {row}\n" for n, row in enumerate(columns(BIO).split("\n")[:7], 1)
    ),
    "copies.atepc": columns(ASPECTS, "-999 Positive Positive -999 -999 -999 -999")
    + columns(ASPECTS, "-999 -999 -999 -999 -999 Negative -999"),
    "one.dat": columns(ASPECTS, "-100 Positive Positive -100 -100 Negative -100"),
    "tags.json": json.dumps({"tokens": WORDS.split(), "ner_tags": BIO.split()}),
}


@pytest.mark.parametrize("name", SAME_CONTENT)
def test_the_same_content_reads_the_same(marked, name):
    assert marked(name, SAME_CONTENT[name]) == TEA


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("tea####[['tea', 'taste', 'POS'], ['tea', 'price', 'NEG']]\nok####[]", ["tea", "ok"]),
        ("(Tea) isn't tea!####-=O Tea=O is=O n't=O tea=T-NEG", ["(Tea) isn't [tea|neg]!"]),
        (
            "The kid's menu=ok####The=O kid=T-POS 's=T-POS menu=T-POS ==O ok=O",
            ["The [kid's menu|pos]=ok"],
        ),
        ("tea B-POS\njam B-POS\nor O\nrum I-NEG\n", ["[tea|pos] [jam|pos] or [rum|neg]"]),
        ("# O\n1 O\ntea B-ASP\n", ["# 1 [tea]"]),
        ("tea B-ASP Neutral\nor O -100\njam B-ASP -100\n", ["[tea|neu] or [jam]"]),
        ("5 #### Good tea\n1 #### Bad jam", ["Good tea", "Bad jam"]),
        ("__label__a __label__b Good tea\nBad jam __label__c", ["Good tea", "Bad jam"]),
        ("Good tea$LABEL$Positive\nBad jam$LABEL$Negative", ["Good tea", "Bad jam"]),
        ("[ASP]Tea[ASP] is [ASP]tea[ASP] !sent! neutral", ["[Tea|neu] is [tea|neu]"]),
    ],
)
def test_particulars(marked, content, expected):
    assert marked("a.txt", content) == expected


def test_early_atepc_numbers_its_polarities(marked, refusal):
    content = "tea B-ASP 2\nor O -1\njam B-ASP -1\n\ntea B-ASP -1\nor O -1\njam B-ASP 0\n"
    assert "--label" in refusal("a.atepc", content)
    labels = {"0": "negative", "2": "positive"}
    assert marked("a.atepc", content, labels=labels) == ["[tea|pos] or [jam|neg]"]


def test_opinions_are_kept_but_not_shown_to_a_model(read):
    content = "jam is so sweet , tea hot , wow####"
    content += "[([5], [6], 'NEU'), ([0], [2, 3], 'POS'), ([-1], [8], 'POS')]"
    assert read("a.txt", content)[0].opinions == (
        Opinion("so sweet", 7, 15, "positive", 0),
        Opinion("hot", 22, 25, "neutral", 1),
        Opinion("wow", 28, 31, "positive", None),
    )
    assert read("a.txt", content, ignore_labels=True)[0].opinions == ()


def test_an_aspect_whose_opinions_disagree_stays_without_a_polarity(read, marked, capsys):
    content = "hot weak tea####[([2], [0], 'POS'), ([2], [1], 'NEG'), ([2], [0, 1], 'NEG')]"
    assert [each.polarity for each in read("a.txt", content)[0].opinions] == [
        "positive",
        "negative",
        "negative",
    ]
    assert "their opinions disagree: 1" in capsys.readouterr().err
    assert marked("a.txt", content) == ["hot weak [tea]"]


def test_an_opinion_in_words_is_the_one_nearest_its_aspect(read, capsys):
    quads = [["tea", "drinks", "positive", "good"], ["tea", "drinks", "positive", "absent"]]
    [text] = read("a.txt", f"good jam , and good tea####{quads}")
    assert text.opinions == (Opinion("good", 15, 19, "positive", 0),)
    assert "opinions dropped" in capsys.readouterr().err


@pytest.mark.parametrize(
    "lines",
    [
        ["Good, cheap", "Bad, slow", "Fine, I guess", "Hot, sweet"],
        ["The #### waiter was rude", "Total ####"],
        ["Vitamin B", "Plan B", "Type O is rare here and so on"],
        ["5 stars", "4 stars from me", "1 star"],
        ["1. Good tea", "2. Bad jam", "3. Fine rum"],
        ["Great content, thanks", "Bad audio, sorry"],
        ["Good feedback", "Slow replies"],
        ["\tIndented tea", "\tIndented jam"],
        ["price=low", "quality=high"],
        ["Très bon; merci", "Trop cher; non"],
    ],
)
def test_prose_is_taken_for_no_format(marked, lines):
    assert marked("a.txt", "\n".join(lines)) == lines


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", "a b####[([2], [0], 'POS')]", 'line 1: "[2]" are not places'),
        ("a.txt", "a####[]\nb####[]\nc####[([0], [0], 'POS'", "line 3: after `####`"),
        ("a.txt", "a####[]\nb####[]\nc", "line 3: the line has no `####`"),
        ("a.conll", "a O\nb\nc O", 'line 2: "b" is not a word and a tag'),
        ("a.conll", "in O\nRome B-LOC", 'the label "LOC"'),
        ("a.atepc", "a O -100\nb O Negative\nc B-ASP -100", 'line 2: "b" has a polarity'),
        ("a.jsonl", '{"tokens": ["a"], "ner_tags": [1]}', "not as numbers"),
        ("a.txt", "Good tea\tpositive", "no header"),
        ("a.txt", "1\tGood tea\n0\tBad jam", "--column text=column_2"),
        ("a.txt", "Good tea, truly,1\nBad jam,0", "no header"),
        ("a.txt", "Good tea;joy\nBad jam;anger\nOld rum;fear", "--column text=column_1"),
        ("a.txt", "Up .@positive\nDown .@negative\nFlat .@neutral", "ends with a label"),
        ("a.txt", "1 good tea\n0 bad jam\n1 fine rum", "starts with a number"),
        ("a.txt", "tea[+2]##good tea\n##we left\njam[-1]##bad jam", "Hu and Liu"),
        ("a.txt", "product/id: 7\nreview/score: 5\nreview/text: Good", "field of a record"),
        ("a.json", "{'text': 'a'}\n{'text': 'b'}", "Python"),
        ("a.txt", "[{'text': 'a'}]", "Python"),
        ("a.parquet", "version https://git-lfs.github.com/spec/v1\noid sha256:0\n", "git lfs pull"),
        ("a.csv", "\n\n<!DOCTYPE html>\n<html>", "a web page"),
        ("a.csv.dvc", "outs:\n- md5: 0\n  path: a.csv", "dvc pull"),
        ("a.conllu", "# text = Hi\n1\tHi\thi\tINTJ\tUH\t_\t0\troot\t_\t_\n", "CoNLL-U"),
        ("a.txt", "# ::snt Hi\n(h / hi)", "parses"),
        ("a.txt", "(ROOT (NP (NN tea)))", "parses"),
        ("a", b"\xfd7zXZ\0\0", "unpack it"),
        ("a.xlsx", b"\xd0\xcf\x11\xe0\xa1\xb1", "password"),
    ],
)
def test_refused_by_name(refusal, name, content, cause):
    assert cause in refusal(name, content).partition(name)[2]
