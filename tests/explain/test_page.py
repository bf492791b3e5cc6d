"""`cmvfuse explain`, and its page in Chromium with JavaScript off."""

import itertools
import json
from collections import Counter

import pytest

from cmvfuse.errors import InputError, SettingsError
from cmvfuse.explain import summary
from tests import tiny

TENT = {"id": "t", "text": "The tent is superb but the zip is awful.", "aspects": ["tent", "zip"]}
REVIEWS = [
    TENT,
    {"id": "found", "text": "The room was good. Sadly the battery is slow and the fan is loud."},
    {"id": "two", "text": "We left at noon. Good room, good ROOM.", "aspects": ["room", "ROOM"]},
    {"id": "emoji", "text": "😍😍 10/10 for the speaker 👍🏽 很好", "aspects": ["speaker"]},
]
LONG = {"text": "WWW good room and " * 6 + "x" * 300 + " zip", "aspects": ["zip"]}
MARKUP = '</title></text><b/x="1">&amp;{{7*7}}\'<img/src=x>'


def mentions(lines):
    return [aspect for line in lines for aspect in line["aspects"]]


def predicted(command, tmp_path):
    printed = command("predict", tmp_path / "reviews.jsonl").stdout
    return [json.loads(line) for line in printed.splitlines()]


def boxes(page, selector):
    return page.eval_on_selector_all(selector, "all => all.map(e => e.getBoundingClientRect())")


def edit_parses(predictor, monkeypatch, change):
    analyze = predictor.analyzer.add_views
    monkeypatch.setattr(
        predictor.analyzer, "add_views", lambda rows: [row | change for row in analyze(rows)]
    )


def test_the_page_shows_what_predict_prints(explained, command, tmp_path):
    page = explained(REVIEWS)
    lines = predicted(command, tmp_path)
    aspects = mentions(lines)
    assert lines[1]["aspects"] and len({aspect["polarity"] for aspect in aspects}) > 1

    values = page.eval_on_selector_all(".chances data", "all => all.map(e => +e.value)")
    assert values == [chance for a in aspects for chance in a["probabilities"].values()]
    marks = page.eval_on_selector_all(
        ".sentence mark", "all => all.map(e => [e.textContent, e.lastChild.ariaLabel])"
    )
    assert marks == [[aspect["term"], aspect["polarity"]] for aspect in aspects]
    assert page.locator("article").count() == 6
    assert page.locator("[data-view]").count() == 5 * len(aspects)
    assert page.locator("[data-gate]").count() == 3 * len(aspects)
    assert page.locator("#s1 .levels data").count() == 3
    assert page.locator("#s1 .dependency .words text").all_text_contents() == [
        *TENT["text"][:-1].split(),
        ".",
    ]
    assert "No aspect in this sentence" in page.inner_text("#s4")


def test_each_aspects_moves_are_its_own(explained, command, predictor, monkeypatch, tmp_path):
    page = explained(REVIEWS)
    before = mentions(predicted(command, tmp_path))
    edit_parses(predictor, monkeypatch, {"heads": None})
    after = mentions(predicted(command, tmp_path))
    moves = [
        100 * (new["probabilities"][old["polarity"]] - old["probabilities"][old["polarity"]])
        for old, new in zip(before, after, strict=True)
    ]
    shown = page.locator("[data-view=dependency] b").all_text_contents()
    assert [float(move.replace("−", "-")) for move in shown] == pytest.approx(moves, abs=0.051)
    assert len(set(shown)) > 3


def test_the_overview_counts_aspects_and_leads_to_their_sentences(explained, command, tmp_path):
    page = explained(REVIEWS)
    aspects = mentions(predicted(command, tmp_path))
    listed = page.eval_on_selector_all(
        ".topic",
        "all => all.map(e => [e.closest('section').id, e.querySelector('.term').textContent, "
        "+e.querySelector('.count b').textContent])",
    )
    counts = Counter((aspect["polarity"], aspect["term"].lower()) for aspect in aspects)
    assert {(polarity, term): count for polarity, term, count in listed} == counts

    for more in page.locator(".overview .more > summary").all():
        more.click()
    topic = page.locator(".topic", has=page.locator(".term", has_text="speaker"))
    topic.locator("summary").click()
    topic.get_by_role("link").click()
    assert page.text_content("article:target .sentence") == REVIEWS[3]["text"]


