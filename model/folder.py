"""A network with everything that belongs to it, and its folder on disk."""

from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from cmvfuse.errors import ModelError, StorageError, check_format_version
from cmvfuse.formats.knowledge_table import KnowledgeTable
from cmvfuse.formats.layout import BUNDLED, TABLE_COPY
from cmvfuse.formats.records import POLARITIES
from cmvfuse.formats.shards import Provenance
from cmvfuse.model.data.corpus import Corpus, build_corpus
from cmvfuse.model.data.pieces import WordTokenizer
from cmvfuse.model.network.cmv_fuse import CmvFuse
from cmvfuse.nn.adapters import load_trained, merged_tensors, trained_tensors
from cmvfuse.nn.pretrained import load_config, load_tokenizer, load_transformer
from cmvfuse.settings import Settings, validate_settings
from cmvfuse.settings.training import Views
from cmvfuse.system.files import read_json, replacing_folder, write_json
from cmvfuse.system.progress import note
from cmvfuse.views import VIEW_OF_STAGE

FORMAT_VERSION = 1
READY = BUNDLED / "sentiment"

_DESCRIPTION = "model.json"
_WEIGHTS = "model.safetensors"
_ENCODER = "encoder"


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

    @property
    def device(self) -> torch.device:
        return self.network.classifier.weight.device

    def read(self, features: pa.Table) -> Corpus:
        return build_corpus(features, self.tokenizer, self.settings)


def new_model(
    settings: Settings, table: KnowledgeTable, provenance: Provenance, *, shape: Path | None = None
) -> Model:
    """A pretrained encoder under an untrained network; or, from `shape`'s files, an empty one."""
    from transformers import AutoModel
    from transformers.initialization import no_init_weights

    name = str(shape or settings.network.encoder)
    if shape is None:
        encoder = load_transformer(AutoModel, name, dtype=torch.float32)
    else:
        with no_init_weights():
            encoder = AutoModel.from_config(load_config(name), dtype=torch.float32)
    return Model(
        network=CmvFuse(encoder, settings.network, settings.views, table.vectors),
        tokenizer=WordTokenizer(load_tokenizer(name), pair=settings.network.reads == "pair"),
        table=table,
        settings=settings,
        provenance=provenance,
    )


def save_model(model: Model, folder: Path) -> None:
    with replacing_folder(folder) as out:
        if model.settings.train.store == "adapter":
            tensors = {name: value.half() for name, value in trained_tensors(model.network).items()}
        else:
            tensors = merged_tensors(model.network)
            model.network.encoder.pretrained.config.save_pretrained(out / _ENCODER)
            model.tokenizer.pretrained.save_pretrained(out / _ENCODER)
        try:
            save_file(tensors, out / _WEIGHTS)
        except SafetensorError as error:
            raise StorageError(f"{folder} cannot be written: {error}") from error
        model.table.save(out / TABLE_COPY)
        description = {
            "format_version": FORMAT_VERSION,
            "labels": POLARITIES,
            "temperature": model.temperature,
            "settings": model.settings.model_dump(mode="json", exclude={"runner"}),
            "provenance": model.provenance,
            "versions": model.versions,
        }
        write_json(out / _DESCRIPTION, description)


def find_model(name: str | Path | None) -> Path:
    """The folder of a trained model: the ready one for None or "ready"."""
    folder = READY if name is None or name == "ready" else Path(name).expanduser()
    if not (folder / _DESCRIPTION).is_file():
        raise ModelError(
            f"{folder} is not a model folder: it has no {_DESCRIPTION}",
            "name the `trained` folder that `dvc repro` or `dvc pull train` leaves.",
        )
    return folder


def load_model(folder: Path) -> Model:
    """Load onto the CPU, whatever device trained it."""
    try:
        description = read_json(folder / _DESCRIPTION)
        check_format_version(description["format_version"], FORMAT_VERSION, folder)
        tensors = load_file(folder / _WEIGHTS)
    except (ValueError, KeyError, SafetensorError) as error:
        raise StorageError(f"{folder} is damaged: {error}", "copy or pull it again.") from error
    stored = description["settings"]
    stored["views"] = dict.fromkeys(Views.model_fields, False) | stored["views"]  # Newer views.
    settings = validate_settings(stored, str(folder / _DESCRIPTION))
    table = KnowledgeTable.load(folder / TABLE_COPY)
    if settings.train.store == "adapter":
        model = new_model(settings, table, description["provenance"])
        load_trained(model.network, tensors)
    else:
        model = new_model(settings, table, description["provenance"], shape=folder / _ENCODER)
        model.network.load_state_dict({k: v.float() for k, v in tensors.items()}, assign=True)
    model.temperature, model.versions = description["temperature"], description["versions"]
    model.network.eval()
    return model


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
