"""A network with everything that belongs to it, and its folder on disk."""

from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor

from cmvfuse.errors import ModelError, StorageError, check_format_version
from cmvfuse.formats.checksums import CHECKSUMS, damaged, verify_checksums, writing_with_checksums
from cmvfuse.formats.knowledge_table import KnowledgeTable
from cmvfuse.formats.layout import READY_MODELS, TABLE_COPY
from cmvfuse.formats.roles import ROLES, UNKNOWN
from cmvfuse.formats.shards import Provenance
from cmvfuse.model.data.corpus import Corpus, build_corpus
from cmvfuse.model.data.pieces import WordTokenizer
from cmvfuse.model.network.cmv_fuse import CmvFuse
from cmvfuse.model.network.frozen import frozen_modules
from cmvfuse.nn.adapters import load_trained, merged_tensors, trained_tensors
from cmvfuse.nn.bert import Bert, load_bert, read_config
from cmvfuse.nn.hub import content_id, is_commit, model_folder
from cmvfuse.nn.pretrained import EmptyTokenizerError, load_config, load_tokenizer, load_transformer
from cmvfuse.nn.tokenizer import load_tokenizer_quickly
from cmvfuse.settings import Settings, validate_settings
from cmvfuse.settings.training import Views
from cmvfuse.system.files import read_json, replacing, write_json
from cmvfuse.system.progress import note
from cmvfuse.views import VIEW_OF_STAGE

FORMAT_VERSION = 4
"""From 2, a folder has a list of its files, and names its encoder's revision."""
_BEFORE_THE_SETTING = {
    "typed": False,
    "root_layer": True,
    "find_opinions": "none",
    "name_emoji": False,
}

_DESCRIPTION = "model.json"
_WEIGHTS = "model.safetensors"
_ENCODER = "encoder"
_ROLE_WEIGHTS = "role_weights.log_weights"


@dataclass
class Model:
    network: CmvFuse
    tokenizer: WordTokenizer
    table: KnowledgeTable
    settings: Settings
    """What it was trained with."""
    provenance: Provenance
    """Of its training shards: the data, and the parsers that `predict` must use."""
    temperature: float = 1.0
    versions: dict[str, str] = field(default_factory=dict)
    encoder_revision: str | None = None
    """The hub's commit of the pretrained encoder, or a hash of its folder."""

    @property
    def classes(self) -> tuple[str, ...]:
        return self.settings.ingest.classes

    @property
    def device(self) -> torch.device:
        return self.network.classifier.weight.device

    def read(self, features: pa.Table) -> Corpus:
        return build_corpus(features, self.tokenizer, self.settings)


def new_model(settings: Settings, table: KnowledgeTable, provenance: Provenance) -> Model:
    """A pretrained encoder under an untrained network."""
    from transformers import AutoModel

    name = settings.network.encoder
    encoder = load_transformer(AutoModel, name, dtype=torch.float32)
    model = _assemble(encoder, load_tokenizer(name), settings, table, provenance)
    return replace(model, encoder_revision=content_id(name))


def _assemble(
    encoder: Any, tokenizer: Any, settings: Settings, table: KnowledgeTable, provenance: Provenance
) -> Model:
    classes = len(settings.ingest.classes)
    network = CmvFuse(encoder, settings.network, settings.views, table.vectors, classes)
    positions = getattr(encoder.config, "max_position_embeddings", None)
    words = WordTokenizer(tokenizer, pair=settings.network.reads == "pair", positions=positions)
    return Model(network, words, table, settings, provenance)


def save_model(model: Model, folder: Path) -> None:
    with writing_with_checksums(folder) as out:
        if model.settings.train.store == "adapter":
            tensors = {name: value.half() for name, value in trained_tensors(model.network).items()}
        else:
            tensors = merged_tensors(model.network)
            model.network.encoder.pretrained.config.save_pretrained(out / _ENCODER)
            model.tokenizer.pretrained.save_pretrained(out / _ENCODER)
        try:
            with replacing(out / _WEIGHTS) as unfinished:
                save_file(tensors, unfinished)
        except SafetensorError as error:
            raise StorageError(f"{folder} cannot be written: {error}") from error
        model.table.save(out / TABLE_COPY)
        description = {
            "format_version": FORMAT_VERSION,
            "labels": model.classes,
            "temperature": model.temperature,
            "exact_spaces": model.tokenizer.exact_spaces,
            "settings": model.settings.model_dump(mode="json", exclude={"runner"}),
            "provenance": model.provenance,
            "versions": model.versions,
            "encoder_revision": model.encoder_revision,
        }
        write_json(out / _DESCRIPTION, description)


def find_model(name: str | Path | None) -> Path:
    """The folder of a trained model: a bundled one for "small", "ready" or None."""
    if not isinstance(name, str | Path | None):
        raise ModelError(
            f"the model is {name!r}", 'name "ready", "small", or the folder of a trained model.'
        )
    name = "ready" if name is None else name
    folder = READY_MODELS[name] if name in READY_MODELS else Path(name).expanduser()
    if not (folder / _DESCRIPTION).is_file():
        raise ModelError(
            f"{folder} is not a model folder: it has no {_DESCRIPTION}",
            "name the `trained` folder that `dvc repro` or `dvc pull train` leaves.",
        )
    return folder


