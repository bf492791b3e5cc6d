"""The words that the page and the workbook share."""

from collections.abc import Sequence

from cmvfuse.formats.records import Polarity
from cmvfuse.overview.findings import Finding
from cmvfuse.overview.groups import Grouping
from cmvfuse.overview.reviews import SURE, Outcome
from cmvfuse.overview.summary import FEWEST_REVIEWS, Summary, Tally

HEADING = "What people praise and complain about"
VERDICTS = {"negative": "Complaint", "positive": "Praise", "neutral": "Neutral"}
PLURALS = {"negative": "Complaints", "positive": "Praise", "neutral": "Neutral"}
LEADING = {"negative": "Complained about most", "positive": "Praised most"}
OUTCOMES: dict[Outcome, str] = {
    "verdicts": "Gave a verdict",
    "nothing": "Gave nothing",
    "not-english": "Not English",
}
ANY = {"negative": "With a complaint", "positive": "With praise"}
TOO_SMALL = "too small to tell"

NOTES = {
    "Counts": "Every count is of reviews. A review counts once for a theme, however often it "
    "comes back to it, and may both praise it and complain about it. Percentages leave out "
    "reviews that are empty or not English.",
    "Mistakes": "A model read the reviews and sorted its verdicts into themes, and it gets some "
    "wrong. Read a theme's quotes before you act on its count.",
    "Overall and other": "A verdict on the whole thing, such as “I love it”, is “overall”, and one "
    "that fits no theme is “other”. They are counted, but never named as the leading themes.",
    "Doubtful": f"The model is less than {SURE:.0%} sure. Such verdicts are counted, and marked.",
    "Neutral": "The review mentions the theme with a middling verdict, or with none.",
    "Too small to tell": f"A group has under {FEWEST_REVIEWS} reviews, so its shares could "
    "easily be chance.",
    "What stands out": "A group or a stretch of time is named only if it differs from the rest by "
    "more than chance explains, allowing for the many comparisons made.",
}
WORKBOOK_NOTES = {
    "Quotes": "A row for each verdict, with the opinion's words in colour. Its review number "
    "leads to the whole review in the sheet Reviews.",
    "Gave nothing": "The review is empty, or the model found no verdict in it. To list these "
    "reviews, or those that are not English, filter the sheet Reviews by Result.",
}


def reviews(count: int) -> str:
    return f"{count:,} review{'' if count == 1 else 's'}"


def percent(share: float) -> str:
    return "<1%" if 0 < share <= 0.005 else f"{share:.0%}"


def outcomes(summary: Summary) -> str:
    counts = (f"{name}: {summary.outcomes[outcome]:,}." for outcome, name in OUTCOMES.items())
    return f"{reviews(summary.whole.reviews)}. {' '.join(counts)}"


def leaders(summary: Summary, side: Polarity, tally: Tally) -> str:
    themes = summary.leading(side, 3, tally)
    return ", ".join(f"{theme} ({tally.topics[theme, side]:,})" for theme in themes)


def more_of(finding: Finding) -> str:
    """The words between a finding's group and its theme."""
    link = "about" if finding.polarity == "negative" else "for"
    return f"more {PLURALS[finding.polarity].lower()} {link if finding.theme else 'of any kind'}"


def against_the_rest(finding: Finding, grouping: Grouping) -> str:
    rest = "at other times" if grouping.period else "in the rest"
    return (
        f"{percent(finding.raising / finding.read)} of {reviews(finding.read)}, "
        f"against {percent(finding.share_elsewhere)} {rest}"
    )


def nothing_stands_out(tallies: Sequence[Tally]) -> str:
    if sum(not tally.too_small for tally in tallies[:-1]) < 2:
        return "Nothing yet: fewer than two groups are large enough to compare."
    return "Nothing is clear: the differences below are small, or could be chance."


def how_grouped(grouping: Grouping) -> str:
    if not grouping.period:
        return ""
    weeks = " A week has the date of its Monday." * (grouping.period == "week")
    first = grouping.order and grouping.order.removesuffix("-first")
    read = f" The file’s dates were read with the {first} first." if first else ""
    return f"Counted by {grouping.period}.{weeks}{read}"
