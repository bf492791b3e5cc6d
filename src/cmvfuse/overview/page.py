"""The page. Jinja writes the counts and escapes them; its script lists the quotes, as text."""

import base64
import hashlib
import json
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from jinja2 import Template

from cmvfuse.formats.records import POLARITIES
from cmvfuse.overview import charts, findings, wording
from cmvfuse.overview.groups import Grouping
from cmvfuse.overview.reviews import Review
from cmvfuse.overview.sample import held_reviews
from cmvfuse.overview.summary import FEWEST_REVIEWS, Summary, Tally, is_vague
from cmvfuse.pipeline.ingest.readers.spool import Spool
from cmvfuse.system.pages import page_environment

MAX_TABLE_GROUPS = 60

_FEW_GROUPS = 8
"""So many fit side by side."""
_ALWAYS_SHOWN = 12
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))


def write_page(reviews: Spool[Review], summary: Summary, out: Path, title: str) -> None:
    held, numbered = held_reviews(reviews, summary)
    themes = summary.themes
    script = (files(__package__) / "templates" / "quotes.js").read_text(encoding="utf-8")

    def link(theme: str | None = None, show: str | None = None, **groups: Any) -> str:
        """The address of a list of quotes."""
        fields = {"theme": None if theme is None else themes.index(theme), "show": show} | groups
        return "#quotes?" + urlencode({k: v for k, v in fields.items() if v is not None})

    pieces = _template().generate(
        title=title,
        summary=summary,
        whole=summary.whole,
        themes=themes,
        held=held,
        link=link,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        names=_as_script(_names_and_counts(summary, held)),
        reviews=(_as_script(_packed(*pair, themes, summary)) for pair in numbered),
    )
    with out.open("w", encoding="utf-8", errors="replace", newline="") as file:
        file.writelines(pieces)


def _as_script(value: Any) -> str:
    """Without a "<", no text can end the script element that holds it."""
    return _ENCODER.encode(value).replace("<", "\\u003c")


def _names_and_counts(summary: Summary, held: int) -> dict[str, Any]:
    counts = summary.whole.topics
    return {
        "themes": summary.themes,
        "columns": list(summary.columns),
        "by": [{"column": each.column, "groups": each.names} for each in summary.groupings],
        "polarities": POLARITIES,
        "verdicts": wording.VERDICTS,
        "total": summary.whole.reviews,
        "held": held,
        # By the values of the filters for theme and verdict.
        "counts": {
            f"{place}/{polarity or ''}": counts[theme, polarity]
            for place, theme in [("", None), *enumerate(summary.themes)]
            for polarity in (None, *POLARITIES)
        }
        | {"/": summary.whole.reviews}
        | {f"/{outcome}": count for outcome, count in summary.outcomes.items()},
    }


def _packed(number: int, review: Review, themes: list[str], summary: Summary) -> list[Any]:
    """As `unpack` in quotes.js reads it."""
    verdicts = [
        [
            themes.index(verdict.theme),
            POLARITIES.index(verdict.polarity),
            int(verdict.doubtful),
            verdict.quote,
            verdict.cut[0] + 2 * verdict.cut[1],
            verdict.aspect or 0,
            *([*span, POLARITIES.index(polarity)] for span, polarity in verdict.opinions),
        ]
        for verdict in review.verdicts
    ]
    cells = {summary.columns[column]: cell for column, cell in review.columns.items() if cell}
    return [number, review.id, review.text, cells, review.groups, review.other_language, verdicts]


def _tables_of(grouping: Grouping, tallies: Sequence[Tally]) -> tuple[list[int], list[int]]:
    """The places of the groups to show, and of those to fold away."""
    filled = [place for place, tally in enumerate(tallies) if tally.reviews]
    if grouping.period:
        return [], filled
    by_size = sorted(filled, key=lambda place: -tallies[place].read)[:MAX_TABLE_GROUPS]
    large = sum(not tallies[place].too_small for place in by_size)
    shown = len(filled) if len(filled) <= _ALWAYS_SHOWN else large or _ALWAYS_SHOWN
    return sorted(by_size[:shown]), sorted(by_size[shown:])


@cache
def _template() -> Template:
    environment = page_environment(__package__)
    environment.globals |= {
        "find": findings.find,
        "headlines": findings.headlines,
        "is_vague": is_vague,
        "place_of": findings.place_of,
        "tables_of": _tables_of,
        "bar_scale": charts.bar_scale,
        "trend": charts.trend,
        "wording": wording,
        "SIDES": findings.SIDES,
        "FEW_GROUPS": _FEW_GROUPS,
        "FEWEST_REVIEWS": FEWEST_REVIEWS,
    }
    environment.filters |= {
        "commas": "{:,}".format,
        "percent": wording.percent,
        "reviews": wording.reviews,
    }
    return environment.get_template("page.html")
