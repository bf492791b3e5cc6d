"""BERT's and RoBERTa's tokenizers, without the seconds that importing transformers takes."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

from cmvfuse.nn.hub import PINNED, model_folder, with_revision
from cmvfuse.nn.pretrained import load_tokenizer
from cmvfuse.system.files import read_json

_ROLES = ("pad", "unk", "cls", "sep", "mask")
_SPECIAL_TOKENS = {
    "BertTokenizer": ("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"),
    "RobertaTokenizer": ("<pad>", "<unk>", "<s>", "</s>", "<mask>"),
}
_CLASSES = {"bert": "BertTokenizer", "roberta": "RobertaTokenizer"}


class PlainTokenizer:
    """Those attributes of transformers' tokenizers that we read."""

    is_fast = True

    def __init__(self, folder: Path) -> None:
        config = read_json(folder / "tokenizer_config.json")
        kind = config.get("tokenizer_class")
        usual = _SPECIAL_TOKENS[kind or _CLASSES[read_json(folder / "config.json")["model_type"]]]
        self.backend_tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.all_special_ids = [
            self.backend_tokenizer.token_to_id(config.get(f"{role}_token", token))
            for role, token in zip(_ROLES, usual, strict=True)
        ]
        self.pad_token_id, self.unk_token_id, *others = self.all_special_ids
        self.cls_token_id, self.sep_token_id, self.mask_token_id = others
        self.model_max_length = config["model_max_length"]
        if None in self.all_special_ids or self.backend_tokenizer.get_vocab_size() <= len(_ROLES):
            raise ValueError("the vocabulary is not whole")


def load_tokenizer_quickly(name: str, *, saved_by_us: bool = False) -> Any:
    """transformers may overrule a `tokenizer.json`, but not one that it wrote, or a pinned one."""
    repository, _, revision = with_revision(name).partition("@")
    if saved_by_us or PINNED.get(repository) == revision:
        folder = model_folder(name, weights=False)
        with suppress(Exception):  # `tokenizers` raises no narrower kind.
            return PlainTokenizer(folder)
    return load_tokenizer(name)
