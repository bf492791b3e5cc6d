"""How the parser is trained. The defaults made the bundled one."""

from dataclasses import dataclass, field

_ANNOTATED = {"ewt": 1.2, "mctb": 1.2, "masc": 0.6, "gum": 0.3, "reviews": 1.5}
_TAUGHT = {
    "ewt": 2.5,
    "mctb": 2.5,
    "masc": 1.2,
    "gum": 1,
    "reviews": 2,
    "raw_reviews": 2,
    "amazon": 1,
}


@dataclass(frozen=True)
class Recipe:
    shares: dict[str, float] = field(default_factory=_TAUGHT.copy)
    """How often, on average, an epoch shows a sentence of each source."""
    steps: int = 4000
    batch_pieces: int = 8000
    learning_rate: float = 1.5e-3
    word_masking: float = 0.05
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    rank: int = 128
    seed: int = 1


TEACHER = Recipe(
    shares=_ANNOTATED,
    steps=1300,
    batch_pieces=4000,
    learning_rate=5e-4,
    encoder="FacebookAI/roberta-large",
    rank=32,
)
"""A large parser, which learns from the annotated sentences and then parses all the others."""
