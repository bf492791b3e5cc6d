"""From a stream of predictions to a report on disk."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path

from cmvfuse.errors import SettingsError
from cmvfuse.formats.results import Prediction
from cmvfuse.overview.cells import storable
from cmvfuse.overview.groups import Grouping
from cmvfuse.overview.page import write_page
from cmvfuse.overview.reviews import as_review
from cmvfuse.overview.summary import Summary
from cmvfuse.overview.workbook import write_workbook
from cmvfuse.pipeline.ingest.readers.spool import Spool, needing_room
from cmvfuse.system.files import replacing

_WRITERS = {".html": write_page, ".htm": write_page, ".xlsx": write_workbook}


def check_output(out: Path) -> None:
    if out.suffix.lower() not in _WRITERS or (out.exists() and not out.is_file()):
        raise SettingsError(
            f"{out} cannot be the report", "name a file that ends in .html or .xlsx."
        )


def write_report(
    predictions: Iterable[Prediction],
    outputs: Sequence[Path],
    title: str,
    groupings: Sequence[Grouping] = (),
    listed: Sequence[str] = (),
) -> Summary:
    """Write each file whole or not at all. The reviews wait on disk until all are counted.

    Args:
        predictions: with themes.
        listed: the user's themes.
    """
    summary = Summary(groupings, listed)
    with ExitStack() as stack:
        # Opened first, so that a folder that cannot be written to costs no wait.
        partials = [stack.enter_context(replacing(out.resolve())) for out in outputs]
        reviews = Spool(summary.add(as_review(each, groupings)) for each in predictions)
        for out, partial in zip(outputs, partials, strict=True):
            with needing_room(out):
                _WRITERS[out.suffix.lower()](reviews, summary, partial, storable(title))
    return summary
