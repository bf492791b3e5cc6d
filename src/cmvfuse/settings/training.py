"""The views, the network's shape, and how it is trained. `params.yaml` explains each key."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, create_model, model_validator

from cmvfuse.settings.base import Section
from cmvfuse.views import VIEWS


def _per_view(name: str, fields: dict[str, Any]) -> Any:
    return create_model(name, __base__=Section, __module__=__name__, **fields)


Views: Any = _per_view("Views", {view.name: (bool, True) for view in VIEWS})
Layers: Any = _per_view(
    "Layers", {view.name: (int, Field(view.layers, ge=1)) for view in VIEWS if view.layers}
)


class NetworkSettings(Section):
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    reads: Literal["pair", "sentence"] = "pair"
    context: Literal["text", "sentence"] = "text"
    max_length: int = Field(100, ge=16)
    name_emoji: bool = True
    adapter_rank: int = Field(0, ge=0)
    width: int = Field(128, ge=2)
    heads: int = Field(4, ge=1)
    layers: Layers = Layers()
    fusion: Literal["hierarchical", "concat"] = "hierarchical"
    residual: bool = True
    semantic_top_k: int = Field(0, ge=0)
    typed: bool = True
    root_layer: bool = False
    extract_aspects: bool = False
    find_opinions: Literal["all", "named", "none"] = "all"

    @property
    def opinions(self) -> bool:
        return self.extract_aspects and self.find_opinions != "none"

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.width % (2 * self.heads):
            raise ValueError("width must be a multiple of twice the number of heads")
        if self.extract_aspects and self.reads == "pair":
            raise ValueError("extract_aspects needs `reads: sentence`")
        return self


class LossSettings(Section):
    syn: float = Field(1.0, ge=0)
    amr: float = Field(0.5, ge=0)
    kg: float = Field(1.0, ge=0)
    beta: float = Field(0.05, ge=0)
    margin: float = Field(0.2, ge=0)
    delta: float = Field(10.0, gt=0)
    temperature: float = Field(1.0, gt=0)
    tagger: float = Field(1.0, ge=0)
    links: float = Field(4.0, gt=0)
    keep: float = Field(1.0, ge=0)


class TrainSettings(Section):
    start_from: str | None = None
    seed: int = 0
    epochs: int = Field(5, ge=1)
    batch_size: int = Field(16, ge=1)
    learning_rate: float = Field(1e-4, gt=0)
    adapter_learning_rate: float = Field(4e-4, gt=0)
    fusion_learning_rate: float = Field(5e-4, gt=0)
    label_learning_rate: float = Field(1e-2, gt=0)
    warmup_share: float = Field(0.1, ge=0, lt=1)
    weight_decay: float = Field(0.01, ge=0)
    dropout: float = Field(0.1, ge=0, lt=1)
    edge_dropout: float = Field(0.0, ge=0, lt=1)
    joined_share: float = Field(0.0, ge=0, le=1)
    masked_share: float = Field(0.0, ge=0, lt=1)
    frozen_layers: int = Field(0, ge=0)
    average_epochs: int = Field(1, ge=1)
    losses: LossSettings = LossSettings()
    side_sources: dict[str, Annotated[float, Field(gt=0, le=1)]] = Field(default_factory=dict)
    max_examples: int | None = Field(None, ge=1)
    random_graphs: bool = False
    watch_test: bool = False
    precision: Literal["auto", "fp32", "bf16"] = "auto"
    cuda_graphs: bool = True
    store: Literal["auto", "whole", "adapter"] = "auto"
