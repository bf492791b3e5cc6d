"""The page, in Chromium with no network."""

import re

import pytest
from playwright.sync_api import expect

import cmvfuse
from tests.overview.made_up import MARKUP, THINGS, counted, kinds_of, review, shop

SHOP = shop(300)
MISFITS = [each for each in SHOP if ("fit", "negative") in kinds_of(each)]
FIT_BAR = ".chart tbody tr:first-child .negative .bar"


@pytest.fixture(scope="module")
def shop_page(tmp_path_factory):
    out = tmp_path_factory.mktemp("page") / "shop.html"
    cmvfuse.report(SHOP, out, by=["product", "date"])
    return out


@pytest.fixture
def opened(browser, shop_page):
    """Opens a page. No test may see it fetch anything, or its script fail."""
    context = browser.new_context(offline=True, viewport={"width": 1280, "height": 720})
    page, faults = context.new_page(), []
    page.on("request", lambda sent: sent.is_navigation_request() or faults.append(sent.url))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))

    def open_page(address="", path=shop_page):
        page.goto("about:blank")
        page.goto(f"{path.as_uri()}#{address}")
        return page

    yield open_page
    context.close()
    assert not faults


def expect_listed(page, reviews):
    expect(page.get_by_role("status")).to_have_text(re.compile(rf"^{len(reviews)} review"))
    if len(reviews) > 50:
        page.get_by_role("button", name="Show all").click()
    labels = page.eval_on_selector_all(".reviews footer a", "all => all.map(a => a.ariaLabel)")
    assert sorted(labels) == sorted(f"Whole review {each.id}" for each in reviews)


def test_the_first_screen_counts_reviews_on_one_scale(opened):
    page, counts = opened(), counted(SHOP)
    leader = page.locator(".leaders .negative li").first
    assert leader.text_content() == f"fit {len(MISFITS)} reviews"
    scales = []
    for row in page.locator(".chart tbody tr").all():
        expect(row).to_be_in_viewport(ratio=1)
        theme = row.locator(".theme").text_content()
        for side in ("negative", "positive"):
            assert row.locator(f".{side} b").text_content() == str(counts[theme, side])
            scales.append(
                row.locator(f".{side} span").bounding_box()["width"] / counts[theme, side]
            )
    assert len(scales) == 2 * len(THINGS) and scales == pytest.approx([scales[0]] * 8, rel=0.01)


def test_a_theme_leads_to_its_quotes_and_a_whole_review_and_back(opened):
    page = opened()
    page.click(FIT_BAR)
    expect_listed(page, MISFITS)
    assert set(page.locator(".reviews mark").all_text_contents()) == {"awful"}
    link = page.locator(".reviews footer a").nth(70)
    [whole] = [each for each in SHOP if link.get_attribute("aria-label").endswith(f" {each.id}")]
    link.click()
    expect(page.locator(".text")).to_have_text(whole.text)
    assert page.locator(".text mark").all_text_contents() == [o.term for o in whole.opinions]
    assert page.locator(".columns dd").all_text_contents() == list(whole.columns.values())
    page.get_by_text("← Back").click()
    expect(link).to_be_focused()
    expect(link).to_be_in_viewport()
    page.go_back()
    expect(page.locator(FIT_BAR)).to_be_focused()


def test_search_and_filters_combine(opened):
    page = opened("quotes")
    page.select_option("[name=theme]", label="fit")
    page.select_option("[name=show]", label="Complaints")
    page.select_option("[name=by0]", label="Boots")
    page.fill("[name=search]", '"PARCEL is" sale')
    wanted = [r for r in MISFITS if r.columns["product"] == "Boots" and "parcel" in r.text]
    expect_listed(page, wanted)
    page.select_option("[name=sure]", label="Doubtful")
    doubt = ("fit", "negative", 0.5)
    wanted = [
        r for r in wanted if doubt in [(o.theme, o.polarity, o.probability) for o in r.opinions]
    ]
    page.reload()
    expect_listed(page, wanted)
    assert all("doubtful" in tag for tag in page.locator(".reviews .tag").all_text_contents())
    page.fill("[name=search]", "(.*")
    expect(page.get_by_role("status")).to_have_text("No review matches.")
    page.get_by_text("Clear the filters").click()
    expect_listed(page, SHOP)


def test_reviews_without_a_verdict_are_counted_and_listed(opened):
    for words, reviews in (("8 gave nothing", SHOP[11::40]), ("6 were not English", SHOP[10::50])):
        page = opened()
        page.get_by_role("link", name=words).first.click()
        expect_listed(page, reviews)
    assert "Spanish" in page.locator(".reviews li").first.text_content()


