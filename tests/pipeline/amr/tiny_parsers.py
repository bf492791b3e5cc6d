"""Small checkpoints in the released formats, taught three sentences by heart."""

import json

import torch
from tokenizers import ByteLevelBPETokenizer
from transformers import (
    BartConfig,
    BartForConditionalGeneration,
    BartTokenizer,
    T5Config,
    T5ForConditionalGeneration,
    T5Tokenizer,
)

from cmvfuse.pipeline.amr.backends.amrlib_notation import serialise

GRAPHS = {
    "Great food !": "(f / food :mod (g / great))",
    "I want to go": "(w / want-01 :ARG0 (i / i) :ARG1 (g / go-02 :ARG0 i))",
    "We did not like Nobu at all , sorry to say": (
        '(l / like-01 :polarity - :ARG0 (w / we) :ARG1 (n / name :op1 "Nobu"))'
    ),
}
POINTED = [
    "( <pointer:0> food :mod ( <pointer:1> great ) )",
    "( <pointer:0> want-01 :ARG0 ( <pointer:1> i ) :ARG1 ( <pointer:2> go-02 :ARG0 <pointer:1> ) )",
    "( <pointer:0> like-01 :polarity - :ARG0 ( <pointer:1> we ) "
    ":ARG1 ( <pointer:2> name :op1 <lit> Nobu </lit> ) )",
]
_BART_MARKS = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]


def _teach(model, sources, targets, start):
    pad, end = model.config.pad_token_id, targets[0][-1]

    def padded(rows, value):
        return torch.tensor([row + [value] * (max(map(len, rows)) - len(row)) for row in rows])

    inputs, labels = padded(sources, pad), padded(targets, -100)
    shifted = padded([[start, *target[:-1]] for target in targets], pad)
    optimizer = torch.optim.Adam(model.parameters(), 3e-3, fused=True)
    for _ in range(600):
        output = model(inputs, inputs != pad, decoder_input_ids=shifted, labels=labels)
        # An early end must rank low, or short beams finish first and stop the search.
        rivals = (output.logits[..., end] - output.logits.mean(dim=-1)).relu()
        loss = output.loss + rivals[(labels >= 0) & (labels != end)].mean()
        if loss < 0.01:
            return
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
    raise AssertionError(f"the checkpoint did not learn its sentences: loss {loss}")


def _bart(size):
    torch.manual_seed(0)
    shape = {"layers": 1, "attention_heads": 2, "ffn_dim": 64}
    sides = {f"{side}_{key}": n for side in ("encoder", "decoder") for key, n in shape.items()}
    config = BartConfig(
        vocab_size=size, d_model=64, dropout=0, max_position_embeddings=128, **sides
    )
    return BartForConditionalGeneration(config)


def _save_as_released(model, folder):
    """Pickled weights, and the decoding settings that bart-base hands down to its offspring."""
    model.save_pretrained(folder)
    (folder / "model.safetensors").unlink()
    (folder / "generation_config.json").unlink()
    torch.save(model.state_dict(), folder / "pytorch_model.bin")
    edit_config(folder, no_repeat_ngram_size=3, forced_eos_token_id=2, num_beams=4)


def edit_config(folder, **changes):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def amrlib_options(tokenizer, max_in_len=40, max_out_len=100):
    options = {"max_in_len": max_in_len, "max_out_len": max_out_len}
    return {"parse_amr": {"model_name_or_path": str(tokenizer), **options}}


def _byte_pairs(folder, texts):
    trainer = ByteLevelBPETokenizer()
    trainer.train_from_iterator(texts, 330, 1, show_progress=False, special_tokens=_BART_MARKS)
    folder.mkdir(exist_ok=True)
    trainer.save_model(str(folder))
    return BartTokenizer.from_pretrained(folder)


def _teach_amrlib(model, tokenizer, name):
    targets = tokenizer([serialise(graph) for graph in GRAPHS.values()]).input_ids
    _teach(model, tokenizer(list(GRAPHS)).input_ids, targets, model.config.decoder_start_token_id)
    model.config.task_specific_params = amrlib_options(name)


def make_amrlib_t5(folder):
    words = sorted(set(" ".join([*GRAPHS, *map(serialise, GRAPHS.values())]).split()))
    pieces = ["<pad>", "</s>", "<unk>", *(f"▁{word}" for word in words)]
    tokenizer = T5Tokenizer(vocab=[(piece, -1.0) for piece in pieces], extra_ids=0)
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    config = T5Config(
        vocab_size=len(tokenizer),
        **{"d_model": 64, "d_kv": 16, "d_ff": 64, "num_layers": 2, "num_heads": 2},
        dropout_rate=0,
        decoder_start_token_id=0,
    )
    model = T5ForConditionalGeneration(config)
    _teach_amrlib(model, tokenizer, folder)
    model.save_pretrained(folder)


def make_amrlib_bart(folder):
    base = folder.with_name(f"{folder.name}-base")
    tokenizer = _byte_pairs(base, [*GRAPHS, *map(serialise, GRAPHS.values())])
    tokenizer.save_pretrained(base)
    model = _bart(len(tokenizer))
    _teach_amrlib(model, tokenizer, base)
    _save_as_released(model, folder)


def make_amrbart(folder):
    tokenizer = _byte_pairs(folder, [f" {sentence}" for sentence in GRAPHS])
    vocabulary = json.loads((folder / "vocab.json").read_text())
    graph_words = [word for graph in POINTED for word in graph.split() if word != "Nobu"]
    for token in (*(f"Ġ{word}" for word in graph_words), "<AMR>", "</AMR>"):
        vocabulary.setdefault(token, len(vocabulary))
    (folder / "vocab.json").write_text(json.dumps(vocabulary))

    def ids(word):
        if f"Ġ{word}" in vocabulary:
            return [vocabulary[f"Ġ{word}"]]
        return tokenizer(f" {word}", add_special_tokens=False).input_ids

    start, end = vocabulary["<AMR>"], vocabulary["</AMR>"]
    sources = [
        [*tokenizer(f" {text}").input_ids, start, vocabulary["<mask>"], end] for text in GRAPHS
    ]
    targets = [[*(i for word in graph.split() for i in ids(word)), end] for graph in POINTED]
    model = _bart(len(vocabulary))
    _teach(model, sources, targets, start)
    _save_as_released(model, folder)
    return sources
