"""The texts of a Python call: strings, rows, or a pandas or Polars frame."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from cmvfuse.errors import InputError, SettingsError
from cmvfuse.formats.records import Text
from cmvfuse.pipeline.ingest.readers import ReadOptions, make_text, read_texts, texts_from_records

Texts = str | Iterable[str] | Iterable[Mapping[str, Any]] | Any
AspectsOfText = str | Sequence[str | tuple[int, int]] | None


class GivenTexts(NamedTuple):
    texts: list[Text]
    row_labels: Any = None
    """For pandas, the index's label of each text's first row."""


def read_arguments(texts: Texts, aspects: Any = None, columns: Any = None) -> GivenTexts:
    return _read(texts, aspects, unlabelled_options(columns))


def unlabelled_options(columns: Any) -> ReadOptions:
    return ReadOptions(columns=_names(columns, "columns"), ignore_labels=True)


def read_labelled(texts: Any, columns: Any, labels: Any, classes: tuple[str, ...]) -> list[Text]:
    """Here a string names a file, since a text alone has no labels."""
    options = ReadOptions(
        columns=_names(columns, "columns"), labels=_names(labels, "labels"), classes=classes
    )
    if isinstance(texts, str | Path):
        return list(read_texts(Path(texts), options))
    return _read(texts, None, options).texts


def check_device(device: Any) -> None:
    import torch

    try:
        torch.empty(0, device=device)
    except RuntimeError, TypeError, AssertionError, ImportError:
        raise SettingsError(
            f"there is no device {device!r} here", 'name "cpu", or a GPU such as "cuda:0".'
        ) from None


def _names(given: Any, name: str) -> dict[str, str]:
    if not isinstance(given, Mapping | None):
        example = {"columns": '{"text": "Body"}', "labels": '{0: "negative"}'}[name]
        raise InputError(f"`{name}` is {given!r}", f"pass a dict, as in {example}.")
    return {str(key): str(value) for key, value in (given or {}).items()}


def _read(texts: Any, aspects: Any, options: ReadOptions) -> GivenTexts:
    if isinstance(texts, str):
        texts, aspects = [texts], [aspects]
    index = texts.index if hasattr(texts, "iloc") else None
    items = _as_list(texts)
    if items and all(isinstance(row, Mapping) for row in items):
        if aspects is not None:
            raise InputError("rows hold their own aspects", "put them in an `aspect` column.")
        places, read = map(list, zip(*texts_from_records(items, options), strict=True))
        return GivenTexts(read, None if index is None else index[places])
    if options.columns and items:
        raise InputError("`columns` names the columns of rows, but these texts are strings")
    aspects = [None] * len(items) if aspects is None else aspects
    if isinstance(aspects, str) or len(aspects := _as_list(aspects, "aspects")) != len(items):
        raise InputError(
            f"`aspects` does not have one entry for each of the {len(items)} texts",
            'give one list per text, as in [["food", "service"], ["screen"]].',
        )
    pairs = enumerate(zip(items, aspects, strict=True), start=1)
    return GivenTexts([_as_text(number, *pair, options) for number, pair in pairs], index)


def _as_list(values: Any, name: str = "texts") -> list[Any]:
    """A frame gives its rows, and a column its cells. A missing value in either is empty."""
    if hasattr(values, "iloc"):
        values = values.astype(object).map(_without_arrays)
        if values.ndim == 2 and not values.columns.is_unique:
            raise InputError("several columns have the same name", "rename them.")
        values = values.astype(object).where(values.notna(), None)
        if values.ndim == 2:
            return values.to_dict("records")
    if hasattr(values, "to_dicts"):
        return values.to_dicts()
    if hasattr(values, "to_list") and hasattr(values, "dtype"):
        return ["" if cell is None and name == "texts" else cell for cell in values.to_list()]
    if isinstance(values, Mapping | bytes) or not isinstance(values, Iterable):
        raise InputError(
            f"`{name}` is of the type {type(values).__name__}",
            "pass a list, a column or a data frame. The command line reads files.",
        )
    return list(values)


def _without_arrays(cell: Any) -> Any:
    """pandas holds a column of lists from Parquet as NumPy arrays."""
    return cell.tolist() if getattr(cell, "ndim", 0) else cell


def _as_text(number: int, text: Any, aspects: Any, options: ReadOptions) -> Text:
    if not isinstance(text, str):
        raise InputError(f"text {number} is {text!r}, not a string", 'drop it, or pass "".')
    if not isinstance(aspects, str):
        aspects = [] if aspects is None else _as_list(aspects, f"aspects[{number - 1}]")
    return make_text(str(number), text, aspects or [], options)