@torch.random.fork_rng(devices=[])  # New layers draw weights, from the caller's generator.
def load_model(folder: Path, *, lean: bool = False, keep_adapters: bool = False) -> Model:
    """Load onto the CPU, whatever device trained it.

    With `lean`, a BERT or a RoBERTa becomes a `Bert`, which is quicker to load and to run. The
    model then only predicts: it cannot be trained or saved. With `keep_adapters`, those stay
    apart from the encoder's weights, and can go on learning.
    """
    try:
        description = read_json(folder / _DESCRIPTION)
        version = description["format_version"]
        check_format_version(version, FORMAT_VERSION, folder)
        if verify_checksums(folder) is None and version > 1:
            raise damaged(folder, f"{CHECKSUMS} is missing")
        tensors = load_file(folder / _WEIGHTS)
        stored, provenance = description["settings"], description["provenance"]
        # A view that was added since is off.
        stored["views"] = dict.fromkeys(Views.model_fields, False) | stored["views"]
        stored["network"] = _BEFORE_THE_SETTING | stored["network"]
    except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
        raise damaged(folder, error) from error
    settings = validate_settings(stored, str(folder / _DESCRIPTION))
    table, revision = KnowledgeTable.load(folder / TABLE_COPY), description.get("encoder_revision")
    if _ROLE_WEIGHTS in tensors:
        tensors[_ROLE_WEIGHTS] = _for_todays_roles(tensors[_ROLE_WEIGHTS])
    if settings.train.store == "adapter":
        parts = _base_encoder(folder, settings, revision, lean)
        model = _assemble(*parts, settings, table, provenance)
        encoder, rank = model.network.encoder.pretrained, settings.network.adapter_rank
        frozen = frozen_modules(encoder, settings.train.frozen_layers)
        adapted = encoder if rank else None
        load_trained(
            model.network, tensors, folder, adapted=adapted, frozen=frozen, merge=not keep_adapters
        )
    else:
        model = _assemble(*_empty_encoder(folder, lean), settings, table, provenance)
        try:
            model.network.load_state_dict({k: v.float() for k, v in tensors.items()}, assign=True)
        except RuntimeError as error:
            raise damaged(folder, str(error).splitlines()[1].strip()[:200]) from error
    model.temperature, model.versions = description["temperature"], description["versions"]
    model.encoder_revision = revision
    model.tokenizer.exact_spaces = description.get("exact_spaces", False)
    model.network.eval()
    return model


def _for_todays_roles(weights: Tensor) -> Tensor:
    """Roles are only appended. One that the model never saw was unknown to it, and stays so."""
    known = weights.shape[1]
    return weights[:, [role if role < known else UNKNOWN for role in range(len(ROLES))]]


def _base_encoder(
    folder: Path, settings: Settings, revision: str | None, lean: bool
) -> tuple[Any, Any]:
    """The very encoder and tokenizer that an adapter was trained over."""
    name = settings.network.encoder
    if revision and is_commit(revision):
        name = f"{name.partition('@')[0]}@{revision}"
    elif revision and (not Path(name).exists() or content_id(name) != revision):
        raise ModelError(
            f"{folder} is an adapter over the encoder in {name}, which has changed or is not here",
            "put that encoder back, or train the model again.",
        )
    if lean and read_config(model_folder(name, weights=False)):
        return load_bert(name), load_tokenizer_quickly(name)
    from transformers import AutoModel

    return load_transformer(AutoModel, name, dtype=torch.float32), load_tokenizer(name)


def _empty_encoder(folder: Path, lean: bool) -> tuple[Any, Any]:
    """An encoder without weights, and its tokenizer, from the model's own files."""
    for name in ("config.json", "tokenizer.json", "tokenizer_config.json"):
        if not (folder / _ENCODER / name).is_file():
            raise damaged(folder, f"{_ENCODER}/{name} is missing")
    try:
        load = partial(load_tokenizer_quickly, saved_by_us=True) if lean else load_tokenizer
        tokenizer = load(str(folder / _ENCODER))
    except EmptyTokenizerError:
        raise ModelError(
            f"{folder} was trained with an empty tokenizer, so it never saw a word",
            "retrain it: in its project, run `cmvfuse init .` and then `dvc repro`.",
        ) from None
    if lean and (config := read_config(folder / _ENCODER)):
        return Bert(config), tokenizer
    from transformers import AutoModel
    from transformers.initialization import no_init_weights

    config = load_config(str(folder / _ENCODER))
    with no_init_weights():
        return AutoModel.from_config(config, dtype=torch.float32), tokenizer


def warn_of_other_parsers(model: Model, provenance: Provenance) -> None:
    """Say so if the parses come from other parsers than the model was trained on."""
    for stage in VIEW_OF_STAGE:
        trained_on, now = model.provenance.get(stage), provenance.get(stage)
        # A model brings its own knowledge table, so that stage cannot differ.
        if stage == "lookup_knowledge" or not (trained_on and now):
            continue
        if trained_on["identity"] not in ("off", now["identity"]):
            note(
                f"Warning: the model was trained on another {stage} ({trained_on['identity']}) "
                f"than is used now ({now['identity']}). Its predictions may be worse."
            )
