"""The table of views. Settings, stages, shards, batches and the network all follow from it.

A row names the view's code on each side, as `module:name`, so that neither side imports the other.
"""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class View:
    name: str
    """Its key under `views` and `network.layers` in `params.yaml`."""
    label: str
    """What the report calls it."""
    stages: dict[str, str] = field(default_factory=dict)
    """The pipeline's side: each `SentenceStage` by its name, in the order that they run."""
    graph: str | None = None
    """The model's side: the `Graph` that reads its columns of the shards."""
    layers: int = 0
    """The default depth of its GCN. Without layers it has none."""


VIEWS = (
    View(
        "amr",
        "AMR",
        stages={
            "parse_amr": "cmvfuse.pipeline.amr.stage:STAGE",
            "align_amr": "cmvfuse.pipeline.amr.alignment.stage:STAGE",
        },
        graph="cmvfuse.model.data.graphs:AmrGraph",
        layers=1,
    ),
    View(
        "dependency",
        "dependencies",
        stages={"parse_dependency": "cmvfuse.pipeline.syntax.stages:DEPENDENCY"},
        graph="cmvfuse.model.data.graphs:DependencyGraph",
        layers=2,
    ),
    View(
        "constituency",
        "constituents",
        stages={"parse_constituency": "cmvfuse.pipeline.syntax.stages:CONSTITUENCY"},
        graph="cmvfuse.model.data.graphs:ConstituencyGraph",
        layers=2,
    ),
    View("semantic", "attention", layers=1),  # The network learns its graph (Eq 4).
    View(
        "knowledge",  # A vector for each word, and no graph.
        "knowledge",
        stages={"lookup_knowledge": "cmvfuse.pipeline.knowledge.stage:STAGE"},
    ),
)

VIEW_OF_STAGE = {stage: view for view in VIEWS for stage in view.stages}
