"""Predictions made by hand, and the counts that a plain loop gives for them."""

import random
from collections import Counter

from cmvfuse import AspectPrediction, Prediction
from cmvfuse.formats.results import OpinionPrediction

WORDS = {"negative": "awful", "neutral": "so-so", "positive": "superb"}
THINGS = {"fit": "waist", "price": "cost", "delivery": "parcel", "other": "box"}


def review(*verdicts, id="1", lead="", language=None, **columns):
    """A sentence for each (theme, thing, words, polarity, probability). A thing may be None."""
    text, aspects, opinions = lead, [], []
    for theme, thing, words, polarity, chance in verdicts:
        text += " The " if thing else " Just "
        if thing:
            span = thing, len(text), len(text) + len(thing)
            aspects.append(AspectPrediction(*span, polarity, {polarity: chance}, None, theme))
            text += f"{thing} is "
        judged = len(aspects) - 1 if thing else None
        span = words, len(text), len(text) + len(words)
        opinions.append(OpinionPrediction(*span, polarity, chance, judged, theme))
        text += f"{words}."
    return Prediction(id, text, aspects, columns, language, opinions)


def shop(size, lead="Bought in a sale."):
    """Boots have more complaints about fit. Belts are few. Some reviews give no verdict."""
    draw = random.Random(0)
    reviews = []
    for number in range(size):
        product = "Belt" if number < 7 else draw.choice(["Boots", "Coat", "Hat"])
        kinds = [(draw.choice([*THINGS]), draw.choice([*WORDS])) for _ in range(draw.randint(1, 5))]
        kinds += [("fit", "negative")] * (product == "Boots" and draw.random() < 0.7)
        verdicts = [
            (theme, draw.choice([THINGS[theme], None]), WORDS[side], side, draw.choice([0.5, 0.9]))
            for theme, side in kinds
        ]
        columns = {"product": product, "date": f"{draw.randint(1, 28)}/{draw.randint(1, 6)}/2024"}
        if number % 50 == 10:
            reviews.append(review(id=f"r{number}", lead="No me gusta.", language="es", **columns))
        else:
            verdicts *= number % 40 != 11
            reviews.append(review(*verdicts, id=f"r{number}", lead=lead, **columns))
    return reviews


def kinds_of(prediction):
    return {(each.theme, each.polarity) for each in prediction.opinions}


def counted(predictions, **columns):
    chosen = (each for each in predictions if columns.items() <= each.columns.items())
    return Counter(kind for each in chosen for kind in kinds_of(each))


MARKUP = [
    "</script><script>document.title='ran'</script>",
    "<!--<script>",
    '"><img src=x><b id="made">&amp;{{7*7}}',
    "<r><t>rich</t></r>",
    "=1+1",
    "@SUM(A1)",
    "{=A1}",
    "mailto:nobody",
    "😍👍🏽 很好 \u2028 שלום",
]
