"""The workbook: a summary, a sheet for each comparison, every quote, and every review."""

import pickle
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.utility import xl_range

from cmvfuse.formats.records import POLARITIES, Polarity
from cmvfuse.overview import wording
from cmvfuse.overview.cells import as_number
from cmvfuse.overview.findings import SIDES, find, headlines, place_of
from cmvfuse.overview.groups import Grouping
from cmvfuse.overview.reviews import Review, quote_pieces
from cmvfuse.overview.scratch import scratch_database
from cmvfuse.overview.sheets import TONES, Book, Cell, Sheet, Styled, add_table
from cmvfuse.overview.summary import Summary, Tally

_VERDICT_ORDER: tuple[Polarity, ...] = (*SIDES, "neutral")
_SHADES = {"negative": "#F0A898", "positive": "#8CCFC5"}
_ROW_PIXELS = 20
_TREND_ROWS = 16


def write_workbook(reviews: Iterable[Review], summary: Summary, out: Path, title: str) -> None:
    with TemporaryDirectory() as folder:
        book = Book(out, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        _add_summary(book, summary, title)
        for grouping, tallies in zip(summary.groupings, summary.groups, strict=True):
            _add_comparison(book, grouping, tallies, summary)
        _add_quotes(book, reviews, summary)
        _add_reviews(book, reviews, summary)
        notes = Sheet(book, "Notes", [20, 110])
        for name, note in (wording.NOTES | wording.WORKBOOK_NOTES).items():
            notes.add(Styled(name, "bold"), Styled(note, "wrapped"))
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None


def _add_summary(book: Book, summary: Summary, title: str) -> None:
    whole, themes = summary.whole, summary.themes
    sheet = Sheet(book, "Summary", [24, *[12] * 8, 34, 44, 44])
    sheet.add(wording.HEADING, style="title")
    sheet.add(f"{title}: {wording.outcomes(summary)}")
    for side in SIDES:
        sheet.add(Styled(wording.LEADING[side], side), wording.leaders(summary, side, whole))
    sheet.add()
    sheet.add(
        Styled("Theme", "header"),
        *("Reviews", "Complaints", "Praise", "Neutral"),
        *("Complaints, share", "Praise, share", "Complaints, doubtful", "Praise, doubtful"),
        *(Styled(name, "header") for name in ("Called", "Words of complaint", "Words of praise")),
        style="centred header",
    )
    first = sheet.rows
    for theme in themes:
        sheet.add(
            Styled(theme, "bold"),
            *(whole.topics[theme, polarity] for polarity in (None, *_VERDICT_ORDER)),
            *(Styled(whole.share(theme, side), "share") for side in SIDES),
            *(summary.doubtful[theme, side] for side in SIDES),
            *(Styled(", ".join(summary.common_words(theme, of, 3)), "") for of in (None, *SIDES)),
            style="count",
        )
    if themes:
        columns = [(first, column, sheet.rows - 1) for column in (2, 3)]
        chart = _chart(sheet, "bar", "Reviews by theme", columns)
        chart.set_y_axis({"reverse": True})
        chart.set_x_axis({"visible": False, "major_gridlines": {"visible": False}})
        chart.set_size({"width": 880, "height": 100 + 32 * len(themes)})
        sheet.cells.insert_chart(sheet.rows + 1, 0, chart)


def _chart(sheet: Sheet, kind: str, title: str, columns: Sequence[tuple[int, int, int]]) -> Any:
    """Of complaints and praise. Each is a first row, a column and a last row, named in column A."""
    chart = sheet.book.add_chart({"type": kind})
    for side, (first, column, last) in zip(SIDES, columns, strict=True):
        tone = {"color": TONES[side]}
        looks = {"fill": tone, "gap": 50, "data_labels": {"value": True}}
        chart.add_series(
            {
                "name": wording.PLURALS[side],
                "categories": [sheet.cells.name, first, 0, last, 0],
                "values": [sheet.cells.name, first, column, last, column],
            }
            | (looks if kind == "bar" else {"line": tone})
        )
    chart.set_title({"name": title, "name_font": {"size": 13}})
    chart.set_legend({"position": "top"})
    return chart


def _add_comparison(book: Book, grouping: Grouping, tallies: list[Tally], summary: Summary) -> None:
    themes = summary.themes
    sheet = Sheet(book, f"By {grouping.column}", [24, 10, 10, 16, *[12] * (1 + len(themes))])
    sheet.add(f"By {grouping.column}", style="title")
    if grouping.period:
        sheet.add(wording.how_grouped(grouping))
    sheet.add("What stands out", style="bold")
    findings = list(headlines(find(grouping, tallies, summary.subjects)))
    for each in findings:
        sheet.add(
            f"{place_of(each, grouping)}: {wording.more_of(each)} {each.theme or ''}".rstrip()
            + f", {wording.against_the_rest(each, grouping)}."
        )
    if not findings:
        sheet.add(wording.nothing_stands_out(tallies))
    chart_row = sheet.rows + 1
    sheet.rows += _TREND_ROWS if grouping.period else 0

    # A period without reviews keeps its row, so that the chart's time runs evenly.
    groups = list(zip(grouping.names, tallies, strict=True))[: None if tallies[-1].reviews else -1]
    shares = [_add_counts(sheet, grouping, groups, themes, side, as_shares=True) for side in SIDES]
    for side in SIDES:
        _add_counts(sheet, grouping, groups, themes, side, as_shares=False)
    if grouping.period:
        columns = [(first, 4, first + len(tallies) - 2) for first in shares]
        chart = _chart(sheet, "line", f"Share of each {grouping.period}'s reviews", columns)
        chart.set_size({"width": 880, "height": _ROW_PIXELS * (_TREND_ROWS - 1)})
        sheet.cells.insert_chart(chart_row, 0, chart)


def _add_counts(
    sheet: Sheet,
    grouping: Grouping,
    groups: list[tuple[str, Tally]],
    themes: list[str],
    side: Polarity,
    *,
    as_shares: bool,
) -> int:
    """A row for each group, and a column for each theme. Returns the first group's row."""
    sheet.add()
    measure = "share of reviews read" if as_shares else "number of reviews"
    sheet.add(f"{wording.PLURALS[side]}: {measure}", style=side)
    names = ("Reviews", "Read", "Size", "Any theme", *themes)
    sheet.add(Styled(grouping.column, "header"), *names, style="centred header")
    first = sheet.rows
    for name, tally in groups:
        style = "doubted share" if tally.too_small else "share"
        figures: Iterable[Cell] = (
            Styled(tally.share(theme, side) if tally.read else None, style)
            if as_shares
            else tally.topics[theme, side]
            for theme in (None, *themes)
        )
        size = wording.TOO_SMALL * tally.too_small
        sheet.add(Styled(name, ""), tally.reviews, tally.read, size, *figures, style="count")
    large = [first + place for place, (_, tally) in enumerate(groups) if not tally.too_small]
    if as_shares and themes and large:
        ranges = [xl_range(row, 5, row, 4 + len(themes)) for row in large]
        scale = {"type": "2_color_scale", "min_color": "#FFFFFF", "max_color": _SHADES[side]}
        sheet.cells.conditional_format(ranges[0], scale | {"multi_range": " ".join(ranges)})
    return first


def _add_quotes(book: Book, reviews: Iterable[Review], summary: Summary) -> None:
    header = [("Theme", 18), ("Verdict", 12), ("Quote", 80), ("Aspect", 18), ("Opinion", 24)]
    header += [("Doubtful", 11), ("Review number", 10), ("Id", 12)]
    header += [(grouping.column, 16) for grouping in summary.groupings]
    with scratch_database() as database:
        database.execute("CREATE TABLE quotes (theme, verdict, doubtful, cells)")
        database.executemany("INSERT INTO quotes VALUES (?, ?, ?, ?)", _quotes(reviews, summary))
        rows = database.execute("SELECT cells FROM quotes ORDER BY theme, verdict, doubtful, rowid")
        add_table(book, "Quotes", header, (pickle.loads(cells) for (cells,) in rows))


def _quotes(reviews: Iterable[Review], summary: Summary) -> Iterator[tuple[int, int, bool, bytes]]:
    """Each row, after what it is sorted by."""
    places = {theme: place for place, theme in enumerate(summary.themes)}
    for number, review in enumerate(reviews, 1):
        groups = [by.names[at] for by, at in zip(summary.groupings, review.groups, strict=True)]
        for verdict in review.verdicts:
            cells: list[Cell] = [
                verdict.theme,
                wording.VERDICTS[verdict.polarity],
                [Styled(*piece) for piece in quote_pieces(review, verdict)],
                verdict.aspect and review.words(verdict.aspect),
                "; ".join(review.words(opinion.span) for opinion in verdict.opinions),
                "doubtful" * verdict.doubtful,
                number,
                review.id,
                *groups,
            ]
            order = _VERDICT_ORDER.index(verdict.polarity)
            yield places[verdict.theme], order, verdict.doubtful, pickle.dumps(cells)


def _add_reviews(book: Book, reviews: Iterable[Review], summary: Summary) -> None:
    header = [("Review number", 10), ("Id", 12), ("Review", 90), ("Result", 18)]
    header += [(wording.PLURALS[polarity], 22) for polarity in _VERDICT_ORDER]
    header += [(column, 16) for column in summary.columns]
    rows = (_review_row(*numbered, summary.columns) for numbered in enumerate(reviews, 1))
    add_table(book, "Reviews", header, rows)


def _review_row(number: int, review: Review, columns: Iterable[str]) -> list[Cell]:
    themes: dict[Polarity, dict[str, None]] = {polarity: {} for polarity in POLARITIES}
    for verdict in review.verdicts:
        themes[verdict.polarity][verdict.theme] = None
    language = f" ({review.other_language})" if review.other_language else ""
    return [
        *(number, review.id, Styled(review.text, "wrapped")),
        wording.OUTCOMES[review.outcome] + language,
        *(Styled(", ".join(themes[polarity]), "wrapped") for polarity in _VERDICT_ORDER),
        *(_typed(review.columns.get(column, "")) for column in columns),
    ]


def _typed(cell: str) -> str | float:
    """A number, if it would be shown just as it was written. So version 4.10 stays text."""
    number = as_number(cell)
    return number if number is not None and f"{number:.11g}" == cell else cell
