"""Models on huggingface.co: which revision is meant, and a whole copy of it on this machine."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from cmvfuse.errors import ModelError
from cmvfuse.system.files import digest_path, sha256_of
from cmvfuse.system.progress import note

PINNED = {
    "FacebookAI/roberta-base": "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    "FacebookAI/roberta-large": "722cf37b1afa9454edce342e7895e588b6ff1d59",
    "google-bert/bert-base-uncased": "86b5e0934494bd15c9632b12f734a8a67f723594",
    "google-t5/t5-small": "df1b051c49625cf57a3d0d8d3863ed4d13564fe4",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
}
"""The commits that the bundled weights and the recipes rest on."""

_CONFIG_AND_TOKENIZER = ["*.json", "*.txt", "*.model", "*.codes"]
_WEIGHTS_BY_PREFERENCE = ("model*.safetensors", "pytorch_model*.bin")
_SHA256 = re.compile(r"[0-9a-f]{64}")
_LONGEST_WAIT = 86_400
"""In seconds. Company mirrors have users set a wait of years, which overflows a socket's timer."""

_verified: set[Path] = set()


def is_commit(revision: str) -> bool:
    return bool(re.fullmatch(r"[0-9a-f]{40}", revision))


def with_revision(name: str) -> str:
    """`NAME@COMMIT`: the pinned commit, or else the one first downloaded here. A folder stays."""
    repository, _, revision = name.partition("@")
    revision = revision or PINNED.get(name, "main")
    if Path(name).exists():
        return name
    if is_commit(revision):
        return f"{repository}@{revision}"
    from huggingface_hub import resolve_revision
    from huggingface_hub.errors import RevisionResolutionError

    with suppress(RevisionResolutionError, ValueError):
        found = resolve_revision(repository, revision=revision, local_files_only=True)
        return f"{repository}@{found.resolved}"
    with _explaining(repository, revision):
        return f"{repository}@{resolve_revision(repository, revision=revision).resolved}"


def content_id(name: str) -> str:
    """What changes when a model does: a hub model's commit, or a hash of a folder's files."""
    return digest_path(Path(name)) if Path(name).exists() else with_revision(name).partition("@")[2]


def model_folder(name: str, *, weights: bool) -> Path:
    """A folder as it is, or a hub model's files. Only those that are not yet here are fetched."""
    if Path(name).exists():
        return Path(name)
    name, _, revision = with_revision(name).partition("@")
    with _explaining(name, revision):
        folder = _download(name, revision, _CONFIG_AND_TOKENIZER)
        for pattern in _WEIGHTS_BY_PREFERENCE if weights else ():
            _download(name, revision, [pattern, "config.json"])
            for path in filter(_is_damaged, folder.glob(pattern)):
                note(f"{path} is damaged, and is downloaded again.")
                _download(name, revision, [path.name], force=True)
            if any(folder.glob(pattern)):
                break
    return folder


def _download(name: str, revision: str, files: list[str], *, force: bool = False) -> Path:
    """The library keeps each commit's list of files, so a whole copy costs no request."""
    from huggingface_hub import constants, snapshot_download
    from huggingface_hub.utils import tqdm

    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, _LONGEST_WAIT)

    class SlowDownloadBar(tqdm):
        def __init__(self, *arguments: object, **options: object) -> None:
            super().__init__(*arguments, **options | {"disable": None, "delay": 1})

    return Path(
        snapshot_download(
            name,
            revision=revision,
            allow_patterns=files,
            ignore_patterns="*/*",
            force_download=force,
            tqdm_class=SlowDownloadBar,
        )
    )


def _is_damaged(path: Path) -> bool:
    """The cache names a file of weights by its SHA-256."""
    blob = path.resolve()
    if blob not in _verified and _SHA256.fullmatch(blob.name) and sha256_of(blob) != blob.name:
        return True
    _verified.add(blob)
    return False


@contextmanager
def _explaining(name: str, revision: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The hub's client lets its HTTP library's exceptions through.
        command, cause = f"hf download {name} --revision {revision}", str(error).partition("\n")[0]
        raise ModelError(
            f"the model {name} cannot be downloaded: {cause}",
            f"check the name and the network, and run this again; or run `{command}` where "
            "huggingface.co can be reached, and copy that cache here.",
        ) from error
