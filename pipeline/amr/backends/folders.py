"""Telling the kinds of sequence-to-sequence parser folder apart, without loading them."""

from pathlib import Path
from typing import Any, Literal

from cmvfuse.errors import ModelError, check_format_version
from cmvfuse.system.files import read_json

Kind = Literal["adapter", "amrlib", "amrbart"]

ADAPTER_CARD, ADAPTER_WEIGHTS = "parser.json", "adapter.safetensors"
ADAPTER_FORMAT_VERSION = 1

_AMRLIB_FIX = (
    "set parse_amr.path to an unpacked amrlib parse_xfm model, or to a folder that "
    "`python -m cmvfuse.pipeline.rebuild.amr train` wrote; or change parse_amr.backend."
)


def adapter_card(folder: Path) -> dict[str, Any]:
    """The adapter's `base` model, and the `pieces` that its sentinels stand for."""
    card = _description(folder / ADAPTER_CARD)
    if not {"format_version", "base", "pieces"} <= card.keys():
        raise ModelError(f"{folder} holds another kind of parser", _AMRLIB_FIX)
    check_format_version(card["format_version"], ADAPTER_FORMAT_VERSION, folder)
    return card


def amrlib_options(folder: Path) -> dict[str, Any]:
    """What amrlib keeps in `config.json`. `amrlib_meta.json` names code to run, and is not read."""
    config = _description(folder / "config.json")
    options = (config.get("task_specific_params") or {}).get("parse_amr") or {}
    for key in ("model_name_or_path", "max_in_len", "max_out_len"):
        if key not in options:
            raise ModelError(
                f"{folder / 'config.json'} has no task_specific_params.parse_amr.{key}", _AMRLIB_FIX
            )
    return options


def base_model(kind: Kind, source: str) -> str | None:
    """The name of what a parser takes from outside a folder of its own, if anything."""
    if kind == "adapter":
        return adapter_card(Path(source))["base"]
    if kind == "amrbart":
        return None if Path(source).exists() else source
    if (Path(source) / "tokenizer.json").is_file():
        return None
    options = amrlib_options(Path(source))  # amrlib's released models hold no tokenizer.
    return options.get("tok_name_or_path", options["model_name_or_path"])


def amrlib_kind(folder: Path) -> Kind:
    """Which of its two kinds of folder the `amrlib` backend has been given."""
    if (folder / ADAPTER_CARD).is_file():
        adapter_card(folder)
        return "adapter"
    amrlib_options(folder)
    return "amrlib"


def _description(path: Path) -> dict[str, Any]:
    try:
        return dict(read_json(path))
    except (OSError, ValueError, TypeError) as error:
        raise ModelError(f"{path} cannot be read: {error}", _AMRLIB_FIX) from error
