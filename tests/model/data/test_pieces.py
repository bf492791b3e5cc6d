"""Words, split one by one, against what each tokenizer makes of their whole text."""

import json
import shutil
from pathlib import Path

import pytest

from cmvfuse.model.data.pieces import WordTokenizer
from cmvfuse.model.folder import load_model, save_model
from cmvfuse.nn.pretrained import load_tokenizer
from cmvfuse.system.files import read_json, write_json
from tests import tiny

WORDS = [" The", " soup", ",", " (", "very", " plain", ")", " was", " awful", ", and", " zip", "!"]
TEXT = "".join(WORDS)
FIRST_FORMAT = Path(__file__).parents[2] / "stored/model/1"


@pytest.fixture(scope="module")
def sentencepiece_only(tmp_path_factory):
    """A tokenizer's files as DeBERTa-v3 has them: no tokenizer.json."""
    from sentencepiece import SentencePieceTrainer

    folder = tmp_path_factory.mktemp("sentencepiece")
    marks = {"pad": "[PAD]", "bos": "[CLS]", "eos": "[SEP]", "unk": "[UNK]"}
    with (folder / "spm.model").open("wb") as file:
        SentencePieceTrainer.train(
            sentence_iterator=iter([TEXT, *tiny.WORDS]),
            model_writer=file,
            vocab_size=40,
            hard_vocab_limit=False,
            minloglevel=2,
            **{f"{name}_piece": mark for name, mark in marks.items()},
            **{f"{name}_id": number for number, name in enumerate(marks)},
        )
    (folder / "config.json").write_text(json.dumps({"model_type": "deberta-v2"}))
    return folder


def pieces(tokenizer):
    return tokenizer.split(WORDS)[0].tolist()


@pytest.mark.parametrize(
    "name",
    [
        "FacebookAI/roberta-base",
        "FacebookAI/xlm-roberta-base",
        "albert/albert-base-v2",
        "sentence-transformers/all-MiniLM-L6-v2",
    ],
)
def test_words_get_the_pieces_of_their_text(name):
    pretrained = load_tokenizer(name)
    tokenizer = WordTokenizer(pretrained, pair=True)
    frame, text = tokenizer.frame, pieces(tokenizer)
    assert [*frame.before, *text, *frame.between, *text, *frame.after] == (
        pretrained(TEXT, TEXT).input_ids
    )
    marks = [pretrained.pad_token, pretrained.sep_token]
    assert not {*tokenizer.split(marks)[0]} & {*pretrained.convert_tokens_to_ids(marks)}


def test_a_tokenizer_with_only_a_sentencepiece_model(sentencepiece_only):
    from sentencepiece import SentencePieceProcessor

    expected = SentencePieceProcessor(str(sentencepiece_only / "spm.model")).encode(TEXT)
    assert pieces(WordTokenizer(load_tokenizer(str(sentencepiece_only)), pair=False)) == expected


def test_a_tokenizer_written_in_python(tmp_path):
    """As BERTweet's and PhoBERT's are."""
    (tmp_path / "vocab.txt").write_text("a 1\nb 1\n")
    (tmp_path / "bpe.codes").write_text("a b 1\n")
    write_json(tmp_path / "tokenizer_config.json", {"tokenizer_class": "BertweetTokenizer"})
    pretrained = load_tokenizer(str(tmp_path))
    tokenizer = WordTokenizer(pretrained, pair=True)
    frame, (a, b) = tokenizer.frame, tokenizer.split([" a", " b"])[0]
    assert [*frame.before, a, *frame.between, b, *frame.after] == pretrained("a", "b").input_ids


def test_a_stored_model_keeps_the_pieces_that_it_learned_with(sentencepiece_only, tmp_path):
    old = shutil.copytree(FIRST_FORMAT, tmp_path / "old")
    pretrained = load_tokenizer(str(sentencepiece_only))
    pretrained.save_pretrained(old / "encoder")
    word_by_word = pretrained(WORDS, add_special_tokens=False).input_ids
    model = load_model(old)
    assert pieces(model.tokenizer) == [piece for word in word_by_word for piece in word]

    model.tokenizer = WordTokenizer(pretrained, pair=True)
    save_model(model, tmp_path / "new")
    assert read_json(tmp_path / "new/model.json")["exact_spaces"]
    whole = pretrained(TEXT, add_special_tokens=False).input_ids
    assert (
        pieces(load_model(tmp_path / "new").tokenizer) == whole != pieces(load_model(old).tokenizer)
    )
