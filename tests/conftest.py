import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

os.environ |= {
    "DVC_NO_ANALYTICS": "1",
    "RAY_USAGE_STATS_ENABLED": "0",
    "AWS_EC2_METADATA_DISABLED": "true",
    "HF_HUB_DISABLE_TELEMETRY": "1",
}
settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=50)
settings.load_profile("seeded")

ROOT = Path(__file__).parents[1]
MIRROR = Path(os.environ.get("CMVFUSE_DATA_MIRROR") or ROOT.parent / "shared" / "data")


def pytest_collection_modifyitems(items):
    """Files with a slow test start first, so that no worker is left alone with one at the end."""
    slow = {item.path for item in items if item.get_closest_marker("slow")}
    items.sort(key=lambda item: item.path not in slow)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """CI has installed everything, so with the data at hand a skip could only hide a fault."""
    report = yield
    if report.skipped and os.environ.get("CI") and MIRROR.is_dir() and "gpu" not in item.keywords:
        report.outcome, report.longrepr = "failed", f"not run in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def mirror():
    """The public data sets, laid out as `CMVFUSE_DATA_MIRROR` expects."""
    if not MIRROR.is_dir():
        pytest.skip("set CMVFUSE_DATA_MIRROR to run the tests on real data")
    return MIRROR


@pytest.fixture(autouse=True)
def _own_sentence_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("CMVFUSE_CACHE", str(tmp_path_factory.mktemp("sentence_cache")))


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    from tests.tiny import save_encoder

    return save_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session")
def tiny_project(tmp_path_factory, tiny_encoder):
    """A project after every stage has run, with the bundled parsers and a tiny encoder."""
    from tests.tiny_project import run_project

    return run_project(tmp_path_factory.mktemp("project"), tiny_encoder)


@pytest.fixture(scope="session")
def tiny_trained(tiny_project):
    return tiny_project / "trained"


@pytest.fixture
def hub(tmp_path_factory):
    from tests.hub_server import serving_hub

    with serving_hub(tmp_path_factory.mktemp("hub_cache")) as server:
        yield server


@pytest.fixture(scope="module")
def browser():
    from benchmarks.browser import chromium

    if not shutil.which("chromium"):
        pytest.skip("needs chromium on PATH")
    with chromium() as launched:
        yield launched
