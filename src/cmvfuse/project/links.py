"""The `link_models` stage: lets DVC watch the folders in `network.encoder` and `train.start_from`.

Either may be a name and no path, so `dvc.yaml` cannot list it. It lists a link in its place.
"""

import os
import shutil
from pathlib import Path

from cmvfuse.formats.layout import LINKS, READY_MODELS
from cmvfuse.settings import Settings


def model_folders(settings: Settings) -> dict[str, Path | None]:
    start = settings.train.start_from
    encoder = Path(settings.network.encoder)
    return {
        "encoder": encoder if start is None and encoder.exists() else None,
        "start_from": None if start in (None, *READY_MODELS) else Path(start or "").expanduser(),
    }


def run(settings: Settings) -> None:
    LINKS.mkdir(parents=True, exist_ok=True)
    for name, folder in model_folders(settings).items():
        link = LINKS / name
        if link.is_dir() and not link.is_symlink():  # A copy of the project has followed the link.
            shutil.rmtree(link)
        link.unlink(missing_ok=True)
        if folder and folder.exists():
            link.symlink_to(folder if folder.is_absolute() else os.path.relpath(folder, LINKS))
        else:
            link.write_text("The setting names no folder.\n")  # DVC warns of an empty file.