def test_groups_and_months_lead_to_their_quotes(opened):
    page = opened("by0")
    glance = page.locator(".glance tbody tr").all_text_contents()
    assert ["too small to tell" in row for row in glance] == [True, False, False, False]
    assert "%" not in glance[0]
    cells = page.locator("#by0 .negative .heat tbody tr:nth-child(2) td").all_text_contents()
    coats = [each for each in SHOP if each.columns["product"] == "Coat" and not each.other_language]
    count = counted(coats)["fit", "negative"]
    assert cells[2] == f"{count / len(coats):.0%} ({count})"
    page.get_by_role("link", name="Boots: more complaints about fit").click()
    expect_listed(page, [each for each in MISFITS if each.columns["product"] == "Boots"])

    points = opened("by1").locator(".trend:nth-child(2) .negative circle")
    assert points.count() == 6
    points.nth(2).click()
    expect_listed(page, [each for each in MISFITS if "/3/" in each.columns["date"]])


def test_the_keyboard_reaches_a_review_and_returns(opened):
    page = opened()

    def tab_to(selector):
        for _ in range(30):
            page.keyboard.press("Tab")
            if page.evaluate("wanted => document.activeElement.matches(wanted)", selector):
                return
        pytest.fail(f"Tab does not reach {selector}")

    tab_to(".chart a")
    page.keyboard.press("ArrowRight")
    expect(page.locator(FIT_BAR)).to_have_css("outline-style", "solid")
    page.keyboard.press("Enter")
    expect(page.locator("#quotes-view h1")).to_be_focused()
    tab_to(".reviews a")
    page.keyboard.press("Enter")
    expect(page.locator(".text")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator(".reviews a").first).to_be_focused()


@pytest.fixture(scope="module")
def odd_page(tmp_path_factory):
    odd = [*MARKUP, "W" * 300]
    reviews = [
        review((text, text, text, "negative", 1), id=text, lead=text, **dict.fromkeys(odd, text))
        for text in odd
    ]
    out = tmp_path_factory.mktemp("page") / "odd.html"
    cmvfuse.report(reviews, out, by=[odd[0], odd[-1]], title=odd[0])
    return out, odd, reviews


def test_text_stays_text(opened, odd_page):
    out, odd, reviews = odd_page
    page = opened("quotes", out)
    assert page.title().startswith(odd[0])
    assert page.locator(".reviews mark").all_text_contents() == odd
    assert set(page.locator(".chart .theme").all_text_contents()) == set(odd)
    for number, each in enumerate(reviews, 1):
        page.goto(f"{out.as_uri()}#review?number={number}")
        expect(page.locator(".text")).to_have_js_property("textContent", each.text)
        assert page.locator(".columns dt").all_text_contents() == odd
        assert page.locator("script").count() == 3 and page.locator("img, #made").count() == 0


def test_nothing_overflows_a_phone_or_a_printed_page(opened, shop_page, odd_page):
    for path in (shop_page, odd_page[0]):
        for address in ("", "quotes?by1=1", "review?number=10"):
            page = opened(address, path)
            for media, width in (("screen", 320), ("print", 700)):
                page.emulate_media(media=media)
                page.set_viewport_size({"width": width, "height": 640})
                widest = page.evaluate("document.documentElement.scrollWidth")
                assert widest == width, (path.name, address, media)


def test_the_dark_scheme_is_for_screens_only(opened):
    page = opened()
    page.emulate_media(color_scheme="dark")

    def brightness(name):
        colour = page.evaluate("name => getComputedStyle(document.body)[name]", name)
        return sum(map(int, re.findall(r"\d+", colour))) / 3

    assert brightness("backgroundColor") < 40 and brightness("color") > 200
    page.emulate_media(media="print")
    assert brightness("backgroundColor") == 255 and brightness("color") < 40
    assert 2 <= len(re.findall(rb"/Type /Page\b", page.pdf())) <= 6


def test_reviews_with_no_verdict_at_all_make_a_page(opened, tmp_path):
    reviews = [review(when="2024-01-01", shop=""), review(language="fr", when="2024-05-01")]
    outputs = [tmp_path / "bare.html", tmp_path / "bare.xlsx"]
    assert cmvfuse.report(reviews, outputs, by=["when", "shop"]) == []
    expect_listed(opened("quotes", outputs[0]), reviews)


@pytest.mark.slow
def test_a_full_page_keeps_exact_counts(opened, tmp_path):
    rare = review(("smell", "lining", "musty", "negative", 1), product="Hat", date="1/1/2024")
    reviews = [*shop(21_000, lead="We wore it on a long walk by the sea. " * 10), rare]
    cmvfuse.report(reviews, out := tmp_path / "large.html", by=["product", "date"])

    page, count = opened("", out), counted(reviews)["fit", "negative"]
    assert page.locator(FIT_BAR).inner_text().strip() == f"{count:,}"
    assert "other 1,001 are left out" in page.locator("#notes").inner_text()
    page.click(FIT_BAR)
    status = page.get_by_role("status")
    expect(status).to_contain_text("are left out")
    total, held, left, _ = (
        int(n.replace(",", "")) for n in re.findall(r"\d[\d,]*", status.inner_text())
    )
    assert total == count == held + left and 0.02 < left / total < 0.08
    page.select_option("[name=theme]", label="smell")
    expect_listed(page, [rare])
