"""How each parser is trained. All three learn every task, and keep one.

These are the bundled models' recipes: minutes of one CPU core, and far from convergence.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    task: str
    shares: dict[str, float]
    """How often, on average, an epoch shows a sentence of each source."""
    epochs: float
    batch_pieces: int
    learning_rate: float = 8e-4
    word_masking: float = 0.05
    consistency: float = 0.0
    """The weight of the averaged model's guesses, where a sentence lacks the task's annotation."""
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    rank: int = 96
    seed: int = 1


RECIPES = {
    recipe.task: recipe
    for recipe in (
        Recipe(
            "dependency",
            {"ewt": 1, "mctb": 0.4, "masc": 0.4, "gum": 0.3, "reviews": 0.2, "raw_reviews": 0.25},
            epochs=1.79,
            batch_pieces=1000,
        ),
        Recipe(
            "constituency",
            {"ewt": 0.4, "mctb": 1.6, "masc": 1, "gum": 0.6, "reviews": 0.7, "raw_reviews": 0.2},
            epochs=1.24,
            batch_pieces=800,
        ),
        Recipe(
            "amr_direct",
            {
                "ewt": 0.08,
                "mctb": 0.08,
                "masc": 0.03,
                "gum": 0.01,
                "reviews": 1,
                "raw_reviews": 0.15,
            },
            epochs=4.77,
            batch_pieces=700,
            word_masking=0.12,
            consistency=1.0,
        ),
    )
}
