"""Rendering the page. Every value passes through the templates, which escape it."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from jinja2 import Template

from cmvfuse.explain import drawing, paths
from cmvfuse.explain.marks import stretches
from cmvfuse.explain.reviews import Review
from cmvfuse.model.folder import Model
from cmvfuse.model.prediction.explanation import level_weights
from cmvfuse.system.files import replacing
from cmvfuse.system.pages import page_environment
from cmvfuse.views import VIEWS

_PLAIN_NAMES = {
    "dependency": "grammar",
    "constituency": "phrases",
    "amr": "meaning",
    "semantic": "attention",
    "knowledge": "knowledge",
}


def write_page(
    reviews: Iterable[Review], out: Path, *, title: str, texts: int, model: Model, sought: bool
) -> str | None:
    """Write the page whole or not at all, and say what it leaves out, if anything.

    Args:
        texts: how many there are, explained or not.
        sought: whether aspects were looked for in the texts that came with none.
    """
    # Opened first, so that a folder that cannot be written to costs no wait.
    with (
        replacing(out.resolve()) as partial,
        partial.open("w", encoding="utf-8", errors="backslashreplace") as file,
    ):
        shown = list(reviews)
        limit = None
        if len(shown) < texts or any(len(each.sentences) < each.length for each in shown):
            count = sum(len(review.sentences) for review in shown)
            limit = (
                f"The page stops after {_counted(count, 'sentence')}, at text {len(shown):,} of "
                f"{texts:,}. --draw sets how many, --id picks texts, and "
                "cmvfuse report sums up the whole file."
            )
        file.writelines(
            _template().generate(
                title=title,
                reviews=shown,
                limit=limit,
                settings=model.settings,
                levels=level_weights(model),
                sought=sought,
            )
        )
    return limit


def _percent(share: float, digits: int = 1) -> str:
    return f"{share:.{digits}%}"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@cache
def _template() -> Template:
    environment = page_environment(__package__)
    environment.globals |= {
        "drawing": drawing,
        "paths": paths,
        "stretches": stretches,
        "VIEWS": _PLAIN_NAMES | {v.name: v.label for v in VIEWS if v.name not in _PLAIN_NAMES},
    }
    environment.filters |= {
        "percent": _percent,
        "points": lambda change: f"{100 * change:+z.1f}".replace("-", "−").replace("+0.0", "0.0"),
        "likeliest": lambda chances: max(chances, key=chances.get),
    }
    return environment.get_template("page.html")