def test_users_text_stays_text(explained, predictor, monkeypatch):
    edit_parses(
        predictor,
        monkeypatch,
        {
            "amr": MARKUP,
            "amr_edges": [{"source": 0, "role": "<b>role", "target": 1}],
            "constituents": [{"start": 0, "end": 2, "label": "<b>label"}],
        },
    )
    line = {"id": MARKUP, "text": f"Good {MARKUP} <img> here", "aspects": [MARKUP]}
    page = explained([line, TENT], name="<img>&lt;.jsonl")
    assert page.locator("img, [x='1'], svg b, script, link").count() == 0
    assert page.title().startswith("<img>&lt;.jsonl")
    assert page.text_content("#s1 .sentence") == line["text"]
    for selector in ("h3 bdi", "h4 bdi", "pre"):
        assert page.text_content(f"#s1 {selector}") == MARKUP
    assert MARKUP.lower() in page.locator(".term").all_text_contents()
    assert page.text_content("#s1 .amr .labels text") == "<b>role"
    assert page.text_content("#s1 .constituency .labels text") == "<b>label"


@pytest.mark.parametrize("width", [340, 1280])
def test_nothing_spills_or_collides_and_nothing_is_fetched(explained, tab, width):
    requests = []
    tab.on("request", lambda request: requests.append(request.url))
    page = explained([LONG, REVIEWS[3], TENT], width=width)
    assert requests == [page.url]
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.eval_on_selector_all(
        ".aspect", "all => all.every(e => e.scrollWidth <= e.clientWidth)"
    )
    assert page.eval_on_selector("#s1 .drawings", "e => e.scrollWidth > e.clientWidth")
    texts = boxes(page, "svg text")
    assert len(texts) > 150
    for first, second in itertools.combinations(texts, 2):
        assert min(first["right"], second["right"]) <= max(first["left"], second["left"]) or min(
            first["bottom"], second["bottom"]
        ) <= max(first["top"], second["top"])


def test_past_the_limit_sentences_are_counted_but_not_drawn(explained, monkeypatch):
    monkeypatch.setattr(summary, "MAX_QUOTES", 5)
    text = {"text": "We came. The tent is superb.", "aspects": ["tent"]}
    page = explained([text | {"id": str(id)} for id in range(60)], "--draw", 3)
    assert page.locator("article").count() == 3
    assert "All 120 sentences are counted, and the first 3 are drawn" in page.inner_text("#limit")
    assert page.inner_text(".count") == "60 of 60"
    assert (page.locator(".topic li").count(), page.locator(".topic a").count()) == (5, 1)
    assert "55 more mentions" in page.text_content(".topic")


def test_a_failed_parser_and_texts_without_aspects_are_named(explained, predictor, monkeypatch):
    edit_parses(predictor, monkeypatch, {"amr_edges": None})
    page = explained([TENT, {"id": "bare", "text": "We left at noon."}], "--no-extract")
    assert "The parser failed" in page.inner_text("#s1 .amr")
    assert page.locator("#s1 svg").count() == 2
    assert page.text_content("#s2 .sentence") == "We left at noon."
    assert "none was looked for" in page.inner_text("#s2")


def test_a_model_without_gates_or_some_views(explained, predictor, monkeypatch, tiny_encoder):
    changes = {"network__fusion": "concat", "views__amr": False, "views__knowledge": False}
    monkeypatch.setattr(predictor, "model", tiny.tiny_model(tiny_encoder, **changes))
    page = explained([TENT])
    assert page.locator(".gates, .levels, .amr, [data-view=amr], .overview").count() == 0
    assert page.locator("[data-view]").count() == 2 * 3
    assert "Off in this model: AMR, knowledge." in page.inner_text("#guide")
    assert "no gates" in page.inner_text("#guide")


def test_text_and_standard_input(command, tmp_path):
    out = tmp_path / "new" / "page.html"
    command("explain", "--text", "Très bon café.", "--aspect", "café", "-o", out)
    assert "<bdi>café</bdi>" in out.read_text(encoding="utf-8")
    command("explain", "-", "-o", out, stdin="Piped words.\n")
    assert "Piped" in out.read_text(encoding="utf-8")
    command("explain", "--text", "", "-o", out)
    assert "No aspect here" in out.read_text(encoding="utf-8")


def test_a_failure_leaves_the_old_page(command, predictor, monkeypatch, tmp_path):
    def fail(*_, **__):
        raise InputError("broken")

    out = tmp_path / "page.html"
    out.write_text("old")
    monkeypatch.setattr(predictor, "predict_chunk", fail)
    with pytest.raises(InputError, match="broken"):
        command("explain", "--text", "Fine.", "-o", out)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("page.html", "old")]


def test_only_an_html_file_is_written(command, tmp_path):
    with pytest.raises(SettingsError, match=r"ends in \.html"):
        command("explain", "--text", "Fine.", "-o", tmp_path / "reviews.csv")
