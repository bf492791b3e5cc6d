"""A real S3-compatible server on loopback."""

import json
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

BUCKET = "team"
KEY, SECRET = "dummy-key", "dummy-secret"
SERVICES = ("master", "volume", "filer", "s3")


def free_ports(count):
    with ExitStack() as stack:
        sockets = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [opened.getsockname()[1] for opened in sockets]


def seaweed_command(folder, ports):
    identity = {"name": "team", "actions": ["Admin"]}
    identity["credentials"] = [{"accessKey": KEY, "secretKey": SECRET}]
    (folder / "keys.json").write_text(json.dumps({"identities": [identity]}))
    options = {
        "dir": folder,
        "ip": "127.0.0.1",
        "ip.bind": "127.0.0.1",
        "master.telemetry": "false",
        "master.raftHashicorp": "true",  # It elects itself in seconds, not tens of them.
        "master.electionTimeout": "1s",
        "master.volumeSizeLimitMB": 16,
        "volume.max": 50,
        "volume.minFreeSpace": "10MiB",
        "s3": "true",
        "s3.config": folder / "keys.json",
        "s3.port.iceberg": 0,
    }
    return ["weed", "server", *(f"-{name}={value}" for name, value in (options | ports).items())]


def make_bucket(server, endpoint):
    """Wait until the server stores a file."""
    from botocore.config import Config
    from botocore.exceptions import BotoCoreError, ClientError
    from botocore.session import Session

    client = Session().create_client(
        "s3",
        "us-east-1",
        endpoint_url=endpoint,
        aws_access_key_id=KEY,
        aws_secret_access_key=SECRET,
        config=Config(retries={"total_max_attempts": 1}, proxies={}),
    )
    deadline = time.monotonic() + 180
    while True:
        try:
            if not client.list_buckets()["Buckets"]:
                client.create_bucket(Bucket=BUCKET)
            return client.put_object(Bucket=BUCKET, Key="ready", Body=b"yes")
        except BotoCoreError, ClientError:
            if server.poll() is not None or time.monotonic() > deadline:
                raise
            time.sleep(0.3)


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    """The environment variables that lead to the server's bucket, or None without seaweedfs."""
    if not shutil.which("weed"):
        yield None
        return
    folder = tmp_path_factory.mktemp("s3")
    names = [f"{service}.{port}" for service in SERVICES for port in ("port", "port.grpc")]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    endpoint = f"http://127.0.0.1:{ports['s3.port']}"
    with (
        (folder / "server.log").open("w") as log,
        subprocess.Popen(
            seaweed_command(folder, ports), cwd=folder, stdout=log, stderr=log
        ) as server,
    ):
        try:
            make_bucket(server, endpoint)
            yield {
                "BUCKET": BUCKET,
                "AWS_ENDPOINT_URL": endpoint,
                "AWS_ENDPOINT_URL_S3": endpoint,
                "AWS_ACCESS_KEY_ID": KEY,
                "AWS_SECRET_ACCESS_KEY": SECRET,
                "AWS_DEFAULT_REGION": "us-east-1",
                "NO_PROXY": "127.0.0.1",
                "no_proxy": "127.0.0.1",
            }
        finally:
            server.kill()
            for port in ports.values():
                for leftover in Path("/tmp").glob(f"seaweedfs-*-{port}.sock"):
                    leftover.unlink()
