"""Themes by the real MiniLM. In these texts, [marks] an aspect and {marks} its opinion."""

import re
from dataclasses import replace

import pytest
from sklearn.metrics import adjusted_rand_score

from benchmarks import themes as benchmark
from benchmarks.categories import Label, as_prediction, read_set, theme_of
from cmvfuse.formats.results import AspectPrediction, Prediction
from cmvfuse.themes import assignment, embedding, read_themes, with_themes
from cmvfuse.themes.mentions import mentions_of


def prediction(marked):
    text = re.sub(r"[][{}]", "", marked)
    found = (re.search(pattern, marked) for pattern in (r"\[(.*)\]", r"\{(.*)\}"))
    spans = [each and (text.index(each[1]), text.index(each[1]) + len(each[1])) for each in found]
    return as_prediction(text, Label(*spans, ("", ""), "positive"))


def themes_of(texts, given="auto"):
    themed = with_themes(map(prediction, texts), read_themes(given))
    return {text: each.opinions[0].theme for text, each in zip(texts, themed, strict=True)}


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (
            "Food & drink, Service, Value for money, restaurant",
            {
                "The [paella] was {great}.": "Food & drink",
                "The [paella] was {way overpriced}.": "Value for money",
                "A {lovely} [cider].": "Food & drink",
                "Our [waitress] {vanished}.": "Service",
                "We {waited forty minutes} for a table.": "Service",
                "{Definitely going back}!": "restaurant",
                "The [wifi] was {bad}.": "other",
                "The [carburetor] was {great}.": "other",
            },
        ),
        (
            "sizing, shipping speed, zips",
            {
                "{Runs too small}.": "sizing",
                "The [jacket] is {far too tight}.": "sizing",
                "The [courier] was {late}.": "shipping speed",
                "The [zipper] is {awful}.": "zips",
                "{Overpriced}.": "other",
                "{Love it}.": "other",
            },
        ),
        (
            "rooms, restaurant",
            {"A {fine} [buffet].": "restaurant", "A {fine} [hotel].": "other"},
        ),
        (
            {"food": [], "extras": ["bread", "dessert"], "other": ["pizza"]},
            {
                "{Good} [steak].": "food",
                "{Good} [Bread].": "extras",
                "{Good} [desserts].": "extras",
                "{Good} [pizza].": "other",
            },
        ),
    ],
)
def test_a_list_of_themes(given, expected):
    assert themes_of(list(expected), given) == expected


def test_themes_are_found_and_named():
    expected = {
        "The [size] is {wrong}.": "fit",
        "[Sizing] is {odd}.": "fit",
        "The [fit] is {great}.": "fit",
        "{Runs too small}.": "fit",
        "This [kayak] is {too narrow}.": "fit",
        "I {love} this [kayak].": "overall",
        "This [kayak] is {overpriced}.": "price",
        "The [paddle] is {great}.": "paddle",
        "A {bad} [paddle].": "paddle",
        "{Nice} [paddles].": "paddle",
        "The [carburetor] is {awful}.": "other",
    }
    assert themes_of(list(expected)) == expected
    assert themes_of(list(expected)[::-1]) == expected


def test_each_verdict_keeps_its_own_theme_across_batches(monkeypatch):
    monkeypatch.setattr(assignment, "_TEXTS_AT_ONCE", 4)
    monkeypatch.setattr(assignment, "_MENTIONS_AT_ONCE", 3)
    named, unnamed = (
        prediction("{Good} [soup]. Overpriced."),
        prediction("Good soup. {Overpriced}."),
    )
    both = replace(named, opinions=named.opinions + unnamed.opinions)
    foreign = Prediction("", "Sopa", [AspectPrediction("Sopa", 0, 4, None, None)], {}, "es")
    texts = [both, foreign, Prediction("", "", []), prediction("{Bad} [\ud83d].")] * 3
    themed = with_themes(texts, read_themes("food, price"))
    assert [[span.theme for span in (*each.aspects, *each.opinions)] for each in themed] == 3 * [
        ["food", "food", "price"],
        [None],
        [],
        ["other", "other"],
    ]
    assert list(with_themes([], [])) == []


def test_a_mention_reads_only_its_clause():
    [mention] = mentions_of(
        prediction("x" * 10**6 + ", these [Fish Tacos] cost {$9.50} but so what")
    )
    assert mention == ("fish tacos", ("$9.50",), "these fish tacos cost $9.50", True, True)


def test_a_phrase_is_embedded_once_and_few_are_kept(monkeypatch):
    asked, embed = [], embedding.embed
    monkeypatch.setattr(embedding, "_REMEMBERED", 2)
    monkeypatch.setattr(embedding, "embed", lambda new: asked.extend(new) or embed(new))
    embedder = embedding.Embedder()
    for phrases in (["tea", "a long wait", "tea"], ["tea", "soup"], ["a long wait", "tea"]):
        assert embedder(phrases) == pytest.approx(embed(phrases), abs=1e-5)
    assert asked == ["tea", "a long wait", "soup", "a long wait"]


def test_real_verdicts_get_the_themes_that_people_gave_them(mirror):
    texts = read_set(mirror, "Restaurant", "dev")[:150]
    labels = [(text.text, label) for text in texts for label in text.labels]
    gold = [theme_of(label.category, "Restaurant") for _, label in labels]
    themed = with_themes((as_prediction(*each) for each in labels), read_themes(sorted(set(gold))))
    themes = [(each.aspects or each.opinions)[0].theme for each in themed]
    assert sum(map(str.__eq__, themes, gold, strict=True)) / len(gold) > 0.7


def test_the_benchmarks_measures():
    assert benchmark.f1({1, 2}, {2, 3, 4}) == pytest.approx(0.4)
    assert benchmark.purity("aaabb", "xxyyz") == pytest.approx(0.6)
    groups, gold = "aaabbcccc", "xxyyzzzzx"
    assert benchmark.adjusted_rand(groups, gold) == pytest.approx(
        adjusted_rand_score(list(gold), list(groups))
    )
