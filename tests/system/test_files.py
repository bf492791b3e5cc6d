import os
import signal
import stat
import subprocess
import sys
import time

import pytest
from safetensors.numpy import save_file

from cmvfuse.system.files import replacing


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_replaced_file_keeps_its_mode_and_is_private_until_then(tmp_path, mode):
    (path := tmp_path / "results.csv").touch()
    path.chmod(mode)
    with replacing(path) as partial:
        partial.write_text("new")
        assert mode_of(partial) == 0o600
    assert (mode_of(path), path.read_text()) == (mode, "new")


@pytest.mark.parametrize("umask", [0o002, 0o077])
def test_new_weights_follow_the_umask(tmp_path, umask):
    usual = os.umask(umask)
    try:
        with replacing(tmp_path / "weights") as partial:
            save_file({}, partial)
    finally:
        os.umask(usual)
    assert mode_of(tmp_path / "weights") == 0o666 & ~umask


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGHUP])
def test_a_command_that_is_told_to_end_leaves_no_partial_file(tmp_path, ending):
    (tmp_path / "reviews.txt").write_text("The soup was cold.\n" * 100_000)
    command = [sys.executable, "-m", "cmvfuse", "convert", "reviews.txt", "-o", "out.csv"]
    with subprocess.Popen(
        command, cwd=tmp_path, preexec_fn=lambda: signal.signal(ending, signal.SIG_DFL)
    ) as running:
        while not any(tmp_path.glob(".*.partial")):
            assert running.poll() is None
            time.sleep(0.005)
        running.send_signal(ending)
    assert running.returncode == 128 + ending
    assert [path.name for path in tmp_path.iterdir()] == ["reviews.txt"]
