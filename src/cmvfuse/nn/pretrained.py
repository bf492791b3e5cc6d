"""Loading Hugging Face models, and changing their layers."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from safetensors import SafetensorError
from torch import nn

from cmvfuse.errors import ModelError
from cmvfuse.nn.hub import model_folder
from cmvfuse.system.process import environment_defaults

_NO_BAR = {"disable": True}
_NEVER_READ = ("pooler.", "final_logits_bias")
_EMPTY_VOCABULARY = 1
"""The tokenizer that transformers makes from no files has special tokens, and at most `▁`."""


class EmptyTokenizerError(ModelError):
    """A tokenizer that would read every word as unknown."""


def load_transformer(loader: Any, name: str, **options: Any) -> Any:
    """A model with all its weights. transformers would draw those that are missing at random."""
    folder = model_folder(name, weights=True)
    with _loading(name):
        model, report = loader.from_pretrained(
            folder, output_loading_info=True, trust_remote_code=False, **options
        )
    missing = [key for key in report["missing_keys"] if not key.startswith(_NEVER_READ)]
    if missing:
        raise ModelError(f"{name} lacks weights, such as {min(missing)}", "get the model again.")
    return model


def load_config(name: str) -> Any:
    from transformers import AutoConfig

    folder = model_folder(name, weights=False)
    with _loading(name):
        return AutoConfig.from_pretrained(folder, trust_remote_code=False)


def load_tokenizer(name: str) -> Any:
    from transformers import AutoTokenizer

    folder = model_folder(name, weights=False)
    with _loading(name):
        tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    if len(tokenizer.get_vocab().keys() - tokenizer.get_added_vocab().keys()) <= _EMPTY_VOCABULARY:
        raise EmptyTokenizerError(
            f"the tokenizer of {name} has no vocabulary", "get its tokenizer's files again."
        )
    return tokenizer


@contextmanager
def _loading(name: str) -> Iterator[None]:
    """Load quietly, and leave the library's logging as the caller had it."""
    from transformers.utils import logging

    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    hook = logging.set_tqdm_hook(lambda bar, given, options: bar(*given, **options | _NO_BAR))
    try:
        # Or transformers may fetch compiled kernels from the hub for a GPU, and run them.
        with environment_defaults(USE_HUB_KERNELS="NO"):
            yield
    except (OSError, ValueError, ImportError, SafetensorError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise ModelError(
            f"the model {name} cannot be loaded: {cause}", "check that its files are all there."
        ) from error
    finally:
        logging.set_verbosity(verbosity)
        logging.set_tqdm_hook(hook)


def replace_layers[Layer: nn.Module](
    model: nn.Module, kind: type[Layer], make: Callable[[Layer], nn.Module]
) -> None:
    """Put `make(layer)` in the place of each layer of exactly this type."""
    for parent in list(model.modules()):
        for name, child in parent.named_children():
            if type(child) is kind:
                setattr(parent, name, make(child))
