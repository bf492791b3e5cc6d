"""Rendering the page. Every value passes through the templates, which escape it."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import takewhile
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from cmvfuse.explain import drawing
from cmvfuse.explain.marks import stretches
from cmvfuse.explain.reviews import Review
from cmvfuse.explain.summary import Summary, summarise
from cmvfuse.model.folder import Model
from cmvfuse.model.prediction.explanation import level_weights
from cmvfuse.pipeline.ingest.readers.spool import Spool
from cmvfuse.system.files import replacing
from cmvfuse.views import VIEWS

_DRAWN_FIRST = ("dependency", "constituency")


def write_page(
    reviews: Iterable[Review], out: Path, *, title: str, model: Model, sought: bool
) -> Summary:
    """Write the page whole or not at all. The reviews wait on disk until they are counted.

    Args:
        sought: whether aspects were looked for in the texts that came with none.
    """
    # Opened first, so that a folder that cannot be written to costs no wait.
    with (
        replacing(out.resolve()) as partial,
        partial.open("w", encoding="utf-8", errors="backslashreplace") as file,
    ):
        spool = Spool(reviews)
        summary = summarise(spool)
        pieces: Iterator[str] = _template().generate(
            title=title,
            summary=summary,
            reviews=takewhile(lambda review: review.sentences[0].number, spool),
            settings=model.settings,
            levels=level_weights(model),
            sought=sought,
        )
        file.writelines(pieces)
    return summary


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {
        "draw": drawing.draw,
        "stretches": stretches,
        "VIEWS": dict.fromkeys(_DRAWN_FIRST) | {view.name: view.label for view in VIEWS},
        "WORD_SIZE": drawing.WORD_SIZE,
        "LABEL_SIZE": drawing.LABEL_SIZE,
    }
    environment.filters |= {
        "commas": "{:,}".format,
        "percent": lambda share, digits=1: f"{share:.{digits}%}",
        "points": lambda change: f"{100 * change:+z.1f}".replace("-", "−").replace("+0.0", "0.0"),
        "likeliest": lambda chances: max(chances, key=chances.get),
        "counted": lambda count, noun: f"{count:,} {noun}{'' if count == 1 else 's'}",
    }
    return environment.get_template("page.html")
