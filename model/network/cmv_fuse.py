"""The whole network: encoder, four GCNs, knowledge, fusion, and the heads."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from cmvfuse.model.data.batch import Batch
from cmvfuse.model.network.dropout import Dropout
from cmvfuse.model.network.encoder import WordEncoder
from cmvfuse.model.network.fusion import ConcatFusion, HierarchicalFusion
from cmvfuse.model.network.graphs import (
    Gcn,
    RoleWeights,
    SemanticAttention,
    identity_like,
    semantic_adjacency,
)
from cmvfuse.model.network.opinions import Choose, OpinionHead
from cmvfuse.model.network.types import PairTypes, WordTypes
from cmvfuse.nn.hardware import without_cudnn_attention
from cmvfuse.settings.training import NetworkSettings, Views
from cmvfuse.views import VIEWS


@dataclass
class Output:
    word_logits: Tensor
    """(batch, words, polarities). The classifier is linear, so an aspect's are its words' mean."""
    tag_logits: Tensor | None
    """(batch, words, tags), if the network extracts aspects."""
    opinion_logits: Tensor | None
    """(batch, words, tags), if it finds opinions."""
    link_logits: Tensor | None
    """(batch, words + 1, words, 1 + polarities), likewise: see `OpinionHead`."""
    words: Tensor
    """(batch, words, width): the encoder's vectors at the network's width."""
    views: dict[str, Tensor]
    """(batch, words, width): each GCN's output, and the projected knowledge vectors."""
    attention: Tensor | None
    """(batch, words, words): Eq 4, before its diagonal is set."""
    gates: dict[str, Tensor]


class CmvFuse(nn.Module):
    knowledge_vectors: Tensor

    def __init__(
        self,
        pretrained: Any,
        settings: NetworkSettings,
        views: Views,
        knowledge: np.ndarray,
        classes: int,
    ) -> None:
        super().__init__()
        self.settings, self.views = settings, views
        self.encoder = WordEncoder(pretrained)
        wide, width, heads = self.encoder.width, settings.width, settings.heads
        self.dropout = Dropout()
        self.gcns = nn.ModuleDict(
            {
                view: Gcn(width=width, layers=layers, residual=settings.residual)
                for view, layers in settings.layers
                if getattr(views, view)
            }
        )
        hierarchical = settings.fusion == "hierarchical"
        narrows = wide != width and (hierarchical or len(self.gcns) > 0)
        self.narrow = nn.Linear(wide, width) if narrows else nn.Identity()
        if views.amr:
            self.role_weights = RoleWeights()
        if views.semantic:
            self.semantic_attention = SemanticAttention(width=width, heads=heads)
        if views.knowledge:
            # Row -1, of zeros, serves the words without a vector.
            table = torch.from_numpy(np.pad(knowledge, ((0, 1), (0, 0))))
            self.register_buffer("knowledge_vectors", table, persistent=False)
            self.widen_knowledge = nn.Linear(knowledge.shape[1], width, bias=False)
            nn.init.normal_(self.widen_knowledge.weight, std=0.1 / knowledge.shape[1] ** 0.5)
        typed = [v.name for v in VIEWS if v.graph and getattr(views, v.name) and settings.typed]
        self.word_types = nn.ModuleDict({view: WordTypes(width=width) for view in typed})
        wants_pairs = settings.opinions or (settings.typed and hierarchical)
        self.pair_types = PairTypes(typed) if wants_pairs else None
        self.fusion = (
            HierarchicalFusion(
                views, encoder_width=wide, width=width, heads=heads, typed=settings.typed
            )
            if hierarchical
            else ConcatFusion(views, encoder_width=wide, width=width)
        )
        self.classifier = nn.Linear(self.fusion.width, classes)
        tagged = wide + self.fusion.width * settings.typed
        self.tagger = nn.Linear(tagged, 3) if settings.extract_aspects else None
        self.opinion_head = (
            OpinionHead(width=tagged, classes=classes) if settings.opinions else None
        )

    def forward(self, batch: Batch, choose: Choose | None = None) -> Output:
        with without_cudnn_attention():
            return self.fuse(self.encoder(batch), batch, choose=choose)

    def fuse(
        self,
        encoded: Tensor,
        batch: Batch,
        *,
        without: str | None = None,
        choose: Choose | None = None,
    ) -> Output:
        """Everything after the encoder. `without` names a view to strip of its edges or vectors."""
        encoded = self.dropout(encoded)
        words = self.narrow(encoded)
        graphs, attention = dict(batch.graphs), None
        if self.views.amr:
            graphs["amr"] = self.role_weights(graphs["amr"])
        if self.views.semantic:
            attention = self.semantic_attention(words, batch.word_mask)
            top_k = self.settings.semantic_top_k
            graphs["semantic"] = semantic_adjacency(attention, top_k=top_k)
        if without in graphs:
            graphs[without] = graphs[without] * identity_like(graphs[without])
        inputs = dict.fromkeys(self.gcns, words)
        for view, types in batch.word_types.items():
            inputs[view] = words + self.word_types[view](types) * (view != without)
        views = {view: gcn(inputs[view], graphs[view]) for view, gcn in self.gcns.items()}
        paths = {view: ids for view, ids in batch.paths.items() if view != without}
        pairs = None if self.pair_types is None else self.pair_types(paths, batch.word_mask)

        rows = batch.knowledge_rows
        if without == "knowledge":
            rows = torch.full_like(rows, -1)
        if self.views.knowledge:
            vectors = self.look_up(rows)
            views["knowledge"] = self.widen_knowledge(vectors * vectors.shape[-1] ** 0.5)
        fused = self.fusion(encoded, words, views, batch.word_mask, rows >= 0, pairs)
        final = self.dropout(fused.states)
        tagged = torch.cat([encoded, final], dim=-1) if self.settings.typed else encoded
        verdicts, opinions, links = self.classifier(final).float(), None, None
        if self.opinion_head is not None:
            opinions, links = self.opinion_head(tagged, pairs, verdicts, choose)
        return Output(
            word_logits=verdicts,
            tag_logits=None if self.tagger is None else self.tagger(tagged).float(),
            opinion_logits=opinions,
            link_logits=links,
            words=words,
            views=views,
            attention=attention,
            gates=fused.gates,
        )

    def look_up(self, rows: Tensor) -> Tensor:
        """The knowledge vectors of these rows, of length 1, or zero for row -1."""
        return nn.functional.normalize(self.knowledge_vectors[rows].float(), dim=-1)
