"""On a real Ray cluster of two CPUs and two make-believe GPUs, on loopback."""

import ipaddress
import os
import signal
import subprocess
import sys
from dataclasses import replace

import psutil
import pytest

from cmvfuse.errors import InputError, ModelError
from tests.conftest import ROOT
from tests.pipeline.runner.toy import corpus, files_in, run, write_sentences

ray = pytest.importorskip("ray")
ray_engine = pytest.importorskip("cmvfuse.pipeline.runner.ray_engine")

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:ray")

IMPORT_PATH = os.pathsep.join([str(ROOT), str(ROOT / "src")])
SENTENCES = ["boom", "none", *corpus(70), *corpus(30, start=55)]


@pytest.fixture(scope="module")
def cluster():
    """Gives the function that lists the cluster's processes."""
    others = set(psutil.Process().children(recursive=True))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", IMPORT_PATH)
        patch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
        ray_engine.start_private_cluster(num_cpus=2, num_gpus=2, object_store_memory=100 << 20)
    yield lambda: set(psutil.Process().children(recursive=True)) - others
    ray.shutdown()


@pytest.fixture
def local(toy, use_cache):
    """The local engine's shards and batches, by a parser whose output shows its batch-mates."""
    toy.moody = True
    write_sentences(SENTENCES)
    run(toy.task, "local")
    result = files_in("local"), files_in("reports"), toy.parsed()
    toy.forget()
    use_cache("fresh")
    return result


def test_ray_gives_the_local_bytes_with_a_model_and_a_gpu_for_each_worker(cluster, toy, local):
    toy.loads_beside = 1
    run(toy.task, engine="ray")

    assert (files_in("out"), files_in("reports"), toy.parsed()) == local
    loads = toy.events("load")
    assert len({load["load"] for load in loads} - {os.getpid()}) == len(loads) == 2
    assert {load["gpus"] for load in loads} == {"0", "1"}


def test_parses_are_cached_under_the_workers_conditions_and_not_the_drivers(cluster, toy, local):
    task = replace(toy.task, conditions=lambda _: {"gpu": bool(os.getenv("CUDA_VISIBLE_DEVICES"))})
    run(task, engine="ray", workers=1)
    toy.forget()
    run(task)
    assert toy.parsed() == local[2]


def test_a_killed_worker_changes_nothing(cluster, toy, local):
    toy.dies_at = "s60"
    run(toy.task, engine="ray", workers=1)

    assert toy.log.with_suffix(".died").exists()
    assert len(toy.events("load")) == 2
    assert (files_in("out"), files_in("reports"), toy.parsed()) == local


@pytest.mark.slow
def test_a_workers_error_reaches_the_user_and_finished_chunks_are_kept(cluster, toy, local):
    usual = toy.raises
    toy.raises = usual | {"s84": InputError("parses.conllu:3: no head", "add one.")}
    with pytest.raises(InputError, match=r"^parses.conllu:3: no head\n  Fix: add one.$"):
        run(toy.task, engine="ray", workers=1)
    toy.forget()

    toy.raises = usual
    run(toy.task)

    assert files_in("out") == local[0]
    assert not set(toy.parsed()) & set(corpus(48))


@pytest.mark.slow
def test_a_parser_that_always_kills_its_worker_stops_the_stage(cluster, toy, monkeypatch):
    monkeypatch.setattr(ray_engine, "RETRIES", 1)
    write_sentences(corpus(3))
    task = replace(toy.task, load=lambda _: os.kill(os.getpid(), signal.SIGKILL))
    with pytest.raises(ModelError, match="measure failed on Ray"):
        run(task, engine="ray")


@pytest.mark.slow
def test_ray_address_names_a_cluster_to_join(cluster, toy, local):
    script = f"""
from tests.pipeline.runner.toy import Path, Toy, run
run(Toy(Path({str(toy.log)!r}), moody=True).task, engine="ray", workers=1)
"""
    environment = {
        "RAY_ADDRESS": ray.get_runtime_context().gcs_address,
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # Keeps this client on loopback too.
        "PYTHONPATH": IMPORT_PATH,
    }
    subprocess.run([sys.executable, "-c", script], env=os.environ | environment, check=True)
    assert files_in("out") == local[0]
    [load] = toy.events("load")
    assert load["gpus"] in ("0", "1")  # A cluster of its own would have had none.


def test_a_private_cluster_keeps_to_loopback(cluster):
    processes = cluster()
    sockets = [s for s in psutil.net_connections("inet") if s.pid in {p.pid for p in processes}]
    addresses = {ipaddress.ip_address(end.ip) for s in sockets for end in (s.laddr, s.raddr) if end}
    assert addresses
    assert all((getattr(a, "ipv4_mapped", None) or a).is_loopback for a in addresses), addresses
    # The process that would ask for cloud metadata.
    commands = (p.info["cmdline"] or [] for p in psutil.process_iter(["cmdline"]) if p in processes)
    assert not any(word.endswith("dashboard.py") for command in commands for word in command)


def test_finished_work_starts_no_cluster(toy, monkeypatch):
    write_sentences(corpus(20))
    run(toy.task, "local")
    monkeypatch.setattr(ray, "is_initialized", lambda: False)
    monkeypatch.setattr(ray_engine, "_connected", lambda *_: pytest.fail("Ray was started"))
    run(toy.task, engine="ray")
    assert files_in("out") == files_in("local")


@pytest.mark.parametrize(
    ("resources", "wanted", "chunks", "expected"),
    [
        ({"CPU": 8}, 0, 99, (8, {"num_cpus": 1})),
        ({"CPU": 8}, 0, 3, (3, {"num_cpus": 2})),
        ({"CPU": 2}, 5, 99, (2, {"num_cpus": 1})),
        ({"CPU": 16, "GPU": 4}, 0, 99, (4, {"num_cpus": 1, "num_gpus": 1})),
        ({"CPU": 16, "GPU": 2}, 5, 99, (5, {"num_cpus": 1, "num_gpus": 0.333})),
    ],
)
def test_processors_are_shared_out(resources, wanted, chunks, expected):
    assert ray_engine.share_out(resources, wanted, chunks) == expected


def test_items_come_back_in_order_past_a_death_and_few_are_taken_ahead(cluster, tmp_path):
    def square(number):
        if number == 7 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        if number == 50:
            raise InputError("too large")
        return number**2

    numbers = iter(range(1000))
    squares = ray_engine.map_in_order("squaring", lambda: square, numbers, 2)
    assert [next(squares) for _ in range(50)] == [number**2 for number in range(50)]
    assert (tmp_path / "died").exists()
    with pytest.raises(InputError, match=r"^too large$"):
        next(squares)
    assert next(numbers) < 62
