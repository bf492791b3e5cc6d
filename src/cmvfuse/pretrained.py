"""Loading Hugging Face models, and changing their layers."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from torch import nn

from cmvfuse.errors import ModelError
from cmvfuse.heap import limit_kernel_cache

Layer = TypeVar("Layer", bound=nn.Module)


def load_pretrained(loader: Any, name: str, **options: Any) -> Any:
    """Call `loader.from_pretrained`, asking the network only for what is not yet downloaded."""
    # Or transformers fetches compiled kernels from the hub for a GPU, and runs them.
    os.environ.setdefault("USE_HUB_KERNELS", "NO")
    limit_kernel_cache()
    from huggingface_hub import try_to_load_from_cache
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    # Given a name, transformers asks the hub about adapters even with `local_files_only`.
    with suppress(OSError, ValueError):
        config = None if Path(name).exists() else try_to_load_from_cache(name, "config.json")
        if isinstance(config, str):
            return loader.from_pretrained(Path(config).parent, **options)
    try:
        return loader.from_pretrained(name, **options)
    except (OSError, ValueError) as error:
        raise ModelError(
            f"the model {name} cannot be loaded: {str(error).splitlines()[0]}",
            f"check the name; or run `hf download {name}` where huggingface.co can be reached, "
            "and copy that cache here.",
        ) from error


def replace_layers(model: nn.Module, kind: type[Layer], make: Callable[[Layer], nn.Module]) -> None:
    """Put `make(layer)` in the place of each layer of exactly this type."""
    for parent in list(model.modules()):
        for name, child in parent.named_children():
            if type(child) is kind:
                setattr(parent, name, make(child))
