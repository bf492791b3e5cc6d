"""The settings of the stages up to the shards. `params.yaml` explains each key."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from cmvfuse.formats.records import CONFLICT, POLARITIES, sides
from cmvfuse.settings.base import OwnPath, Section

_AsWritten = Annotated[str, BeforeValidator(str)]
"""YAML reads the label in `0: negative` as a number."""

CHUNK_SENTENCES = 256
_MOST_CLASSES = 20


def _class_name(name: Any) -> str:
    if isinstance(name, bool | None):
        raise ValueError("YAML reads yes, no, on, off and null as values: put the name in quotes")
    name = str(name).strip()
    if not name or "|" in name or not name.isprintable():  # A bar separates a cell's opinions.
        raise ValueError("a class needs a name on one line, without a |")
    if name.lower() == CONFLICT:
        raise ValueError("a conflict is dropped: name it mixed, with `labels: {conflict: mixed}`")
    return name.lower() if name.lower() in POLARITIES else name


class IngestSettings(Section):
    encoding: str = "utf-8"
    columns: dict[str, str] = Field(default_factory=dict)
    """From a role to the column that plays it: `{text: Body}`."""
    classes: tuple[Annotated[str, BeforeValidator(_class_name)], ...] = POLARITIES
    """What the model learns to tell apart, from worst to best."""
    labels: dict[_AsWritten, _AsWritten] = Field(default_factory=dict)
    """From a label in the files to a class: `{0: negative, 1: positive}`."""
    skip_invalid: bool = False
    dev_share: float = Field(0.1, ge=0, lt=1)
    """The share of the training file's texts that become `dev`, if there is no such file."""
    test_share: float = Field(0.2, ge=0, lt=1)
    seed: int = 0
    pool: tuple[str, ...] = ()
    """Further data sets to train on."""
    extra_tests: tuple[str, ...] = ()
    """A benchmark's further tests, or data sets to be scored on without training on them."""

    @field_validator("classes")
    @classmethod
    def _form_a_scale(cls, classes: tuple[str, ...]) -> tuple[str, ...]:
        if not 2 <= len(classes) <= _MOST_CLASSES:
            raise ValueError(f"name from 2 to {_MOST_CLASSES} classes")
        if len({re.sub(r"[\s_]+", " ", name).casefold() for name in classes}) < len(classes):
            raise ValueError("two classes have the same name")
        for name, side in sides(classes).items():
            if name in POLARITIES and name != side:
                raise ValueError(f"list them from worst to best; here {name} would count as {side}")
        return classes

    @model_validator(mode="after")
    def _leaves_training_data(self) -> Self:
        if self.dev_share + self.test_share >= 1:
            raise ValueError("dev_share and test_share leave nothing to train on")
        return self


class SyntaxSettings(Section):
    """`path`, where it is set, takes the place of `model`."""

    model: str = "bundled"
    """`bundled`, or the name of a model that SuPar has released."""
    path: OwnPath = None
    """A SuPar checkpoint, a rebuilt model's folder, or parses made elsewhere."""


class AmrSettings(Section):
    backend: Literal["amrlib", "direct", "amrbart"] = "amrlib"
    model: str = "bundled"
    """`bundled` is the backend's own default; `amrbart` also takes a name on huggingface.co."""
    path: OwnPath = None
    """A model folder for the backend, or parses made elsewhere."""
    beams: int = Field(default=1, ge=1)
    """For `amrlib` and `amrbart`. With fewer than 4, a sentence that fails is retried with 4."""


class AlignerSettings(Section):
    path: OwnPath = None
    """A rebuilt aligner's folder."""


class KnowledgeSettings(Section):
    model: Literal["ready", "small"] | None = None
    """A ready model whose table is taken as it is, unless `path` is set."""
    path: OwnPath = None
    """Vectors as text, triples to train on, or a WordNet folder. WordNet 3.0 where unset."""
    dimensions: int = Field(32, ge=1, le=2048)
    """Of trained vectors. A file of vectors keeps its own."""
    epochs: int = Field(16, ge=1)
    seed: int = 0


class RunnerSettings(Section):
    """How the per-sentence stages run. It changes no output, so DVC does not watch it."""

    engine: Literal["local", "ray"] = "local"
    workers: int = Field(0, ge=0)
    """On Ray. 0 is one for each GPU or, without any, for each CPU."""
    chunk_sentences: int = Field(CHUNK_SENTENCES, ge=1)
    """How many sentences are parsed between two writes to the cache: the most that a kill costs."""
    max_failed_share: float = Field(0.05, ge=0, le=1)
