"""Downloading a file."""

import http.client
import shutil
import urllib.request
from pathlib import Path

from cmvfuse.system.progress import note

_TIMEOUT_SECONDS = 30

FETCH_ERRORS = (OSError, http.client.HTTPException)


def fetch(url: str, path: Path) -> None:
    """The caller checks the content: a server can end a download early without a word."""
    note(f"downloading {url}")
    with urllib.request.urlopen(url, timeout=_TIMEOUT_SECONDS) as response, path.open("wb") as file:
        shutil.copyfileobj(response, file)
