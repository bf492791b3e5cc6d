"""The model that training begins from: a bare encoder, or a trained model."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import torch

from cmvfuse.errors import SettingsError
from cmvfuse.formats.knowledge_table import KnowledgeTable
from cmvfuse.formats.records import POLARITIES, sides
from cmvfuse.formats.shards import Provenance, provenance_of
from cmvfuse.model.data.opinions import has_opinions
from cmvfuse.model.folder import Model, find_model, load_model, new_model
from cmvfuse.model.network.cmv_fuse import CmvFuse
from cmvfuse.settings import Settings
from cmvfuse.system.progress import note
from cmvfuse.views import VIEW_OF_STAGE

_OPINIONS = ("none", "named", "all")


@dataclass
class ContinuedModel(Model):
    knew_opinions: bool = False
    """Whether it came with every kind of opinion that it is now to find."""


def starting_model(settings: Settings, table: KnowledgeTable, sentences: pa.Table) -> Model:
    provenance = provenance_of(sentences)
    # A head that has learned nothing would answer at random.
    marked = _marked_opinions(sentences) if settings.train.losses.tagger else "none"
    taught = min(settings.network.find_opinions, marked, key=_OPINIONS.index)
    network = settings.network.model_copy(update={"find_opinions": taught})
    # The shards know their classes, whatever a training machine's params.yaml says.
    classes = provenance.get("ingest", {}).get("settings", {}).get("classes", POLARITIES)
    ingest = settings.ingest.model_copy(update={"classes": tuple(classes)})
    settings = settings.model_copy(update={"network": network, "ingest": ingest})
    if settings.train.start_from is None:
        model = new_model(settings, table, provenance)
        model.network.encoder.check(model.tokenizer)
    else:
        model = _continued(settings, table, provenance)
    for stage, view in VIEW_OF_STAGE.items():
        was_off = stage not in provenance or provenance[stage]["identity"] == "off"
        if getattr(model.network.views, view.name) and was_off:
            raise SettingsError(
                f"the model uses the {view.name} view, but the shards were built without it",
                f"set views.{view.name} to true and run `dvc repro`.",
            )
    return model


def _marked_opinions(sentences: pa.Table) -> str:
    if not has_opinions(sentences):
        return "none"
    aspects = pc.struct_field(pc.list_flatten(sentences["opinions"]), "aspect_start")
    return "all" if aspects.null_count else "named"


def _continued(settings: Settings, table: KnowledgeTable, provenance: Provenance) -> Model:
    """The trained model's views and network replace those of `params.yaml`, but for its windows.

    It also gains the opinions that it could not find, if the data marks them.
    """
    earlier = load_model(find_model(settings.train.start_from), keep_adapters=True)
    _warn_of_other_inputs(earlier, settings, table)
    reading = settings.network.model_dump(include={"context", "max_length"})
    reading["find_opinions"] = max(
        settings.network.find_opinions, earlier.settings.network.find_opinions, key=_OPINIONS.index
    )
    shape, views = earlier.settings.network.model_copy(update=reading), earlier.settings.views
    # The shards hold rows of their own table; the network knows the earlier table's vectors.
    rows = {word: row for row, word in enumerate(earlier.table.words)}
    vectors = np.pad(earlier.table.vectors, ((0, 1), (0, 0)))
    table = replace(table, vectors=vectors[[rows.get(word, -1) for word in table.words]])
    encoder, classes = earlier.network.encoder.pretrained, settings.ingest.classes
    network = CmvFuse(encoder, shape, views, table.vectors, len(classes))
    network.load_state_dict(network.state_dict() | _weights_for(classes, earlier))
    train = settings.train.model_copy(update={"store": _store(settings, earlier)})
    if train.store == "adapter":  # It holds the weights that learn, so the same ones must.
        train = train.model_copy(update={"frozen_layers": earlier.settings.train.frozen_layers})
    return ContinuedModel(
        network,
        earlier.tokenizer,
        table,
        settings.model_copy(update={"network": shape, "views": views, "train": train}),
        provenance,
        earlier.temperature,
        encoder_revision=earlier.encoder_revision,
        knew_opinions=shape.find_opinions == earlier.settings.network.find_opinions,
    )


def _store(settings: Settings, earlier: Model) -> str:
    is_adapter = earlier.settings.train.store == "adapter"
    if settings.train.store == "adapter" and not is_adapter:
        raise SettingsError(
            f"{settings.train.start_from} is not an adapter, so what starts from it cannot be one",
            "set train.store to auto.",
        )
    return "adapter" if is_adapter and settings.train.store != "whole" else "whole"


def _warn_of_other_inputs(earlier: Model, settings: Settings, table: KnowledgeTable) -> None:
    used = [
        name for name, view in VIEW_OF_STAGE.items() if getattr(earlier.network.views, view.name)
    ]
    other = [
        name for name in used if getattr(earlier.settings, name, 0) != getattr(settings, name, 0)
    ]
    if earlier.network.views.knowledge and table.words != earlier.table.words:
        other.append("train_knowledge")
    if other:
        start = settings.train.start_from
        note(
            f"Warning: {start} was trained with other settings for {' and '.join(other)}, and may "
            f"do worse with these. `cmvfuse use RECIPE --start-from {start}` writes its own."
        )


def _weights_for(classes: tuple[str, ...], earlier: Model) -> dict[str, torch.Tensor]:
    """A class starts as the earlier one of its name, or else as the mean of those on its side."""
    weights = earlier.network.state_dict()
    if classes == earlier.classes:
        return weights
    old, new = sides(earlier.classes), sides(classes)
    same_name = torch.tensor([[(a, old[a]) == (b, new[b]) for a in old] for b in new])
    same_side = torch.tensor([[old[a] == new[b] for a in old] for b in new])
    kin = torch.where(same_name.any(dim=1, keepdim=True), same_name, same_side)
    kin = (kin | ~kin.any(dim=1, keepdim=True)).float()
    mix = kin / kin.sum(dim=1, keepdim=True)
    with_link = torch.block_diag(torch.ones(1, 1), mix)  # A link's own odds come first.
    heads = {"classifier": mix, "opinion_head.link": with_link, "opinion_head.alone": with_link}
    return {
        name: heads[head] @ value if (head := name.rpartition(".")[0]) in heads else value
        for name, value in weights.items()
    }
