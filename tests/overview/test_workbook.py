import zipfile

import openpyxl
import pytest
from openpyxl.utils.escape import unescape

import cmvfuse
from cmvfuse.overview import sheets
from tests.overview.made_up import MARKUP, THINGS, counted, review, shop

SHOP = shop(300)


def written(folder, reviews, **options):
    cmvfuse.report(reviews, folder / "report.xlsx", **options)
    return openpyxl.load_workbook(folder / "report.xlsx", rich_text=True)


def table(sheet, after=None):
    """The rows under a header, which follows the row that starts with `after`."""
    rows = list(sheet.values)
    starts = [row[0] for row in rows] + [None]
    first = 0 if after is None else starts.index(after) + 1
    first += starts[first] is None
    return [
        dict(zip(rows[first], row, strict=True))
        for row in rows[first + 1 : starts.index(None, first)]
    ]


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    return written(tmp_path_factory.mktemp("book"), SHOP, by=["product", "date"])


def test_the_summary_counts_reviews(book):
    assert book.sheetnames == ["Summary", "By product", "By date", "Quotes", "Reviews", "Notes"]
    assert len(book["Summary"]._charts) == len(book["By date"]._charts) == 1
    assert (
        "300 reviews. Gave a verdict: 286. Gave nothing: 8. Not English: 6."
        in book["Summary"]["A2"].value
    )
    rows, counts = table(book["Summary"], "Praised most"), counted(SHOP)
    assert {row["Theme"]: (row["Complaints"], row["Praise"], row["Neutral"]) for row in rows} == {
        theme: (counts[theme, "negative"], counts[theme, "positive"], counts[theme, "neutral"])
        for theme in THINGS
    }
    assert rows[0]["Complaints, share"] == pytest.approx(counts["fit", "negative"] / 294)
    sure = sum(
        any((o.theme, o.polarity, o.probability) == ("fit", "negative", 0.9) for o in each.opinions)
        for each in SHOP
    )
    assert rows[0]["Complaints, doubtful"] == counts["fit", "negative"] - sure


def test_groups_and_months_are_counted(book):
    rows = table(book["By product"], "Complaints: number of reviews")
    assert [row["Size"] for row in rows] == ["too small to tell", None, None, None]
    for row in rows:
        counts = counted(SHOP, product=row["product"])
        assert [row[theme] for theme in THINGS] == [counts[theme, "negative"] for theme in THINGS]
    assert any(
        "Boots: more complaints about fit" in str(row[0]) for row in book["By product"].values
    )
    march = table(book["By date"], "Praise: number of reviews")[2]
    in_march = [each for each in SHOP if "/3/" in each.columns["date"]]
    assert (march["date"], march["Reviews"]) == ("Mar 2024", len(in_march))
    assert march["price"] == counted(in_march)["price", "positive"]


def test_every_verdict_is_quoted_and_leads_to_its_review(book):
    quotes, reviews = table(book["Quotes"]), table(book["Reviews"])
    assert [row["Review"] for row in reviews] == [each.text for each in SHOP]
    assert reviews[10]["Result"] == "Not English (es)" and reviews[11]["Result"] == "Gave nothing"
    assert sorted(
        (row["Id"], row["Theme"], row["Opinion"], bool(row["Doubtful"])) for row in quotes
    ) == sorted(
        (each.id, o.theme, o.term, o.probability < 0.7) for each in SHOP for o in each.opinions
    )
    for row in quotes:
        assert str(row["Quote"]) in reviews[row["Review number"] - 1]["Review"]
        coloured = [piece.text for piece in row["Quote"] if piece.font.color.type == "rgb"]
        assert coloured == [row["Opinion"]]


def test_text_stays_text(tmp_path):
    odd = [*MARKUP, "a\x01b", "007", "4.10", "12345678901234567890"]
    reviews = [review((text, text, text, "negative", 1), id=text, **{text: text}) for text in odd]
    reviews += [review(lead=text) for text in [*odd, "x" * 40_000, "half \ud83d"]]
    book = written(tmp_path, reviews, by=odd[:7], title="=1+1")
    rows = [[unescape(str(cell)) for cell in row] for row in book["Reviews"].values]
    for place, text in enumerate(odd):
        assert rows[0][7 + place] == rows[1 + place][1] == rows[1 + place][7 + place] == text
        assert rows[1 + len(odd) + place][2] == text
    assert len(rows[-2][2]) == sheets.MAX_CELL and "cut" in rows[-2][2]
    assert rows[-1][2] == "half \ufffd"
    with zipfile.ZipFile(tmp_path / "report.xlsx") as parts:
        cells = b"".join(parts.read(name) for name in parts.namelist() if "/sheet" in name)
    assert b"</f>" not in cells and b"<hyperlink" not in cells


def test_rows_past_a_sheets_end_go_on_in_another(tmp_path, monkeypatch):
    monkeypatch.setattr(sheets, "MAX_ROWS", 11)
    book = written(tmp_path, SHOP[:25])
    parts = [table(book[name]) for name in book.sheetnames if name.startswith("Reviews")]
    assert list(map(len, parts)) == [10, 10, 5]
    assert [row["Id"] for part in parts for row in part] == [each.id for each in SHOP[:25]]
