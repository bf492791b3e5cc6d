"""The lean encoder and tokenizer against transformers' own, and their quicker precisions."""

import pytest
import torch
from safetensors.torch import load_file, save_file
from torch import nn
from transformers import AutoConfig, AutoModel, AutoModelForMaskedLM

from cmvfuse.errors import ModelError, SettingsError
from cmvfuse.model.data.pieces import WordTokenizer
from cmvfuse.nn import bert as lean
from cmvfuse.nn import precision, prepacking
from cmvfuse.nn.int8 import AfterGeluLinear, CentredLinear, quantise
from cmvfuse.nn.pretrained import load_tokenizer
from cmvfuse.nn.tokenizer import PlainTokenizer, load_tokenizer_quickly
from tests import tiny

MINI_LM, ROBERTA = "sentence-transformers/all-MiniLM-L6-v2", "FacebookAI/roberta-base"
LENGTHS = [5, 5, 1, 9, 3]
CPU = torch.device("cpu")

needs_int8 = pytest.mark.skipif(not precision._has_fast_int8(CPU), reason="needs x86 with AVX2")


@pytest.fixture(autouse=True)
def _seeded_and_without_gradients():
    torch.manual_seed(0)
    with torch.no_grad():
        yield


def saved(folder, kind, loader=AutoModel):
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    model = loader.from_config(AutoConfig.for_model(kind, vocab_size=50, **sizes)).eval()
    for weight in model.parameters():
        weight.normal_(std=0.3)
    model.save_pretrained(folder)
    return model.base_model


def assert_equal_to(theirs, ours, tolerance=1e-5):
    pieces, segments = torch.randint(2, 50, [sum(LENGTHS)]), torch.randint(2, [sum(LENGTHS)])
    expected = [
        theirs(input_ids=ids[None], token_type_ids=types[None]).last_hidden_state[0]
        for ids, types in zip(pieces.split(LENGTHS), segments.split(LENGTHS), strict=True)
    ]
    states = ours(pieces, LENGTHS, segments).float()
    torch.testing.assert_close(states, torch.cat(expected), atol=tolerance, rtol=0)


@pytest.mark.parametrize("kind", ["bert", "roberta", "xlm-roberta", "camembert"])
def test_it_equals_transformers_on_each_sequence(tmp_path, monkeypatch, kind):
    theirs, ours = saved(tmp_path, kind, AutoModelForMaskedLM), lean.load_bert(str(tmp_path))
    assert_equal_to(theirs, ours)
    ours.join_projections()
    assert_equal_to(theirs, ours)
    monkeypatch.setattr(lean, "attention_in_runs", lambda runs: lean.attention_padded(runs, CPU))
    assert_equal_to(theirs, ours)  # As on a GPU.


@pytest.mark.gpu
@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
def test_a_gpu_gives_the_same(tmp_path):
    theirs, ours = saved(tmp_path, "roberta"), lean.load_bert(str(tmp_path)).cuda()
    assert_equal_to(
        theirs, lambda ids, sizes, types: ours(ids.cuda(), sizes, types.cuda()).cpu(), 1e-3
    )


def test_bf16_stays_close(tmp_path, monkeypatch):
    theirs, ours = saved(tmp_path, "bert"), lean.load_bert(str(tmp_path))
    if not prepacking.can_pack(CPU):
        monkeypatch.setattr(prepacking, "packed", torch.Tensor.detach)
    ours.join_projections()
    prepacking.prepack(ours.bfloat16())
    assert_equal_to(theirs, ours, 0.05)


def test_other_layouts_are_read_and_faults_explained(tmp_path):
    theirs, path = saved(tmp_path, "bert"), tmp_path / "model.safetensors"
    tensors = {name: value.clone() for name, value in load_file(path).items()}
    save_file({name: value for name, value in tensors.items() if "1.output" not in name}, path)
    with pytest.raises(ModelError, match="lacks weights"):
        lean.load_bert(str(tmp_path))
    path.unlink()
    torch.save(tensors, tmp_path / "pytorch_model.bin")
    assert_equal_to(theirs, lean.load_bert(str(tmp_path)))
    with pytest.raises(ModelError, match="not a BERT"):
        lean.load_bert(str(tiny.save_encoder(tmp_path / "other", "distilbert")))


@pytest.mark.parametrize("name", [MINI_LM, ROBERTA])
def test_the_plain_tokenizer_equals_transformers(name):
    plain, theirs = load_tokenizer_quickly(name), load_tokenizer(name)
    assert isinstance(plain, PlainTokenizer)
    for role in ("pad", "unk", "cls", "sep", "mask"):
        assert getattr(plain, f"{role}_token_id") == getattr(theirs, f"{role}_token_id")
    words = [" Café", "n't", " <s>", "[SEP]", " 😍", " 寿司", ",", " ÜBERgood", "<mask>"]
    expected = theirs(words, add_special_tokens=False, split_special_tokens=True)["input_ids"]
    ours = WordTokenizer(plain, pair=True)
    assert ours.split(words)[0].tolist() == [piece for word in expected for piece in word]
    (a,) = theirs("a", add_special_tokens=False)["input_ids"]
    frame = ours.frame
    assert [*frame.before, a, *frame.between, a, *frame.after] == theirs("a", "a")["input_ids"]


@needs_int8
@pytest.mark.parametrize("kind", [CentredLinear, AfterGeluLinear])
def test_the_largest_inputs_and_weights_do_not_saturate(kind):
    layer, states = nn.Linear(64, 32), torch.full((8, 64), 5.0)
    layer.weight.copy_(torch.tensor([[1.0], [-1.0]]).repeat(16, 64))
    rounded = kind(layer, torch.zeros(4, 64))
    torch.testing.assert_close(rounded(states.clone()), layer(states), rtol=0.01, atol=0)


@needs_int8
def test_int8_stays_close_and_ignores_its_batch():
    model, tokenizer = lean.load_bert(MINI_LM), load_tokenizer_quickly(MINI_LM).backend_tokenizer
    tokenizer.no_padding()
    texts = [
        "The tent is superb, but its zip is awful.",
        "Lovely",
        "My cat will not eat this food.",
    ]
    texts = [torch.tensor(tokenizer.encode(text).ids) for text in texts]
    together = torch.cat(texts), list(map(len, texts))
    exact = model(*together)
    model.join_projections()
    quantise(model, tokenizer)
    assert 0 < (model(*together) - exact).norm() < 0.07 * exact.norm()
    assert model(*together).equal(torch.cat([model(text, [len(text)]) for text in texts]))


@pytest.mark.parametrize(
    ("asked", "int8", "expected"),
    [
        ("", True, "int8"),
        ("", None, "bf16"),
        ("int8", None, "int8"),
        ("int8", False, "bf16"),
        ("bf16", True, "bf16"),
        ("fp32", True, "fp32"),
    ],
)
def test_int8_is_for_measured_models_or_on_request(monkeypatch, asked, int8, expected):
    monkeypatch.setattr(precision, "can_pack", lambda _: True)
    monkeypatch.setattr(precision, "_has_fast_int8", lambda _: True)
    monkeypatch.setenv("CMVFUSE_PRECISION", asked)
    assert precision.choose_precision(CPU, int8=int8) == expected
    monkeypatch.setenv("CMVFUSE_PRECISION", "int4")
    with pytest.raises(SettingsError, match="CMVFUSE_PRECISION is int4"):
        precision.choose_precision(CPU, int8=int8)
