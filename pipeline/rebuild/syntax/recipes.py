"""How the parser is trained. The defaults made the bundled one."""

from dataclasses import dataclass, field

_SHARES = {"ewt": 1, "mctb": 1.2, "masc": 0.8, "gum": 0.5, "reviews": 1.3, "raw_reviews": 0.4}
_LATE = {"ewt": 1.2, "mctb": 1, "masc": 0.4, "gum": 0.15, "reviews": 1.8, "raw_reviews": 0.4}


@dataclass(frozen=True)
class Recipe:
    shares: dict[str, float] = field(default_factory=_SHARES.copy)
    """How often, on average, an epoch shows a sentence of each source."""
    late_shares: dict[str, float] = field(default_factory=_LATE.copy)
    """Constituents are the quickest to learn, so their sources then make room."""
    early_steps: int = 600
    """After these, `late_shares` hold, and the averaged model's AMR edges begin to teach."""
    steps: int = 2400
    batch_pieces: int = 1000
    learning_rate: float = 8e-4
    word_masking: float = 0.08
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    rank: int = 96
    seed: int = 1
