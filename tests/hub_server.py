"""As much of huggingface.co as its client needs to download a model, on loopback."""

import hashlib
import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        match = re.fullmatch(
            r"(?:/api/models)?/([^/]+/[^/?]+)(?:/(revision|tree|resolve)/([^/?]+))?/?([^?]*).*",
            self.path,
        )
        name, action, revision, file = match.groups()
        commits = self.server.models.get(name, {})
        commit = list(commits)[-1] if commits and revision in (None, "main") else revision
        files = commits.get(commit)
        if files is None or (file and (file not in files or file in self.server.withheld)):
            self.answer(b"", status=403 if files else 404)
        elif action == "resolve":
            etag = hashlib.sha256(files[file]).hexdigest()
            self.answer(files[file], ETag=f'"{etag}"', **{"X-Repo-Commit": commit})
        elif action == "tree":
            listed = [
                {"type": "file", "path": path, "size": len(content), "oid": "0" * 40}
                for path, content in files.items()
            ]
            self.answer(json.dumps(listed).encode())
        else:
            self.answer(json.dumps({"id": name, "sha": commit}).encode())

    do_HEAD = do_GET

    def answer(self, content, status=200, **headers):
        self.send_response(status)
        for header in (headers | {"Content-Length": len(content)}).items():
            self.send_header(*header)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(content)

    def log_message(self, *arguments):
        pass


class HubServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Hub)
        self.models, self.requests, self.withheld = {}, [], set()

    def publish(self, name, folder):
        """Add a commit, and return it."""
        files = {path.name: path.read_bytes() for path in sorted(folder.iterdir())}
        commit = hashlib.sha1(b"".join(files.values())).hexdigest()
        self.models.setdefault(name, {})[commit] = files
        return commit


@contextmanager
def serving_hub(cache):
    """Point the hub's client at an empty server, and at the empty folder `cache`."""
    import huggingface_hub.hf_api

    with HubServer() as server, pytest.MonkeyPatch.context() as patch:
        address = f"http://127.0.0.1:{server.server_port}"
        patch.setattr(constants, "ENDPOINT", address)
        patch.setattr(huggingface_hub.hf_api.api, "endpoint", address)
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        patch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        patch.setattr(constants, "HF_HUB_CACHE", str(cache))
        patch.setattr(constants, "HF_HUB_OFFLINE", False)
        patch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", constants.DEFAULT_ETAG_TIMEOUT)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
