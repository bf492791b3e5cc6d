"""`cmvfuse explain`, and its page in Chromium with JavaScript off."""

import itertools
import json

import pytest

from cmvfuse.errors import InputError, SettingsError
from cmvfuse.formats.results import OpinionPrediction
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


def add_opinions(predictor, monkeypatch, judged):
    """The tiny model finds no opinions, so these words are said to judge these aspects."""
    predict = predictor.predict_chunk

    def with_opinions(*arguments, **options):
        predictions, rows = predict(*arguments, **options)
        for each, (term, aspect) in itertools.product(predictions, judged.items()):
            if (start := each.text.find(term)) >= 0:
                opinion = OpinionPrediction(term, start, start + len(term), "negative", 0.8, aspect)
                each.opinions.append(opinion)
        return predictions, rows

    monkeypatch.setattr(predictor, "predict_chunk", with_opinions)


def open_details(page):
    page.eval_on_selector_all("details", "all => all.forEach(e => e.open = true)")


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
    assert page.locator(".levels data").count() == 3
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


def test_the_words_come_first_then_their_path_then_the_views(explained, predictor, monkeypatch):
    add_opinions(predictor, monkeypatch, {"superb": 0, "awful": 1, "Useless": 1, "Broke": None})
    page = explained([TENT | {"text": TENT["text"] + " Useless. Broke in a week."}])
    tent, zip = page.locator(".aspect").all()
    assert tent.locator("h4").all_text_contents() == [
        "The deciding words",
        "How they are joined to “tent”",
        "What changes without each view",
    ]
    assert zip.locator(".deciding bdi").all_text_contents() == ["awful", "Useless"]
    assert "“Useless” is in another sentence" in zip.inner_text()
    assert zip.locator("[data-path=dependency]").inner_text() == "awful subject zip"
    assert zip.locator("[data-path=constituency]").inner_text() == "both are in “the zip is awful”"
    assert zip.locator(".labels text").all_text_contents() == ["subject"]
    assert page.locator("#s1 .sentence em").all_text_contents() == ["superb", "awful"]
    assert page.text_content("#s3 .unnamed bdi") == "Broke"


def test_on_a_phone_a_drawing_opens_at_its_aspect_and_still_scrolls(explained):
    text = "After a very long and tiring drive through the hills we found that the zip was awful."
    page = explained([{"text": text, "aspects": ["zip"]}], width=320)
    for drawing in (".aspect .drawings", ".parses .drawings"):
        aspect = boxes(page, f"{drawing} .words rect")[0]
        assert 0 < aspect["left"] < aspect["right"] < 320
        page.wait_for_timeout(400)
        page.click(".parses > summary")
    assert page.eval_on_selector(".aspect .drawings", "e => (e.scrollLeft = 0, e.scrollLeft)") == 0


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
    add_opinions(predictor, monkeypatch, {"<img>": 0})
    page = explained([line, TENT], name="<img>&lt;.jsonl")
    assert page.locator("img, [x='1'], svg b, script, link").count() == 0
    assert page.title().startswith("<img>&lt;.jsonl")
    assert page.text_content("#s1 .sentence") == line["text"]
    for selector in ("h2 bdi", "h3 bdi", "pre"):
        assert page.text_content(f"#s1 {selector}") == MARKUP
    assert page.text_content("#s1 .deciding bdi") == "<img>"
    assert page.text_content("#s1 .amr .labels text") == "<b>role"
    assert page.text_content("#s1 .constituency .labels text") == "<b>label"


@pytest.mark.parametrize("width", [320, 1280])
def test_nothing_spills_or_collides_and_nothing_is_fetched(explained, tab, width):
    requests = []
    tab.on("request", lambda request: requests.append(request.url))
    page = explained([LONG, REVIEWS[3], TENT], width=width)
    open_details(page)
    assert requests == [page.url]
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.eval_on_selector_all(
        ".aspect", "all => all.every(e => e.scrollWidth <= e.clientWidth)"
    )
    assert page.eval_on_selector("#s1 .parses .drawings", "e => e.scrollWidth > e.clientWidth")
    texts = boxes(page, "svg text")
    assert len(texts) > 150
    for first, second in itertools.combinations(texts, 2):
        assert min(first["right"], second["right"]) <= max(first["left"], second["left"]) or min(
            first["bottom"], second["bottom"]
        ) <= max(first["top"], second["top"])


def test_only_the_first_sentences_or_the_chosen_texts_are_read(explained, predictor, monkeypatch):
    read, predict = [], predictor.predict_chunk
    monkeypatch.setattr(
        predictor, "predict_chunk", lambda texts, **how: read.extend(texts) or predict(texts, **how)
    )
    text = {"text": "We came. The tent is superb.", "aspects": ["tent"]}
    texts = [text | {"id": str(id)} for id in range(60)]
    page = explained(texts, "--draw", 3)
    assert page.locator("article").count() == len(read) == 3
    assert "stops after 3 sentences, at text 2 of 60" in page.inner_text("#limit")

    page = explained(texts, "--id", 59, "--id", 7)
    assert page.locator("h2 bdi").all_text_contents() == ["7", "7", "59", "59"]
    assert page.locator("#limit").count() == 0
    with pytest.raises(InputError, match='no text has the id "60"'):
        explained(texts, "--id", 60)


def test_a_failed_parser_and_texts_without_aspects_are_named(explained, predictor, monkeypatch):
    edit_parses(predictor, monkeypatch, {"amr_edges": None})
    page = explained([TENT, {"id": "bare", "text": "We left at noon."}], "--no-extract")
    open_details(page)
    assert "The parser failed" in page.inner_text("#s1 .amr")
    assert page.locator("#s1 .parses svg").count() == 2
    assert page.text_content("#s2 .sentence") == "We left at noon."
    assert "none was looked for" in page.inner_text("#s2")


def test_a_model_without_gates_or_some_views(explained, predictor, monkeypatch, tiny_encoder):
    changes = {"network__fusion": "concat", "views__amr": False, "views__knowledge": False}
    monkeypatch.setattr(predictor, "model", tiny.tiny_model(tiny_encoder, **changes))
    page = explained([TENT])
    assert page.locator(".gates, .levels, .amr, [data-view=amr]").count() == 0
    assert page.locator("[data-view]").count() == 2 * 3
    assert "Off in this model: meaning, knowledge." in page.inner_text("#guide")
    assert "does not mix them" in page.inner_text("#guide")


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
