"""SetFit's ABSA route on MiniLM beside `small`: both find the aspects, and then judge them.

Run it where `setfit` and spaCy's `en_core_web_sm` are installed beside cmvfuse. Only SetFit's heads
are trained, since tuning its two encoders would not change their cost.
"""

import json
import tempfile
from functools import partial

import typer
from datasets import Dataset
from setfit import AbsaModel, AbsaTrainer, TrainingArguments

import cmvfuse
from benchmarks.speed.bench import rest14
from benchmarks.speed.clock import Clock

_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_TRAINING_TEXTS = 100


def main(model: str = "small", spacy_model: str = "en_core_web_sm", cpu_time: bool = False) -> None:
    ours = cmvfuse.load(model)
    theirs = AbsaModel.from_pretrained(_ENCODER, _ENCODER, spacy_model=spacy_model)
    examples = [
        {"text": text.text, "span": aspect.term, "label": aspect.polarity, "ordinal": 0}
        for text in rest14("train")[:_TRAINING_TEXTS]
        for aspect in text.aspects
    ]
    with tempfile.TemporaryDirectory() as folder:
        one_step = TrainingArguments(folder, max_steps=1, report_to="none", save_strategy="no")
        AbsaTrainer(theirs, one_step, train_dataset=Dataset.from_list(examples)).train()
    texts, clock, rates = [text.text for text in rest14("test")], Clock(cpu_time), {}
    for who, predict in (("SetFit", theirs.predict), (model, ours.predict)):
        predict(texts[:32])
        rates[who] = round(len(texts) / clock.seconds(partial(predict, texts)), 1)
    print(json.dumps({"texts_per_second": rates}))


if __name__ == "__main__":
    typer.run(main)
