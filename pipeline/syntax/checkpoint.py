"""SuPar's checkpoints: fetching the released ones, and reading any without running its code."""

import collections
import pickle
import re
import shutil
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any

import torch
from torch import Tensor

from cmvfuse.errors import ModelError
from cmvfuse.system.fetching import FETCH_ERRORS, fetch
from cmvfuse.system.files import local_cache, replacing

_FIX = "name a file that SuPar's `Parser.save` wrote, or the zip archive of a released model."


@dataclass(frozen=True)
class Field:
    """How one of a model's inputs is made from words."""

    vocabulary: list[str] | None
    """None for word pieces, which the encoder's tokenizer numbers."""
    lower: bool
    space_first: bool
    max_parts: int | None
    """The most letters or pieces that are read of a word; None where a word is one symbol."""
    unk: str
    bos: str
    eos: str | None


@dataclass(frozen=True)
class SuparCheckpoint:
    kind: str
    options: dict[str, Any]
    weights: dict[str, Tensor]
    word_vectors: Tensor | None
    fields: list[Field]
    labels: list[str]

    @property
    def encoder(self) -> str | None:
        """The Hugging Face model whose word pieces it reads, if any."""
        reads_pieces = any(field.vocabulary is None for field in self.fields)
        return self.options["bert"] if reads_pieces else None


class _Inert:
    """Stands in for every class and function that a pickle names. It only keeps their state."""

    state: dict[str, Any]

    def __init__(self, *arguments: Any, **options: Any) -> None: ...

    def __call__(self, *arguments: Any, **options: Any) -> _Inert:
        return _Inert()

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def __setitem__(self, key: Any, value: Any) -> None: ...


class _InertUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == ("collections", "OrderedDict"):
            return collections.OrderedDict
        if (module, name) == ("torch._utils", "_rebuild_tensor_v2"):
            # A new function each time: a pickle can set attributes on whatever it is given.
            return lambda *parts: torch._utils._rebuild_tensor(*parts[:4])
        return type("Inert", (_Inert,), {})


_INERT_PICKLE = SimpleNamespace(
    __name__="inert",
    Unpickler=_InertUnpickler,
    load=lambda file, **options: _InertUnpickler(file, **options).load(),
)


def download(url: str) -> Path:
    """A released model's archive, from this user's cache after the first time."""
    path = local_cache() / "supar" / url.rpartition("/")[2]
    if not path.is_file():
        try:
            with replacing(path) as partial:
                fetch(url, partial)
                zipfile.ZipFile(partial).close()  # A download that was cut short is no archive.
        except (*FETCH_ERRORS, zipfile.BadZipFile) as error:
            raise ModelError(
                f"{url} could not be downloaded: {error}",
                "check the network, or fetch it elsewhere and set the stage's `path` to the file.",
            ) from None
    return path


def read_checkpoint(source: Path | str) -> SuparCheckpoint:
    """Read a file from SuPar 1.1 or its later source, bare or alone in a zip archive.

    A string is the address of a released model.
    """
    path = download(source) if isinstance(source, str) else source
    try:
        return _interpret(_unpickle(path))
    except ModelError:
        raise
    except Exception as error:  # A damaged pickle can raise nearly anything.
        raise ModelError(f"{path} is not a SuPar checkpoint: {error!r}", _FIX) from error


def _unpickle(path: Path) -> dict[str, Any]:
    with path.open("rb") as file, tempfile.TemporaryFile() as unpacked:
        source: IO[bytes] = file
        if len(members := _members(file)) == 1:
            with zipfile.ZipFile(file) as archive, archive.open(members[0]) as member:
                shutil.copyfileobj(member, unpacked)
            source = unpacked
        # torch hands TorchScript to its own interpreter, past any unpickler.
        if any(name.lower().endswith("constants.pkl") for name in _members(source)):
            raise ModelError(f"{path} is a TorchScript program, which is not run", _FIX)
        source.seek(0)
        return torch.load(source, "cpu", _INERT_PICKLE, weights_only=False)


def _members(file: IO[bytes]) -> list[str]:
    file.seek(0)
    if file.read(4) != b"PK\x03\x04":  # torch's own test; its older format is no archive.
        return []
    with zipfile.ZipFile(file) as archive:
        return archive.namelist()


def _interpret(saved: dict[str, Any]) -> SuparCheckpoint:
    transform = saved["transform"].state
    inputs = transform.get("FORM") or transform["WORD"]
    labels = transform.get("DEPREL") or transform["CHART"]
    options: dict[str, Any] = {
        name: value
        for name, value in saved["args"].state.items()
        if isinstance(value, str | int | float | list | tuple | None)
    }
    if "n_encoder_layers" in options:  # Later source's names, and it counts both directions.
        options["n_lstm_layers"] = options["n_encoder_layers"]
        options["n_lstm_hidden"] = options["n_encoder_hidden"] // 2
    return SuparCheckpoint(
        kind=saved["name"],
        options=options,
        weights={
            re.sub(r"^(encoder|bert_embed)\.model\.", r"\1.bert.", name): value
            for name, value in saved["state_dict"].items()
        },
        word_vectors=saved["pretrained"],
        fields=[_field(field.state) for field in inputs if field and "unk" in field.state],
        labels=labels.state["vocab"].state["itos"],
    )


def _field(state: dict[str, Any]) -> Field:
    vocabulary = getattr(state["vocab"], "state", {}).get("itos")
    return Field(
        vocabulary=vocabulary,
        lower=state["lower"],
        # 1.1 keeps a function that adds the space; later source keeps a tokenizer that does.
        space_first=vocabulary is None and bool(state["fn"] or state["tokenize"]),
        max_parts=state.get("fix_len"),
        unk=state["unk"],
        bos=state["bos"],
        eos=state["eos"],
    )
